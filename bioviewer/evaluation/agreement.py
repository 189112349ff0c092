"""How far two people's labels of one video agree. Every frame is compared, so no sampling step sways the result."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from heapq import merge
from itertools import groupby

import numpy as np

from bioviewer.boxes import iou
from bioviewer.errors import LabelError
from bioviewer.labels.model import Keyframe, Labels, Track
from bioviewer.runs import split_at_gaps

SAME_IOU = 0.5
Seen = list[tuple[Track, Keyframe]]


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
    counts, overlaps, pairs = np.zeros(2, int), list[float](), list[tuple[int, int]]()
    differing: dict[tuple[Kind, int | None, int | None], list[int]] = defaultdict(list)
    for frame, ours, theirs in _side_by_side(first, second, shared):
        counts += len(ours), len(theirs)
        for one, other, overlap in _paired(ours, theirs):
            kind = Kind.ONLY_SECOND if not one else Kind.ONLY_FIRST if not other else Kind.BOX
            if one and other and overlap >= SAME_IOU:
                overlaps.append(overlap)
                pairs.append(pair := (one.category_at(frame).number, other.category_at(frame).number))
                if pair[0] == pair[1]:
                    continue
                kind = Kind.CATEGORY
            differing[kind, one.id if one else None, other.id if other else None].append(frame)
    disagreements = [
        Disagreement(int(run[0]), int(run[-1]), kind, (one, other))
        for (kind, one, other), frames in differing.items()
        for run in split_at_gaps(np.array(frames), np.array(frames))
    ]
    return Agreement(
        int(shared.sum()),
        (int(counts[0]), int(counts[1])),
        len(overlaps),
        float(np.mean(overlaps)) if overlaps else None,
        cohens_kappa(np.array(pairs, int).T),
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


def _side_by_side(first: Labels, second: Labels, shared: np.ndarray) -> Iterator[tuple[int, Seen, Seen]]:
    both = merge(((0, s) for s in first.visible()), ((1, s) for s in second.visible()), key=lambda row: row[1][1].frame)
    for frame, rows in groupby(both, key=lambda row: row[1][1].frame):
        if shared[frame]:
            sides: tuple[Seen, Seen] = [], []
            for side, seen in rows:
                sides[side].append(seen)
            yield frame, *sides


def _paired(ours: Seen, theirs: Seen) -> Iterator[tuple[Track | None, Track | None, float]]:
    """Each box with its counterpart and their IoU, or with None. As many as can be are matches."""
    from scipy.optimize import linear_sum_assignment

    boxes = [np.reshape([state.box for _, state in side], (-1, 4)) for side in (ours, theirs)]
    overlaps = iou(boxes[0][:, None], boxes[1][None])
    rows, columns = linear_sum_assignment(overlaps + overlaps.size * (overlaps >= SAME_IOU), maximize=True)
    partner = {row: column for row, column in zip(rows, columns, strict=True) if overlaps[row, column] > 0.1}
    for row, (track, _) in enumerate(ours):
        yield (track, theirs[partner[row]][0], overlaps[row, partner[row]]) if row in partner else (track, None, 0)
    for column in sorted(set(range(len(theirs))) - set(partner.values())):
        yield None, theirs[column][0], 0
