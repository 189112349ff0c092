"""How far two people's labels of one video agree. Every frame is compared, so no sampling step sways the result."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from bioviewer.boxes import iou
from bioviewer.errors import LabelError
from bioviewer.labels.arrays import Boxes, boxes_in
from bioviewer.labels.model import Labels

SAME_IOU = 0.5
RELATED_IOU = 0.1
PAIRS_AT_ONCE = 2**15


class Kind(StrEnum):
    ONLY_FIRST = "only in the first"
    ONLY_SECOND = "only in the second"
    BOX = "boxes differ"
    CATEGORY = "categories differ"


@dataclass(frozen=True)
class Disagreement:
    first_frame: int
    last_frame: int
    kind: Kind
    tracks: tuple[int | None, int | None]
    """The id in each person's labels."""


@dataclass(frozen=True)
class Agreement:
    frames: int
    """How many were compared: those that both have checked. Labels with no checked frame count in all."""
    boxes: tuple[int, int]
    matched: int
    mean_iou: float | None
    kappa: float | None
    """Cohen's κ on the matched boxes' categories; None where both use one and the same, which tells nothing."""
    same_camera_motion: bool | None
    disagreements: list[Disagreement]

    def summary(self) -> str:
        words = f"{self.matched} boxes match, of {self.boxes[0]} and {self.boxes[1]} in {self.frames} frames."
        if self.mean_iou is not None:
            kappa = "undefined, as there is one category" if self.kappa is None else f"{self.kappa:.2f}"
            words += f" Their mean IoU is {self.mean_iou:.2f}. Cohen's κ on their categories is {kappa}."
        return words + " The camera motions differ." * (self.same_camera_motion is False)


def compare_labels(first: Labels, second: Labels) -> Agreement:
    shared = _shared_frames(first, second)
    ours, theirs = boxes_in(first, shared), boxes_in(second, shared)
    rows, columns, overlaps = _paired(ours, theirs)
    is_match, categories = overlaps >= SAME_IOU, np.stack([ours.category[rows], theirs.category[columns]])
    pairs = np.stack([ours.frame[rows], ours.track[rows], theirs.track[columns]])
    differing = {
        Kind.BOX: pairs[:, ~is_match],
        Kind.CATEGORY: pairs[:, is_match & (categories[0] != categories[1])],
        Kind.ONLY_FIRST: np.delete([ours.frame, ours.track, 0 * ours.track], rows, axis=1),
        Kind.ONLY_SECOND: np.delete([theirs.frame, 0 * theirs.track, theirs.track], columns, axis=1),
    }
    disagreements = [each for kind, places in differing.items() for each in _runs(kind, places)]
    return Agreement(
        int(shared.sum()),
        (len(ours.frame), len(theirs.frame)),
        int(is_match.sum()),
        float(overlaps[is_match].mean()) if is_match.any() else None,
        cohens_kappa(categories[:, is_match]),
        first.camera_motion == second.camera_motion if first.camera_motion and second.camera_motion else None,
        sorted(disagreements, key=lambda each: each.first_frame),
    )


def cohens_kappa(codes: np.ndarray) -> float | None:
    """Of (2, N) small whole numbers, a row for each person. None where chance alone would give full agreement."""
    if not codes.size:
        return None
    first, second = (np.bincount(row, minlength=codes.max() + 1) / len(row) for row in codes)
    chance = first @ second
    return float((np.mean(codes[0] == codes[1]) - chance) / (1 - chance)) if chance < 1 else None


def _shared_frames(first: Labels, second: Labels) -> np.ndarray:
    one, other = first.video, second.video
    if (one.width, one.height, one.frames) != (other.width, other.height, other.frames):
        sizes = [f"{video.frames} frames of {video.width}×{video.height}" for video in (one, other)]
        raise LabelError(f"These labels are of different videos: {sizes[0]}, and {sizes[1]}.")
    shared = np.logical_and(*(labels.checked_flags() | (not labels.checked) for labels in (first, second)))
    if not shared.any():
        raise LabelError("No frame is checked in both sets of labels.")
    return shared


def _runs(kind: Kind, places: np.ndarray) -> Iterator[Disagreement]:
    """From (3, N) frames and the two tracks' ids, of which 0 is none."""
    frames, ones, others = places[:, np.lexsort(places)]
    sameness = np.stack([frames - np.arange(len(frames)), ones, others])
    firsts = np.flatnonzero(np.diff(sameness, prepend=-1).any(axis=0))
    for first, stop in zip(firsts, np.append(firsts, len(frames))[1:], strict=True):
        tracks = int(ones[first]) or None, int(others[first]) or None
        yield Disagreement(int(frames[first]), int(frames[stop - 1]), kind, tracks)


def _paired(ours: Boxes, theirs: Boxes) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows of each box and its counterpart, and their IoU. As many as can be are matches."""
    rows, columns, overlaps = _overlapping(ours, theirs)
    is_kept = (np.bincount(rows)[rows] == 1) & (np.bincount(columns)[columns] == 1)
    if len(contested := np.flatnonzero(~is_kept)):
        from scipy.optimize import linear_sum_assignment

        for pairs in np.split(contested, 1 + np.flatnonzero(np.diff(ours.frame[rows[contested]]))):
            row, column = rows[pairs] - rows[pairs].min(), columns[pairs] - columns[pairs].min()
            worth = np.zeros((row.max() + 1, column.max() + 1))
            worth[row, column] = overlaps[pairs] + worth.size * (overlaps[pairs] >= SAME_IOU)
            is_chosen = np.zeros(worth.shape, bool)
            is_chosen[linear_sum_assignment(worth, maximize=True)] = True
            is_kept[pairs] = is_chosen[row, column]
    return rows[is_kept], columns[is_kept], overlaps[is_kept]


def _overlapping(ours: Boxes, theirs: Boxes) -> tuple[np.ndarray, ...]:
    """Every two boxes of one frame that could be of one object: their rows, and their IoU."""
    firsts, stops = (np.searchsorted(theirs.frame, ours.frame, side) for side in ("left", "right"))
    counts, found = stops - firsts, []
    for block in np.split(np.arange(len(counts)), 1 + np.flatnonzero(np.diff(counts.cumsum() // PAIRS_AT_ONCE))):
        rows = np.repeat(block, counts[block])
        columns = np.arange(len(rows)) + np.repeat(stops[block] - counts[block].cumsum(), counts[block])
        overlaps = iou(ours.box.take(rows, axis=0), theirs.box.take(columns, axis=0))
        found.append([each[overlaps > RELATED_IOU] for each in (rows, columns, overlaps)])
    return tuple(map(np.concatenate, zip(*found, strict=True)))
