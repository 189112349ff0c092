"""The table of everything that moved."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np


@dataclass(frozen=True, eq=False)
class Candidates:
    """A row for each object in each frame, sorted by track and then frame, in the upright frame's pixels."""

    frame: np.ndarray
    track: np.ndarray
    """Counts from 1, in order of appearance."""
    box: np.ndarray
    """(N, 4): x, y, width, height."""
    ellipse: np.ndarray
    """(N, 5): centre x, y, long radius, short radius, angle in degrees."""
    measures: np.ndarray
    """(N, 5): Λ, Ω, Σ, E and support."""
    horizontal: np.ndarray
    """w⊥: 1 on a level path, 0 on an upright one."""
    probability: np.ndarray | float = 1.0
    """The learned method's score, which has no measures behind it."""
    ignored: np.ndarray | np.bool_ = np.False_
    """Whether the object lies mostly in regions that the user ignores."""

    @classmethod
    def from_rows(
        cls,
        rows: np.ndarray,
        measures: np.ndarray,
        horizontal: np.ndarray,
        probability: np.ndarray | float = 1.0,
    ) -> "Candidates":
        frame, track, box, ellipse = (rows[column].copy() for column in ("frame", "track", "box", "ellipse"))
        return cls(
            frame,
            track,
            box,
            ellipse,
            measures.astype(np.float32),
            horizontal.astype(np.float32),
            probability,
        )

    @classmethod
    def joined(cls, parts: Sequence["Candidates"]) -> "Candidates":
        """One after another. A field that is one value for all rows stays so."""
        columns = ([getattr(part, field.name) for part in parts] for field in fields(cls))
        return cls(*(np.concatenate(values) if np.ndim(values[0]) else values[0] for values in columns))

    def ignoring(self, regions: np.ndarray) -> "Candidates":
        """The same, with the (M, 4) boxes in place of any regions ignored so far."""
        if not len(regions):
            return replace(self, ignored=np.zeros(len(self), bool))
        # The middle of each cell of a 4×4 grid stands for its part of the box, so that regions may overlap.
        corner, size = np.ascontiguousarray(self.box.T).reshape(2, 2, 1, len(self))
        xs, ys = corner + (np.arange(4)[:, None] + 0.5) / 4 * size
        covered = np.zeros((4, 4, len(self)), bool)
        for x, y, width, height in regions:
            covered |= ((xs >= x) & (xs <= x + width))[:, None] & ((ys >= y) & (ys <= y + height))
        return replace(self, ignored=covered.sum(axis=(0, 1), dtype=np.uint8) > 8)

    def __len__(self) -> int:
        return len(self.frame)

    @cached_property
    def track_starts(self) -> np.ndarray:
        """Each track's first row."""
        return np.flatnonzero(np.diff(self.track, prepend=-1))

    @cached_property
    def in_frame_order(self) -> np.ndarray:
        return np.argsort(self.frame, kind="stable")

    @cached_property
    def _sorted_frames(self) -> np.ndarray:
        return self.frame[self.in_frame_order]

    def rows_at(self, frame: int) -> np.ndarray:
        return self.in_frame_order[_span(self._sorted_frames, frame)]

    def rows_of(self, track: int) -> slice:
        return _span(self.track, track)


def _span(ordered: np.ndarray, value: int) -> slice:
    # Searching for another dtype would convert the whole array each time.
    return slice(*np.searchsorted(ordered, np.array([value, value + 1], ordered.dtype)).tolist())
