"""Points followed through the flow.

Trajectories live in a fixed number of slots; when one ends, its slot is free for another.
"""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from bioviewer.motion.flow import sample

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
        self.points = np.zeros((SLOTS, 2), np.float32)
        self.owners = np.full(SLOTS, BACKGROUND, np.int16)
        self._ages = np.zeros(SLOTS, np.uint8)
        self._random = np.random.default_rng(0)
        self._steps: list[tuple[np.ndarray, ...]] = []

    def advance(self, moves: np.ndarray, shape: tuple[int, ...]) -> None:
        self.points += moves
        inside = ((self.points >= 0) & (self.points <= np.array(shape[1::-1]) - 1)).all(axis=1)
        self._ages = np.where(inside & (self._ages > 0) & (self._ages < LONGEST_LIFE), self._ages + 1, 0)

    def end_all(self) -> None:
        self._ages[:] = 0

    def settle(self, objects: dict[int, np.ndarray], shape: tuple[int, ...]) -> None:
        """Record a step, given each object's (N, 2) pixels. Points that have left their kind of ground end."""
        ground = np.full(shape, BACKGROUND, np.int16)
        for identity, pixels in objects.items():
            ground[pixels[:, 1], pixels[:, 0]] = identity
        self.owners = sample(cv2.dilate(ground, np.ones((3, 3), np.uint8)), self.points)
        self._ages[(self.owners == BACKGROUND) != (np.arange(SLOTS) < BACKGROUND_SLOTS)] = 0
        self._seed_background(ground)
        self._seed_objects(objects)
        self.points[self._ages == 0], self.owners[self._ages == 0] = 0, BACKGROUND
        self._steps.append((np.rint(self.points * SUBPIXELS).astype(np.int16), self._ages.copy(), self.owners))

    def _seed_background(self, ground: np.ndarray) -> None:
        free = np.flatnonzero(self._ages[:BACKGROUND_SLOTS] == 0)
        points = self._random.random((len(free), 2)) * (np.array(ground.shape[::-1]) - 1)
        clear = sample(ground, points) == BACKGROUND
        self.points[free[clear]], self._ages[free[clear]], self.owners[free] = points[clear], 1, BACKGROUND

    def _seed_objects(self, objects: dict[int, np.ndarray]) -> None:
        quotas = np.minimum([len(pixels) / PIXELS_A_POINT for pixels in objects.values()], MOST_POINTS_EACH)
        quotas *= min(1, (SLOTS - BACKGROUND_SLOTS) / max(quotas.sum(), 1))
        for (identity, pixels), quota in zip(objects.items(), quotas.astype(int), strict=True):
            held = np.flatnonzero((self.owners == identity) & (self._ages > 0))
            self._ages[held[2 * quota :]] = 0
            if len(held) < quota:
                free = BACKGROUND_SLOTS + np.flatnonzero(self._ages[BACKGROUND_SLOTS:] == 0)[: quota - len(held)]
                self.points[free] = pixels[self._random.choice(len(pixels), len(free), replace=False)]
                self._ages[free], self.owners[free] = 1, identity

    def trajectories(self) -> Trajectories:
        return Trajectories(*(np.stack(column) for column in zip(*self._steps, strict=True)))
