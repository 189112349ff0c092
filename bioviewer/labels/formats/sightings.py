"""From an object's box in each frame back to keyframes."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bioviewer.boxes import interpolate
from bioviewer.labels.mask import Mask
from bioviewer.labels.track import Keyframe, Origin
from bioviewer.labels.values import Box

# Files round to hundredths of a pixel; one that itself calls a box interpolated is given more room.
ROUNDING, STATED_ROUNDING = 0.0101, 0.025
FARTHEST = 1e7


class Sighting(NamedTuple):
    """One box, as another tool's file gives it."""

    frame: int
    box: Box
    name: str = ""
    """Of its class."""
    keyframe: bool | None = None
    """None where the file does not say."""
    continues: bool = False
    """Whether the object stays until its next box, however far off that is."""
    outside: bool = False
    occluded: bool = False
    origin: Origin = Origin.IMPORTED
    mask: Mask | None = None


def is_sound(box: Box) -> bool:
    return abs(box[0]) <= FARTHEST and abs(box[1]) <= FARTHEST and 0 < box[2] <= FARTHEST and 0 < box[3] <= FARTHEST


def keyframes_of(sightings: list[Sighting], frames: int) -> tuple[Keyframe, ...]:
    """The stated keyframes, and as many more as it takes to give back every box. Frames must rise."""
    sightings = _with_absences(sightings, frames)
    kept = (one for one, is_key in zip(sightings, _needed(sightings), strict=True) if is_key)
    return tuple(
        Keyframe(frame=k.frame, box=k.box, outside=k.outside, occluded=k.occluded, origin=k.origin, mask=k.mask)
        for k in kept
    )


def _with_absences(sightings: list[Sighting], frames: int) -> list[Sighting]:
    """Open each gap with an `outside` sighting, so that no box is invented there."""
    if len(sightings) == 1 and not sightings[0].outside:
        return sightings
    result: list[Sighting] = []
    key = sightings[0]
    for one, following in zip(sightings, [*sightings[1:], None], strict=True):
        if not result or result[-1].outside or one.keyframe:
            key = one
        if result or not one.outside:
            result.append(one)
        if one.outside or (following and (one.continues or following.frame == one.frame + 1)):
            continue
        absent = one._replace(frame=one.frame + 1, outside=True, keyframe=True, mask=None)
        if one.keyframe is False and key is not one and absent.frame < frames:
            # The box was on its way to an outside keyframe, which a list of visible boxes leaves out.
            step = np.subtract(one.box, key.box) / (one.frame - key.frame)
            if is_sound(box := tuple((one.box + step).tolist())):
                result.append(absent._replace(box=box))
                continue
        if following:
            result[-1:] = [one._replace(keyframe=True), absent]
    return result


def _needed(sightings: list[Sighting]) -> list[bool]:
    changes = [(a.outside, a.occluded) != (b.outside, b.occluded) for a, b in pairwise(sightings)]
    stated = [bool(one.keyframe or one.mask) for one in sightings]
    if len(sightings) <= 2 or all(stated):
        return [True] * len(sightings)
    needed = np.array(stated) | [True, *changes]
    needed[-1] = True
    frames, boxes = np.array([one.frame for one in sightings]), np.array([one.box for one in sightings])
    room = np.where([one.keyframe is False for one in sightings], STATED_ROUNDING, ROUNDING)
    share = ((frames[1:-1] - frames[:-2]) / (frames[2:] - frames[:-2]))[:, None]
    needed[1:-1] |= np.abs(boxes[:-2] + share * (boxes[2:] - boxes[:-2]) - boxes[1:-1]).max(axis=1) > room[1:-1]
    # A gentle curve has no corner to find: keep each stretch that a straight line misses whole.
    stretch = needed.cumsum()
    missed = np.abs(interpolate(frames, frames[needed], boxes[needed]) - boxes).max(axis=1) > room
    return (needed | np.isin(stretch, stretch[missed])).tolist()
