"""The moments at which an object's parts are looked at, and the fit that takes its rigid motion away."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bioviewer.motion.flow import median, solve
from bioviewer.motion.trajectories import Trajectories

REACH = 0.2  # seconds either way: about a quarter of a stride
LOOK_EVERY = 0.15  # seconds: looks that come closer together would mostly repeat each other
LEAST_STEPS = 2
LEAST_POINTS = 6


class Look(NamedTuple):
    sighting: int
    first: int
    step: int
    last: int
    slots: np.ndarray
    """Of the object's points that were followed from step `first` to `last`."""


def looks(times: np.ndarray, sightings: np.ndarray, trajectories: Trajectories) -> Iterator[Look]:
    steps = np.arange(len(times))
    # At least two steps either way: the skewness of two velocities is always zero.
    firsts = np.minimum(np.searchsorted(times, times - REACH), np.maximum(steps - LEAST_STEPS, 0)).tolist()
    lasts = np.maximum(
        np.searchsorted(times, times + REACH, side="right") - 1, np.minimum(steps + LEAST_STEPS, steps[-1])
    ).tolist()
    due: dict[int, float] = {}
    for sighting, (step, identity) in enumerate(sightings[["step", "object"]].tolist()):
        first, last = firsts[step], lasts[step]
        if last - first >= 3 and times[step] >= due.get(identity, 0):
            slots = np.flatnonzero((trajectories.owners[step] == identity) & (trajectories.ages[last] > last - first))
            if len(slots) >= LEAST_POINTS:
                due[identity] = times[step] + LOOK_EVERY
                yield Look(sighting, first, step, last, slots)


def robust_fit(terms: np.ndarray, moves: np.ndarray) -> np.ndarray:
    """The (K, T) coefficients of (N, K) terms for (N, T) moves, minding the worse half of the points less."""
    weighted, stiffness = terms.T, 1e-3 * np.eye(terms.shape[1])
    for _ in range(2):
        errors = norms(moves - terms @ solve(weighted @ terms + stiffness, weighted @ moves))
        weighted = terms.T / np.maximum(errors, median(errors) + 1e-3)
    return solve(weighted @ terms + stiffness, weighted @ moves)


def norms(paths: np.ndarray) -> np.ndarray:
    return np.sqrt(np.vecdot(paths, paths).real)
