"""Edits: each takes labels and returns new ones, which is all that undo needs."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np

from bioviewer.labels.mask import Mask
from bioviewer.labels.model import Labels
from bioviewer.labels.track import Keyframe, Origin, Track
from bioviewer.vocabulary import CameraMotion, Category


def next_id(labels: Labels) -> int:
    return max([labels.highest_id, *(track.id for track in labels.tracks)]) + 1


def add_track(labels: Labels, category: Category, keyframes: Iterable[Keyframe]) -> Labels:
    return copy_track(labels, Track(id=1, category=category, keyframes=tuple(keyframes)))


def copy_track(labels: Labels, track: Track) -> Labels:
    """Add the track under a new id."""
    return labels.model_copy(update={"tracks": (*labels.tracks, track.model_copy(update={"id": next_id(labels)}))})


def change_track(labels: Labels, track: Track, **changes: Any) -> Labels:
    tracks = tuple([t.model_copy(update=changes) if t.id == track.id else t for t in labels.tracks])
    return labels.model_copy(update={"tracks": tracks})


def delete_track(labels: Labels, track: Track) -> Labels:
    kept = tuple(t for t in labels.tracks if t.id != track.id)
    return labels.model_copy(update={"tracks": kept, "highest_id": max(labels.highest_id, track.id)})


def set_category(labels: Labels, track: Track, category: Category, frame: int = 0, *, onward: bool = False) -> Labels:
    """Change the stretch of one category that holds the frame: all of it, or `onward` from the frame."""
    starts = {0: track.category} | dict(track.category_changes)
    is_cut = onward and track.first_frame < frame <= track.last_frame
    starts[frame if is_cut else max(start for start in starts if start <= frame)] = category
    return change_track(labels, track, **categories_from(starts))


def categories_from(starts: dict[int, Category]) -> dict[str, Any]:
    """A track's category fields, from the frames at which each category starts."""
    ordered = sorted(starts.items())
    changes = tuple(now for before, now in pairwise(ordered) if now[1] != before[1])
    return {"category": ordered[0][1], "category_changes": changes}


def set_camera_motion(labels: Labels, motion: CameraMotion | None) -> Labels:
    return labels.model_copy(update={"camera_motion": motion})


def set_checked(labels: Labels, first: int, last: int, checked: bool) -> Labels:
    flags = labels.checked_flags()
    flags[first : last + 1] = checked
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2) - (0, 1)
    return labels.model_copy(update={"checked": tuple(map(tuple, edges.tolist()))})


def set_keyframe(labels: Labels, track: Track, frame: int, **changes: Any) -> Labels:
    """Make the frame an anchor of the track, as it is there but for `changes`."""
    old, position = track.at(frame), track.keys_up_to(frame)
    is_same_box = old.origin in (Origin.ACCEPTED, Origin.IMPORTED) and changes.get("box", old.box) == old.box
    usual: dict[str, Any] = {"origin": old.origin if is_same_box else Origin.DRAWN, "doubt": None}
    if old.mask and "box" in changes:
        usual["mask"] = old.mask.carried(old.box, changes["box"])
    new = Keyframe.model_validate(dict(old) | usual | changes)
    # Being absent or occluded holds until the next anchor, over any followed boxes.
    end = track.end_of_followed(position)
    followed = () if new.outside else track.keyframes[position:end]
    if new.occluded != old.occluded:
        followed = tuple(key.model_copy(update={"occluded": new.occluded}) for key in followed)
    before = track.keyframes[: position - track.has_keyframe(frame)]
    return change_track(labels, track, keyframes=(*before, new, *followed, *track.keyframes[end:]))


def delete_keyframe(labels: Labels, track: Track, frame: int) -> Labels:
    kept = tuple(key for key in track.keyframes if key.frame != frame)
    if any(key.is_anchor and not key.outside for key in kept):
        return change_track(labels, track, keyframes=kept)
    return delete_track(labels, track)


def set_mask(labels: Labels, track: Track, frame: int, mask: Mask | None) -> Labels:
    """The box stays as it is, but grows to hold the mask."""
    box = np.array(track.at(frame).box)
    crop = np.array(mask.crop) if mask else box
    low, high = np.minimum(box[:2], crop[:2]), np.maximum(box[:2] + box[2:], crop[:2] + crop[2:])
    grown = tuple(np.append(low, high - low).round(2).tolist())
    return set_keyframe(labels, track, frame, box=grown, mask=mask, outside=False)
