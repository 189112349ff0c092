"""Everything measured of one animal over a stretch of time."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bioviewer.behaviour.swarm import RATE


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

    def __len__(self) -> int:
        return len(self.signals)

    @property
    def stop_tick(self) -> int:
        return self.first_tick + len(self)

    def between(self, first_tick: int, stop_tick: int) -> "Activity":
        rows = slice(max(first_tick - self.first_tick, 0), max(stop_tick - self.first_tick, 0))
        cut = {name: getattr(self, name)[rows] for name in ("signals", "sizes", "path", "is_whole")}
        return replace(self, first_tick=self.first_tick + rows.start, **cut)

    @cached_property
    def weights(self) -> np.ndarray:
        """Each tick's share, by how much of the animal is seen to move."""
        areas = self.signals["area"].astype(float) + 1e-6
        return areas / areas.sum()

    @cached_property
    def length(self) -> float:
        """The body's length: the longer side of its box when most of it is in view."""
        return float(np.quantile(self.sizes.max(axis=1), 0.5, weights=self.weights, method="inverted_cdf"))

    @cached_property
    def speed(self) -> float:
        """In body lengths a second, from the box's advance over each second. A box cut by the edge lags."""
        lag = min(RATE, len(self) // 2)
        while lag > RATE // 4 and not (self.is_whole[lag:] & self.is_whole[:-lag]).any():
            lag //= 2
        if not lag:
            return 0.0
        advances, is_sure = np.abs(self.path[lag:] - self.path[:-lag]), self.is_whole[lag:] & self.is_whole[:-lag]
        return float(np.median(advances[is_sure] if is_sure.any() else advances)) * RATE / lag / self.length
