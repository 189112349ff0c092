"""Edits: each takes labels and returns new ones, which is all that undo needs."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from bioviewer.boxes import interpolate, iou
from bioviewer.labels.model import Keyframe, Labels, Origin, Track
from bioviewer.runs import split_at_gaps
from bioviewer.vocabulary import CameraMotion, Category

FAITHFUL_IOU = 0.85


def next_id(labels: Labels) -> int:
    return max((track.id for track in labels.tracks), default=0) + 1


def add_track(labels: Labels, category: Category, keyframes: Iterable[Keyframe]) -> Labels:
    track = Track(id=next_id(labels), category=category, keyframes=tuple(keyframes))
    return labels.model_copy(update={"tracks": (*labels.tracks, track)})


def delete_track(labels: Labels, track: Track) -> Labels:
    return labels.model_copy(update={"tracks": tuple(t for t in labels.tracks if t.id != track.id)})


def set_category(labels: Labels, track: Track, category: Category) -> Labels:
    return _replace(labels, track, category=category)


def set_camera_motion(labels: Labels, motion: CameraMotion | None) -> Labels:
    return labels.model_copy(update={"camera_motion": motion})


def set_checked(labels: Labels, first: int, last: int, checked: bool) -> Labels:
    flags = labels.checked_flags()
    flags[first : last + 1] = checked
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2) - (0, 1)
    return labels.model_copy(update={"checked": tuple(map(tuple, edges.tolist()))})


def set_keyframe(labels: Labels, track: Track, frame: int, **changes: Any) -> Labels:
    """Make the frame a keyframe of the track, as it is there but for `changes`."""
    keyframe = Keyframe.model_validate(dict(track.at(frame)) | {"origin": Origin.DRAWN} | changes)
    others = [key for key in track.keyframes if key.frame != frame]
    return _replace(labels, track, keyframes=tuple(sorted([*others, keyframe], key=lambda key: key.frame)))


def delete_keyframe(labels: Labels, track: Track, frame: int) -> Labels:
    kept = tuple(key for key in track.keyframes if key.frame != frame)
    return _replace(labels, track, keyframes=kept) if kept else delete_track(labels, track)


def few_keyframes(frames: np.ndarray, boxes: np.ndarray, origin: Origin) -> list[Keyframe]:
    """Few keyframes whose interpolation stays faithful to the box in each of the frames."""
    keyframes = []
    for run in split_at_gaps(np.arange(len(frames)), frames):
        for row in run[_corners(boxes[run])]:
            box = tuple(boxes[row].astype(float).round(1).tolist())
            keyframes.append(Keyframe(frame=int(frames[row]), box=box, origin=origin))
        if run[-1] < len(frames) - 1:
            keyframes.append(keyframes[-1].model_copy(update={"frame": keyframes[-1].frame + 1, "outside": True}))
    return keyframes


def _corners(boxes: np.ndarray) -> list[int]:
    """Douglas-Peucker on boxes: split each stretch at its worst frame until all are good enough."""
    kept, stretches = {0, len(boxes) - 1}, [(0, len(boxes) - 1)]
    while stretches:
        ends = np.array(stretches.pop())
        rows = np.arange(ends[0], ends[1] + 1)
        overlaps = iou(interpolate(rows, ends, boxes[ends]), boxes[rows])
        if len(rows) > 2 and overlaps.min() < FAITHFUL_IOU:
            kept.add(worst := int(rows[overlaps.argmin()]))
            stretches += [(ends[0], worst), (worst, ends[1])]
    return sorted(kept)


def _replace(labels: Labels, track: Track, **changes: Any) -> Labels:
    tracks = tuple(t.model_copy(update=changes) if t.id == track.id else t for t in labels.tracks)
    return labels.model_copy(update={"tracks": tracks})
