"""From a box in every frame to few keyframes."""

import numpy as np

from bioviewer.boxes import interpolate, iou
from bioviewer.labels.track import Keyframe, Origin
from bioviewer.runs import split_at_gaps

FAITHFUL_IOU = 0.85


def few_keyframes(
    frames: np.ndarray, boxes: np.ndarray, origin: Origin, least_iou: float = FAITHFUL_IOU
) -> list[Keyframe]:
    """Few keyframes whose interpolation stays faithful to the box in each of the frames."""
    keyframes = []
    for run in split_at_gaps(np.arange(len(frames)), frames):
        for row in run[_corners(boxes[run], least_iou)]:
            box = tuple(boxes[row].astype(float).round(1).tolist())
            keyframes.append(Keyframe(frame=int(frames[row]), box=box, origin=origin))
        if run[-1] < len(frames) - 1:
            keyframes.append(keyframes[-1].model_copy(update={"frame": keyframes[-1].frame + 1, "outside": True}))
    return keyframes


def _corners(boxes: np.ndarray, least_iou: float) -> list[int]:
    """Douglas-Peucker on boxes: split each stretch at its worst frame until all are good enough."""
    kept, stretches = {0, len(boxes) - 1}, [(0, len(boxes) - 1)]
    while stretches:
        ends = np.array(stretches.pop())
        rows = np.arange(ends[0], ends[1] + 1)
        overlaps = iou(interpolate(rows, ends, boxes[ends]), boxes[rows])
        if len(rows) > 2 and overlaps.min() < least_iou:
            kept.add(worst := int(rows[overlaps.argmin()]))
            stretches += [(ends[0], worst), (worst, ends[1])]
    return sorted(kept)
