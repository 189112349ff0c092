"""Points followed through the flow.

Trajectories live in a fixed number of slots; when one ends, its slot is free for another.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import cv2
import numpy as np

from bioviewer.motion.flow import pixel_grid, sample

BACKGROUND = -1
BACKGROUND_SLOTS = 160
SLOTS = 760
MOST_POINTS_EACH = 150
PIXELS_A_POINT = 3
LONGEST_LIFE = 90  # steps
SUBPIXELS = 32


@dataclass
class Trajectories:
    """Arrays of (steps, slots), in the pixels of the analysed picture."""

    fixed_points: np.ndarray
    """Positions in 1 / `SUBPIXELS` of a pixel, which keeps an hour's trajectories small."""
    ages: np.ndarray
    """The steps for which the point has been followed, counting this one; 0 in a free slot."""
    owners: np.ndarray
    """The object that the point lies on, or `BACKGROUND`."""

    def points_at(self, where: Any = slice(None)) -> np.ndarray:
        return self.fixed_points[where].astype(np.float32) / SUBPIXELS


class PointFollower:
    """Keeps every object, and the background, covered with points."""

    def __init__(self) -> None:
        self._points = np.zeros((SLOTS, 2), np.float32)
        self._ages = np.zeros(SLOTS, np.uint8)
        self._random = np.random.default_rng(0)
        self._steps: list[tuple[np.ndarray, ...]] = []

    def advance(self, flow: np.ndarray) -> None:
        self._points += cv2.remap(flow, self._points[None], None, cv2.INTER_LINEAR)[0]
        inside = ((self._points >= 0) & (self._points <= np.array(flow.shape[1::-1]) - 1)).all(axis=1)
        self._ages = np.where(inside & (self._ages > 0) & (self._ages < LONGEST_LIFE), self._ages + 1, 0)

    def end_all(self) -> None:
        self._ages[:] = 0

    def settle(self, labels: np.ndarray, identities: np.ndarray) -> None:
        """Record a step whose region `n` in `labels` is the object `identities[n - 1]`."""
        on = sample(cv2.dilate(labels, np.ones((3, 3), np.uint8)), self._points)
        is_background_slot = np.arange(SLOTS) < BACKGROUND_SLOTS
        self._ages[(on == 0) != is_background_slot] = 0
        self._seed_background(labels, on)
        self._seed_objects(labels, len(identities), on)
        self._points[self._ages == 0] = 0
        owners = np.where(self._ages > 0, np.append(BACKGROUND, identities)[on], BACKGROUND)
        fixed = np.rint(self._points * SUBPIXELS).astype(np.int16)
        self._steps.append((fixed, self._ages.copy(), owners.astype(np.int16)))

    def _seed_background(self, labels: np.ndarray, on: np.ndarray) -> None:
        free = np.flatnonzero(self._ages[:BACKGROUND_SLOTS] == 0)
        points = self._random.random((len(free), 2)) * (np.array(labels.shape[::-1]) - 1)
        clear = sample(labels, points) == 0
        self._points[free[clear]], self._ages[free[clear]], on[free] = points[clear], 1, 0

    def _seed_objects(self, labels: np.ndarray, count: int, on: np.ndarray) -> None:
        pixels = np.flatnonzero(labels)
        pixels = pixels[np.argsort(labels.ravel()[pixels], kind="stable")]
        bounds = np.searchsorted(labels.ravel()[pixels], np.arange(1, count + 2))
        quotas = np.minimum(np.diff(bounds) / PIXELS_A_POINT, MOST_POINTS_EACH)
        quotas *= min(1, (SLOTS - BACKGROUND_SLOTS) / max(quotas.sum(), 1))
        grid = pixel_grid(*labels.shape).reshape(-1, 2)
        for region, (start, stop) in enumerate(pairwise(bounds), 1):
            held = np.flatnonzero((on == region) & (self._ages > 0))
            quota = int(quotas[region - 1])
            self._ages[held[2 * quota :]] = 0
            free = BACKGROUND_SLOTS + np.flatnonzero(self._ages[BACKGROUND_SLOTS:] == 0)
            free = free[: max(quota - len(held), 0)]
            self._points[free] = grid[self._random.choice(pixels[start:stop], len(free), replace=False)]
            self._ages[free], on[free] = 1, region

    def trajectories(self) -> Trajectories:
        return Trajectories(*(np.stack(column) for column in zip(*self._steps, strict=True)))
