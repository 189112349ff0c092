"""Seeding and following points at one spatial scale."""

from collections import deque
from dataclasses import dataclass

import cv2
import numpy as np

from bioviewer.motion.dense.descriptors import BINS, TIME_CELLS, cell_histograms, rooted
from bioviewer.motion.flow import sample

LENGTH = 15  # steps
QUALITY = 0.001


@dataclass
class Batch:
    """Trajectories that began at one step, in the full picture's pixels."""

    start: int
    points: np.ndarray
    """(N, LENGTH + 1, 2)."""
    own_steps: np.ndarray
    """(N, LENGTH, 2): displacements less the homography's."""
    descriptors: np.ndarray
    """(N, time cells, values) while being gathered; `finish` flattens and normalises them."""

    def keep(self, chosen: np.ndarray) -> None:
        self.points, self.own_steps = self.points[chosen], self.own_steps[chosen]
        self.descriptors = self.descriptors[chosen]


class Layer:
    def __init__(self, shape: tuple[int, ...], scale: float, stride: int, kinds: tuple[str, ...]) -> None:
        self._size = round(shape[1] / scale), round(shape[0] / scale)
        self._scale = np.array(shape[1::-1], np.float32) / np.array(self._size, np.float32)
        self._stride, self._kinds = stride, kinds
        self._batches: deque[Batch] = deque()

    def advance(
        self, step: int, picture: np.ndarray, flow: np.ndarray, own_flow: np.ndarray, *, everywhere: bool
    ) -> Batch | None:
        """Seed free cells (or all), move every point along the flow, and return the batch that is complete."""
        picture = cv2.resize(picture, self._size, interpolation=cv2.INTER_AREA)
        flow, own_flow = (cv2.resize(field, self._size) for field in (flow, own_flow))
        self._seed(step, picture, everywhere)
        heads = self._heads(step)
        moves = sample(cv2.medianBlur(flow, 3), heads)  # equation 1
        own_moves = sample(own_flow, heads)
        local_flow = own_flow / self._scale[0]
        histograms = np.hstack([cell_histograms(kind, picture, local_flow, heads) for kind in self._kinds])
        targets = heads + moves / self._scale
        inside = ((targets >= 0) & (targets < self._size)).all(axis=1)
        taken = 0
        for batch in self._batches:
            rows, age = slice(taken, taken := taken + len(batch.points)), step - batch.start
            batch.points[:, age + 1] = batch.points[:, age] + moves[rows]
            batch.own_steps[:, age] = own_moves[rows]
            batch.descriptors[:, age * TIME_CELLS // LENGTH] += histograms[rows]
            if not inside[rows].all():
                batch.keep(inside[rows])
        return self._finish(self._batches.popleft()) if step + 1 - self._batches[0].start == LENGTH else None

    def _heads(self, step: int) -> np.ndarray:
        heads = [batch.points[:, step - batch.start] for batch in self._batches]
        return np.concatenate([np.empty((0, 2), np.float32), *heads]) / self._scale

    def _seed(self, step: int, picture: np.ndarray, everywhere: bool) -> None:
        corners, stride = cv2.cornerMinEigenVal(picture, 3), self._stride
        is_free = corners[stride // 2 :: stride, stride // 2 :: stride] > QUALITY * corners.max()
        if not everywhere:
            x, y = np.minimum(self._heads(step) // stride, np.array(is_free.shape[::-1]) - 1).astype(int).T
            is_free[y, x] = False
        seeds = (np.argwhere(is_free)[:, ::-1] * stride + stride // 2) * self._scale
        points = np.repeat(seeds[:, None], LENGTH + 1, axis=1).astype(np.float32)
        histograms = np.zeros((len(seeds), TIME_CELLS, 4 * sum(BINS[kind] for kind in self._kinds)), np.float32)
        self._batches.append(Batch(step, points, np.zeros((len(seeds), LENGTH, 2), np.float32), histograms))

    def _finish(self, batch: Batch) -> Batch:
        bounds = np.cumsum([4 * BINS[kind] for kind in self._kinds])[:-1]
        parts = np.split(batch.descriptors, bounds, axis=2)
        batch.descriptors = np.hstack([rooted(part) for part in parts]).astype(np.float16)
        return batch
