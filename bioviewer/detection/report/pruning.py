"""The six pruning rules of A.1, on (N, L) complex paths."""

from enum import IntEnum

import numpy as np


class Rule(IntEnum):
    """Why a trajectory was removed. The values are negative, to stand where an object's number would."""

    SMALL_SPREAD = -2
    SHORT_ARC = -3
    MOSTLY_STILL = -4
    HUGE_SPREAD = -5
    SUDDEN_JUMP = -6
    OUTLYING_POINT = -7


def arc_length(paths: np.ndarray) -> np.ndarray:
    """Equation 5."""
    return np.abs(np.diff(paths)).sum(axis=-1)


def spread(paths: np.ndarray) -> np.ndarray:
    """Equations 35 and 36: (2, N) standard deviations in x and y."""
    return np.array([paths.real.std(axis=-1), paths.imag.std(axis=-1)])


def static_rules(paths: np.ndarray) -> dict[Rule, np.ndarray]:
    """A.1.1; the last is equation 37."""
    steps = np.diff(paths)
    still_steps = ((np.abs(steps.real) < 1) & (np.abs(steps.imag) < 1)).sum(axis=1)
    return {
        Rule.SHORT_ARC: arc_length(paths) < 10,
        Rule.SMALL_SPREAD: (spread(paths) < np.sqrt(3)).all(axis=0),
        Rule.MOSTLY_STILL: still_steps > 2 / 3 * paths.shape[1],
    }


def random_rules(paths: np.ndarray) -> dict[Rule, np.ndarray]:
    """A.1.2."""
    offsets, sigma = paths - paths.mean(axis=1, keepdims=True), spread(paths)
    return {
        Rule.HUGE_SPREAD: (sigma > 75).any(axis=0),
        Rule.SUDDEN_JUMP: np.abs(np.diff(paths)).max(axis=1) > 0.7 * arc_length(paths),
        Rule.OUTLYING_POINT: (np.abs([offsets.real, offsets.imag]) > 3 * sigma[..., None]).any(axis=(0, 2)),
    }


def first_broken(rules: dict[Rule, np.ndarray]) -> np.ndarray:
    """Each trajectory's first rule that holds, or 0."""
    return np.select(list(rules.values()), list(rules), 0)


def follows_camera(own_steps: np.ndarray) -> np.ndarray:
    """The improved trajectories' own test (§3.2.1): never more than a pixel from the homography."""
    return np.abs(own_steps).max(axis=1) <= 1
