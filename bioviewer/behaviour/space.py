"""Place intervals as points, near each other when they show the same behaviour."""

from collections.abc import Sequence

import numpy as np

from bioviewer.behaviour.activity import Activity
from bioviewer.behaviour.choices import Descriptor
from bioviewer.behaviour.codebook import Bag
from bioviewer.behaviour.profile import profile

# For each descriptor, its bags of words and the weight of each.
CHANNELS: dict[Descriptor, dict[str, float]] = {
    Descriptor.DEFAULT: {"pot": 0.25},
    Descriptor.POT: {"pot": 1},
    Descriptor.POT_HOG: {"pot": 1, "hog": 1},
    Descriptor.IDT: {"shape": 1, "hog": 1, "hof": 1, "mbh": 1},
}
# How far from their centre the intervals of one behaviour lie.
TOLERANCES = {Descriptor.DEFAULT: 0.32, Descriptor.POT: 0.83, Descriptor.POT_HOG: 1.12, Descriptor.IDT: 1.42}
MOST_AXES = 48

Described = tuple[Activity, dict[str, Bag]]


class Space:
    """Fitted to the intervals that were found; any other stretch can then be placed among them."""

    def __init__(self, descriptor: Descriptor, intervals: Sequence[Described]) -> None:
        self._descriptor = descriptor
        self._frames = {
            name: _fit(np.array([_histogram(interval, name) for interval in intervals]), weight)
            for name, weight in CHANNELS[descriptor].items()
        }

    def place(self, interval: Described) -> np.ndarray:
        parts = [(_histogram(interval, name) - mean) @ axes for name, (mean, axes) in self._frames.items()]
        if self._descriptor is Descriptor.DEFAULT:
            parts.append(profile(interval[0]))
        return np.concatenate(parts)


def _histogram(interval: Described, name: str) -> np.ndarray:
    activity, bags = interval
    return bags[name].histogram(activity.first_tick, activity.stop_tick)


def _fit(histograms: np.ndarray, weight: float) -> tuple[np.ndarray, np.ndarray]:
    """The mean, and the main axes scaled so that every channel spreads as widely as its weight."""
    mean = histograms.mean(axis=0)
    variances, axes = np.linalg.eigh((histograms - mean).T @ (histograms - mean) / len(histograms))
    return mean, axes[:, -MOST_AXES:] * weight / np.sqrt(max(variances.sum(), 1e-3))
