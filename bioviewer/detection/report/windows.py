"""Adaptive sliding temporal windows (§3.4)."""

import numpy as np

from bioviewer.detection.report.steps import present

SHORTEST_SECONDS = 1
LONGEST_SECONDS = 4


def overall_directions(starts: np.ndarray, paths: np.ndarray, steps: int) -> np.ndarray:
    """Equations 29 and 30, as a circular mean in degrees; NaN where nothing moves."""
    headings = np.exp(1j * np.angle(np.diff(paths)))
    sums = np.array([headings[where].sum() for where in present(starts, headings.shape[1], steps)])
    return np.where(sums != 0, np.angle(sums, deg=True), np.nan)


def window_starts(directions: np.ndarray, starts_shot: np.ndarray, rate: float) -> np.ndarray:
    """The steps that begin a window: where the direction turns by more than 1.5 f degrees."""
    turns = np.abs((np.diff(directions) + 180) % 360 - 180)
    starts = [0]
    for step in range(1, len(directions)):
        length, left = (step - starts[-1]) / rate, (len(directions) - step) / rate
        is_due = turns[step - 1] > 1.5 * rate or length >= LONGEST_SECONDS
        if starts_shot[step] or (is_due and min(length, left) >= SHORTEST_SECONDS):
            starts.append(step)
    return np.array(starts)
