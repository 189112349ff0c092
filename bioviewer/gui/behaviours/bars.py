"""Events as rectangles in a lane."""

from operator import attrgetter
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF

from bioviewer.ethogram.events import INSTANT
from bioviewer.gui.behaviours.axis import Axis
from bioviewer.labels.model import Event

POINT_WIDTH = 8  # pixels


class Bar(NamedTuple):
    event: Event
    rect: QRectF


class Placed(NamedTuple):
    """One lane's events. An hour has thousands, so their rectangles are one array: left, top, width, height."""

    events: list[Event]
    rects: np.ndarray

    def bars(self, chosen: np.ndarray) -> list[Bar]:
        return [Bar(self.events[row], QRectF(*self.rects[row])) for row in np.flatnonzero(chosen)]


def place(events: list[Event], lane: QRectF, axis: Axis) -> Placed:
    events = sorted(events, key=attrgetter("start"))
    starts, stops = np.array([e.start for e in events]), np.array([e.stop for e in events], float)
    is_point, ends = np.isnan(stops), np.fmax(starts, stops)
    left, right = axis.xs_at(starts), axis.xs_at(ends)
    level, levels = _stacked(starts, np.maximum(ends, starts + 2 * INSTANT))
    height, width = lane.height() / levels, np.where(is_point, POINT_WIDTH, np.maximum(right - left, 2))
    left -= is_point * POINT_WIDTH / 2
    return Placed(events, np.stack([left, lane.top() + level * height, width, height], axis=1))


def _stacked(starts: np.ndarray, stops: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Events that overlap, such as two subjects', share their lane's height: each one's level, and out of how many."""
    is_first = starts > np.append(-1, np.maximum.accumulate(stops))[:-1] - INSTANT
    level, ends = np.zeros(len(starts), int), list[float]()
    for row in np.flatnonzero(~is_first).tolist():
        ends = [stops[row - 1]] if is_first[row - 1] else ends
        level[row] = free = next((n for n, end in enumerate(ends) if starts[row] > end - INSTANT), len(ends))
        ends[free : free + 1] = [stops[row]]
    return level, 1 + np.maximum.reduceat(level, np.flatnonzero(is_first))[is_first.cumsum() - 1]


def joined(slivers: np.ndarray, lane: QRectF) -> list[QRectF]:
    """Neighbours that touch become one rectangle."""
    left, top, width, height = slivers[np.lexsort(slivers.T[[0, 1, 3]])].T
    is_first = (np.diff(top, prepend=-1) != 0) | (np.diff(height, prepend=-1) != 0) | (left > np.roll(left + width, 1))
    firsts = np.flatnonzero(is_first)
    left, right = left[firsts].clip(lane.left()), np.maximum.reduceat(left + width, firsts).clip(max=lane.right())
    rects = np.stack([left, top[firsts] + 0.75, right - left - 0.5, np.maximum(height[firsts] - 1.5, 0.5)], axis=1)
    return [QRectF(*rect) for rect in rects.tolist()]
