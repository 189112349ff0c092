"""The camera's motion that single steps miss.

A codec holds plain ground still for some frames and then lets it jump, and blur hides it. Each step's camera then
seems still, or follows the animal. Averaged over a moment, the ground's flow shows the truth. The slip is not added
to the camera's path, since a walker's own flow, smeared over plain ground, looks the same.
"""

from functools import lru_cache

import numpy as np

from bioviewer.motion.camera import basis, outwardness, weighted_median
from bioviewer.motion.flow import length, median, pixel_grid, solve

FEW = np.s_[3::6, 3::6]
REFITS = 3
MOST_LEFT = 0.6  # of the picture's typical speed, once the slip is taken away


def slip(velocity: np.ndarray, least_speed: float) -> np.ndarray:
    """The (6, 2) camera coefficients of an affine velocity that most of the picture shares; zero if there is none."""
    terms, weights = _points(*velocity.shape[:2])
    moves, coefficients = velocity[FEW].reshape(-1, 2), np.zeros((6, 2), np.float32)
    if (speed := weighted_median(length(moves), weights)) < least_speed:
        return coefficients
    errors = length(moves - median(moves))
    for _ in range(REFITS):
        weighted = terms.T * (weights / (1 + (errors / (weighted_median(errors, weights) + 0.1)) ** 2))
        affine = solve(weighted @ terms, weighted @ moves)
        errors = length(moves - terms @ affine)
    if weighted_median(errors, weights) < MOST_LEFT * speed:
        coefficients[:3] = affine
    return coefficients


@lru_cache(maxsize=8)
def _points(height: int, width: int) -> tuple[np.ndarray, np.ndarray]:
    terms = basis(pixel_grid(height, width)[FEW].reshape(-1, 2), (height, width))
    return terms[:, :3].copy(), outwardness(terms)
