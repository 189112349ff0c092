"""Every box in every frame as arrays, for work on all of them at once."""

from typing import NamedTuple

import numpy as np

from bioviewer.labels.model import Labels
from bioviewer.labels.track import Track


class Boxes(NamedTuple):
    """A row for each of `Labels.visible`, in the same order."""

    frame: np.ndarray
    track: np.ndarray
    """The id."""
    category: np.ndarray
    """`Category.number`."""
    box: np.ndarray


def boxes_in(labels: Labels, wanted: np.ndarray) -> Boxes:
    """`wanted` has a flag for each frame."""
    nothing = Boxes(np.empty(0, int), np.empty(0, int), np.empty(0, int), np.empty((0, 4)))
    each = [_boxes_of(track, wanted) for track in labels.tracks]
    columns = [np.concatenate(column) for column in zip(nothing, *each, strict=True)]
    order = np.argsort(columns[0], kind="stable")
    return Boxes(*(column[order] for column in columns))


def _boxes_of(track: Track, wanted: np.ndarray) -> Boxes:
    keys = track.keyframes
    keyed, boxes = np.array([key.frame for key in keys]), np.array([key.box for key in keys], float)
    frames = keyed[0] + np.flatnonzero(wanted[keyed[0] : keyed[-1] + 1])
    before = np.searchsorted(keyed, frames, "right") - 1
    is_present = np.array([not key.outside for key in keys])[before]
    frames, before = frames[is_present], before[is_present]
    after = np.minimum(before + 1, len(keys) - 1)
    share = (frames - keyed[before]) / np.maximum(keyed[after] - keyed[before], 1)
    starts, numbers = np.array(
        [(start, kind.number) for start, kind in ((0, track.category), *track.category_changes)]
    ).T
    return Boxes(
        frames,
        np.full(len(frames), track.id),
        numbers[np.searchsorted(starts, frames, "right") - 1],
        boxes[before] + share[:, None] * (boxes[after] - boxes[before]),
    )
