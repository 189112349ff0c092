"""Whether motion repeats, and how often."""

import numpy as np

from bioviewer.behaviour.activity import Activity
from bioviewer.behaviour.swarm import RATE

SHORTEST_PERIOD = 4  # ticks
LONGEST_PERIOD = 3 * RATE
LEAST_LIKENESS = 0.3
CHANCE = 2.0  # over the root of the ticks compared: the likeness that noise reaches
NEARLY_BEST = 0.7
LEGS_OVER_BACK = 1.6
LEGS_OVER_BOUNCE = 0.65


def find_period(series: np.ndarray) -> float | None:
    """The ticks after which (ticks, channels) values repeat, or None. It takes nearly two cycles to tell."""
    count = len(series)
    lags = np.arange(min(int(0.6 * count), LONGEST_PERIOD) + 1)
    if len(lags) < SHORTEST_PERIOD + 2:
        return None
    series = series - series.mean(axis=0)
    power = (np.abs(np.fft.rfft(series, 2 * count, axis=0)) ** 2).sum(axis=1)
    energy = np.append(0, np.cumsum((series**2).sum(axis=1)))
    likeness = 2 * np.fft.irfft(power)[lags] / (energy[count - lags] + energy[-1] - energy[lags] + 1e-9)

    before, peak, after = likeness[:-2], likeness[1:-1], likeness[2:]
    # A peak counts by its rise from the dip before it, so that a slow drift is no rhythm.
    heights = (peak - np.minimum.accumulate(likeness)[1:-1]) / 2
    bar = np.maximum(LEAST_LIKENESS, CHANCE / np.sqrt(count - lags[1:-1]))
    found = np.flatnonzero((peak > before) & (peak >= after) & (heights > bar) & (lags[1:-1] >= SHORTEST_PERIOD))
    if not len(found):
        return None
    exact = found + 1 + (after - before)[found] / (2 * (2 * peak - before - after)[found])
    period = exact[np.argmax(heights[found] >= NEARLY_BEST * heights[found].max())]
    # The later peaks fix it more finely.
    cycles = np.rint(exact / period)
    agree = np.abs(exact - cycles * period) < period / 5
    return float(exact[agree] @ cycles[agree] / (cycles[agree] @ cycles[agree]))


def cycle(activity: Activity) -> float | None:
    """The ticks after which the animal looks and moves the same again."""
    signals, weights = activity.signals, activity.weights
    series = np.column_stack([signals["velocity"], signals["strain"], signals["unrest"]])
    return find_period((series - weights @ series) * weights[:, None] * len(weights))


def stride_frequency(activity: Activity) -> float | None:
    """Strides a second. From the side, legs that alternate repeat their picture twice in each stride."""
    if (period := cycle(activity)) is None:
        return None
    signals, weights = activity.signals, activity.weights
    legs, back = np.sqrt(weights @ signals["scissoring"] ** 2)
    rises = signals["velocity"][:, 1]
    bounce = np.sqrt(weights @ (rises - weights @ rises) ** 2)
    return RATE / period / (2 if legs > max(LEGS_OVER_BACK * back, LEGS_OVER_BOUNCE * bounce) else 1)
