"""Joining trajectories end to start, by proximity and appearance (A.4)."""

import numpy as np

LIKENESS = 0.75
STRIDES_APART = 2.5


def chains(starts: np.ndarray, paths: np.ndarray, hogs: np.ndarray, rate: float, stride: int) -> list[list[int]]:
    """Equations 66 to 69: lists of trajectories to join, each taking its nearest free successor."""
    hogs = hogs.astype(np.float32)
    hogs /= np.maximum(np.linalg.norm(hogs, axis=1, keepdims=True), 1e-9)
    length = paths.shape[1] - 1
    is_free, result = np.ones(len(starts), bool), []
    for current in np.argsort(starts, kind="stable").tolist():
        chain = []
        while is_free[current]:
            chain.append(current)
            is_free[current] = False
            gaps = starts - starts[current] - length
            others = np.flatnonzero(is_free & (gaps >= 0) & (gaps <= rate / 6))
            expected = paths[current, -1] + gaps[others] * (paths[current, -1] - paths[current, 0]) / length
            distances = np.abs(paths[others, 0] - expected)
            fits = (distances < STRIDES_APART * stride) & (
                np.linalg.norm(hogs[others] - hogs[current], axis=1) < LIKENESS
            )
            if fits.any():
                current = others[fits][distances[fits].argmin()]
        result += [chain] * bool(chain)
    return result


def join(starts: np.ndarray, paths: np.ndarray, *, seamless: bool) -> np.ndarray:
    """One path with a point at every step. With `seamless`, each part carries on from where the last was heading."""
    length = paths.shape[1] - 1
    if seamless:
        expected = paths[:-1, -1] + (np.diff(starts) - length) * (paths[:-1, -1] - paths[:-1, 0]) / length
        paths = paths + np.append(0, np.cumsum(expected - paths[1:, 0]))[:, None]
    steps, firsts = np.unique(starts[:, None] + np.arange(length + 1), return_index=True)
    return np.interp(np.arange(steps[0], steps[-1] + 1), steps, paths.ravel()[firsts])
