"""Geometry of boxes given as (..., 4) arrays of x, y, width, height."""

import numpy as np


def iou(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Intersection over union, broadcast over the leading axes."""
    shared = _shared_area(first, second)
    union = first[..., 2] * first[..., 3] + second[..., 2] * second[..., 3] - shared
    return shared / np.maximum(union, 1e-9)


def interpolate(at: np.ndarray, known_at: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Rows of `known` (N, D), linearly interpolated to (len(at), D)."""
    return np.stack([np.interp(at, known_at, column) for column in known.T], axis=-1)


def ellipses(spreads: np.ndarray) -> np.ndarray:
    """From (N, 5) mean x, y and covariance xx, xy, yy to centre, both radii at 2σ, and degrees clockwise."""
    x, y, xx, xy, yy = spreads.T
    middle, half_gap = (xx + yy) / 2, np.hypot((xx - yy) / 2, xy)
    long, short = (2 * np.sqrt(np.maximum(middle + sign * half_gap, 0.25)) for sign in (1, -1))
    return np.stack([x, y, long, short, np.degrees(np.arctan2(2 * xy, xx - yy) / 2)], axis=1)


def share_inside(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """The share of `part`'s area that lies within `whole`."""
    return _shared_area(part, whole) / part[..., 2:].prod(axis=-1)


def _shared_area(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    # An axis at a time: NumPy is several times slower along a last axis of two.
    width, height = (
        np.minimum(first[..., n] + first[..., n + 2], second[..., n] + second[..., n + 2])
        - np.maximum(first[..., n], second[..., n])
        for n in (0, 1)
    )
    return np.maximum(width, 0) * np.maximum(height, 0)
