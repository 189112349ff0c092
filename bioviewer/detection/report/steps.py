"""Looking at equal-length trajectories step by step."""

from collections.abc import Iterator

import numpy as np


def present(starts: np.ndarray, length: int, steps: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each step: the trajectories that move on from it, and how far along each of them is."""
    for step in range(steps):
        rows = np.flatnonzero((starts <= step) & (step < starts + length))
        yield rows, step - starts[rows]
