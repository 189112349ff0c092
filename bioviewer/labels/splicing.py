"""Splitting a track in two, and merging two into one. Neither invents a box or moves one."""

import math
from typing import Any

import numpy as np

from bioviewer.labels import edits
from bioviewer.labels.model import Labels
from bioviewer.labels.track import Keyframe, Origin, Track

Part = tuple[int, int, Track]
"""First and last frames of a stretch in which the track is present."""


def can_split(track: Track, frame: int) -> bool:
    spans = track.present_spans()
    return bool(spans) and spans[0][0] < frame <= spans[-1][1]


def split(labels: Labels, track: Track, frame: int) -> Labels:
    """From the frame on, it becomes a new track."""
    before, after = _joined(_parts(track, 0, frame - 1)), _joined(_parts(track, frame, track.last_frame))
    return edits.copy_track(edits.change_track(labels, track, **before), track.model_copy(update=after))


def merge(labels: Labels, track: Track, other: Track) -> Labels:
    """`track` keeps its id, and its boxes where both have one. Where neither has, the object is absent."""
    parts = _parts(track, 0, track.last_frame)
    bounds = [-1, *(frame for first, last, _ in parts for frame in (first, last)), labels.video.frames]
    for after, before in zip(bounds[::2], bounds[1::2], strict=True):
        parts += _parts(other, after + 1, before - 1)
    words = {name: getattr(track, name) or getattr(other, name) for name in ("species", "mode", "class_name")}
    words["notes"] = "\n".join(dict.fromkeys(filter(None, (track.notes, other.notes))))
    joined = _joined(sorted(parts, key=lambda part: part[0])) if parts else {}
    return edits.change_track(edits.delete_track(labels, other), track, **joined, **words)


def merge_partners(labels: Labels, track: Track) -> list[Track]:
    """The other tracks, the likeliest to be the same object first."""

    def distance(other: Track) -> float:
        early, late = sorted((track, other), key=lambda each: each.first_frame)
        end, start = np.array(early.keyframes[-1].box), np.array(late.keyframes[0].box)
        bodies = math.dist(end[:2] + end[2:] / 2, start[:2] + start[2:] / 2) / end[2:].max()
        return bodies + abs(late.first_frame - early.last_frame) / (labels.video.fps or 25)

    return sorted((other for other in labels.tracks if other.id != track.id), key=distance)


def _parts(track: Track, first: int, last: int) -> list[Part]:
    clipped = ((max(start, first), min(end, last), track) for start, end in track.present_spans())
    return [part for part in clipped if part[0] <= part[1]]


def _joined(parts: list[Part]) -> dict[str, Any]:
    keyframes: list[Keyframe] = []
    starts = {}
    for first, last, track in parts:
        if keyframes and (gap := keyframes[-1].frame + 1) < first:
            absent = {"frame": gap, "outside": True, "mask": None, "doubt": None, "origin": Origin.INTERPOLATED}
            keyframes.append(keyframes[-1].model_copy(update=absent))
        inner = track.keyframes[track.keys_up_to(first) : track.keys_up_to(last - 1)]
        keyframes += [track.at(first), *inner, track.at(last)] if last > first else [track.at(first)]
        starts[first] = track.category_at(first)
        starts |= {frame: category for frame, category in track.category_changes if first < frame <= last}
    return {"keyframes": tuple(keyframes), **edits.categories_from(starts)}
