"""Runs of consecutive frames."""

import numpy as np


def split_at_gaps(values: np.ndarray, frames: np.ndarray) -> list[np.ndarray]:
    """The values, cut wherever their rising `frames` skip one. No part is empty."""
    return np.split(values, 1 + np.flatnonzero(np.diff(frames) > 1)) if len(values) else []
