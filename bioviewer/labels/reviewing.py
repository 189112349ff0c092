"""Accepting and rejecting a detection, given as its frames (N,) and boxes (N, 4)."""

import numpy as np

from bioviewer.boxes import iou
from bioviewer.labels.model import Labels, Rejection
from bioviewer.labels.thinning import few_keyframes
from bioviewer.labels.track import Keyframe, Origin
from bioviewer.runs import split_at_gaps

SAME_IOU = 0.5
# A detector's box is itself only about this close to the truth, so more keyframes would only record its jitter.
ACCEPTED_IOU = 0.75
STEADYING_SECONDS = 0.2
SAMPLES = 9


def accepted_keyframes(frames: np.ndarray, boxes: np.ndarray, fps: float) -> list[Keyframe]:
    reach = max(round(STEADYING_SECONDS * fps / 2), 1)
    steady = np.concatenate([_steadied(run, reach) for run in split_at_gaps(boxes, frames)])
    return few_keyframes(frames, steady, Origin.ACCEPTED, ACCEPTED_IOU)


def _steadied(boxes: np.ndarray, reach: int) -> np.ndarray:
    """A running median, which leaves steady travel as it is."""
    padded = np.pad(boxes, ((reach, reach), (0, 0)), "edge")
    return np.median(np.lib.stride_tricks.sliding_window_view(padded, 2 * reach + 1, axis=0), axis=-1)


def is_labelled(labels: Labels, frames: np.ndarray, boxes: np.ndarray) -> bool:
    """Whether labels already cover most of the detection."""
    rows = np.unique(np.linspace(0, len(frames) - 1, SAMPLES).astype(int))
    near = [track for track in labels.tracks if track.first_frame <= frames[-1] and track.last_frame >= frames[0]]
    hits = misses = 0
    for row, frame in zip(rows, frames[rows].tolist(), strict=True):
        there = np.reshape([box for track in near if (box := track.box_at(frame))], (-1, 4))
        is_hit = bool((iou(there, boxes[row]) >= SAME_IOU).any())
        hits, misses = hits + is_hit, misses + (not is_hit)
        if 2 * max(hits, misses) > len(rows):
            break
    return hits > misses


def reject(labels: Labels, frames: np.ndarray, boxes: np.ndarray) -> Labels:
    middle = len(frames) // 2
    rejection = Rejection(frame=int(frames[middle]), box=boxes[middle].astype(float).round(1).tolist())
    return labels.model_copy(update={"rejections": (*labels.rejections, rejection)})


def unreject(labels: Labels, frames: np.ndarray, boxes: np.ndarray) -> Labels:
    kept = tuple(each for each in labels.rejections if rejected_row(each, boxes[frames == each.frame]) is None)
    return labels.model_copy(update={"rejections": kept})


def rejected_row(rejection: Rejection, boxes: np.ndarray) -> int | None:
    """Which of the boxes in its frame the rejection means."""
    overlaps = iou(boxes, np.array(rejection.box))
    return int(overlaps.argmax()) if overlaps.max(initial=0) >= SAME_IOU else None
