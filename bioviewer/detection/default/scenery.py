"""A second background: near rocks, water or a road, which one camera motion cannot explain with the rest."""

from functools import lru_cache

import numpy as np

from bioviewer.motion.flow import length, median, pixel_grid, solve

LEAST_SHARE = 0.1  # of the picture's border
BAND = 4  # pixels
TOLERANCE = 0.2  # of the layer's speed
REFITS = 4
STIFFNESS = 1e-3 * np.eye(3, dtype=np.float32)


def speed_against_scenery(velocity: np.ndarray, noise: float) -> np.ndarray:
    """Each pixel's speed against the background, or against an affine layer that fills part of the border.

    An animal seldom touches much of the border, and scenery nearly always does.
    """
    speed = length(velocity)
    border, terms = _border(*speed.shape)
    moving = np.flatnonzero(speed.take(border) > noise)
    if len(moving) < LEAST_SHARE * len(border):
        return speed
    moves, terms = velocity.reshape(-1, 2)[border[moving]], terms[moving]
    errors, tolerance = length(moves - median(moves)), TOLERANCE * median(length(moves))
    for _ in range(REFITS):
        weighted = terms.T / (1 + (errors / tolerance) ** 2) ** 2
        layer = solve(weighted @ terms + STIFFNESS, weighted @ moves)
        errors = length(moves - terms @ layer)
    if (errors < tolerance).sum() < LEAST_SHARE * len(border):
        return speed
    against_layer = length(velocity - layer[0] - pixel_grid(*speed.shape) @ (layer[1:] / speed.shape[1]))
    return np.minimum(speed, np.maximum(against_layer - tolerance, 0))


@lru_cache(maxsize=8)
def _border(height: int, width: int) -> tuple[np.ndarray, np.ndarray]:
    """A sample of the border's pixels, and their 1, x, y."""
    band = np.ones((height, width), bool)
    band[BAND:-BAND, BAND:-BAND] = band[::2] = False
    places = pixel_grid(height, width)[band] / width
    return np.flatnonzero(band), np.column_stack([np.ones(len(places), np.float32), places])
