"""Everything measured of one animal over a stretch of time."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bioviewer.motion.camera import weighted_median

HALO = 1.5  # pixels, by which the blur of motion lengthens a box


@dataclass(frozen=True, eq=False)
class Activity:
    """A row for each tick, in the analysed picture's pixels."""

    first_tick: int
    signals: np.ndarray
    sizes: np.ndarray
    """(ticks, 2): the width and height of its box."""
    path: np.ndarray
    """The box's complex centre, less the camera's motion."""
    is_whole: np.ndarray
    """Whether the box is clear of the picture's edge."""
    locomotion: np.ndarray
    """The detector's Λ."""

    def __len__(self) -> int:
        return len(self.signals)

    @property
    def stop_tick(self) -> int:
        return self.first_tick + len(self)

    def between(self, first_tick: int, stop_tick: int) -> "Activity":
        rows = slice(max(first_tick - self.first_tick, 0), max(stop_tick - self.first_tick, 0))
        cut = {name: getattr(self, name)[rows] for name in ("signals", "sizes", "path", "is_whole", "locomotion")}
        return replace(self, first_tick=self.first_tick + rows.start, **cut)

    @cached_property
    def weights(self) -> np.ndarray:
        """Each tick's share, by how much of the animal is seen to move."""
        areas = self.signals["area"].astype(float) + 1e-6
        return areas / areas.sum()

    @cached_property
    def length(self) -> float:
        """The body's length: the longer side of its box when most of it is in view."""
        return max(weighted_median(self.sizes.max(axis=1), self.weights) - HALO, 1)
