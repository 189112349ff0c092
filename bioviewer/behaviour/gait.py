"""How fast an animal goes, whether its motion repeats, and how often."""

import numpy as np

from bioviewer.behaviour.activity import Activity
from bioviewer.behaviour.swarm import RATE

SHORTEST_PERIOD = 4  # ticks
LONGEST_PERIOD = 4 * RATE
LEAST_LIKENESS = 0.25
CHANCE = 1.7  # over the root of the ticks compared: the likeness that noise reaches
NEARLY_BEST = 0.5
LEGS_OVER_BACK = 1.6
LEGS_OVER_BOUNCE = 0.65
TRAVEL_OVER_BOUNCE = 2.5
MUCH_FURTHER = 1.6
DRIFT = 0.15  # of the way that trajectories go, by which they may end up astray


def likenesses(series: np.ndarray) -> np.ndarray:
    """For each lag from 0, how like themselves (ticks, channels) values are that much later, from −1 to 1."""
    count = len(series)
    lags = np.arange(min(int(0.65 * count), LONGEST_PERIOD) + 1)
    series = series - series.mean(axis=0)
    power = (np.abs(np.fft.rfft(series, 2 * count, axis=0)) ** 2).sum(axis=1)
    energy = np.append(0, np.cumsum((series**2).sum(axis=1)))
    return 2 * np.fft.irfft(power)[lags] / (energy[count - lags] + energy[-1] - energy[lags] + 1e-9)


def find_period(series: np.ndarray) -> float | None:
    """The ticks after which (ticks, channels) values repeat, or None. It takes nearly two cycles to tell."""
    likeness = likenesses(series)
    lags, before, peak, after = np.arange(1, len(likeness) - 1), likeness[:-2], likeness[1:-1], likeness[2:]
    # A peak counts by its rise from the dip before it, so that a slow drift is no rhythm.
    heights = (peak - np.minimum.accumulate(likeness)[1:-1]) / 2
    found = np.flatnonzero((peak > before) & (peak >= after) & (peak > 0) & (lags >= SHORTEST_PERIOD))
    heights = heights[found]
    if not (heights > np.maximum(LEAST_LIKENESS, CHANCE / np.sqrt(len(series) - lags[found]))).any():
        return None
    exact = lags[found] + (after - before)[found] / (2 * (2 * peak - before - after)[found])
    is_strong = heights >= NEARLY_BEST * heights.max()
    period = exact[is_strong][0]
    # The later peaks fix it more finely.
    cycles = np.rint(exact / period)
    agree = is_strong & (np.abs(exact - cycles * period) < period / 5)
    return float(exact[agree] @ cycles[agree] / (cycles[agree] @ cycles[agree]))


def rhythm(activity: Activity) -> np.ndarray:
    """(ticks, channels): the velocities about their means, muted while little of the animal is in view."""
    signals, weights = activity.signals, activity.weights
    series = np.column_stack([signals["velocity"], signals["strain"], signals["unrest"]])
    series = (series - weights @ series) * np.minimum(weights * len(weights), 1)[:, None]
    # Or one tick of bad flow would drown the rest.
    sizes = np.linalg.norm(series, axis=1, keepdims=True)
    return series / (sizes + np.median(sizes) + 1e-9)


def cycle(activity: Activity) -> float | None:
    """The ticks after which the animal looks and moves the same again."""
    return find_period(rhythm(activity))


def stride_frequency(activity: Activity) -> float | None:
    """Strides a second. From the side, legs that alternate repeat their picture twice in each stride."""
    if (period := cycle(activity)) is None:
        return None
    legs, back, bounce = footwork(activity)
    legs_pass = legs > max(LEGS_OVER_BACK * back, LEGS_OVER_BOUNCE * bounce)
    # Flow blurs a small animal's legs, but one that travels far with little bounce is not hopping.
    is_level = legs > back and abs(activity.weights @ activity.signals["velocity"][:, 0]) > TRAVEL_OVER_BOUNCE * bounce
    return RATE / period / (2 if legs_pass or is_level else 1)


def footwork(activity: Activity) -> np.ndarray:
    """How fast the legs pass each other, the upper parts do, and the whole body bounces."""
    signals, weights = activity.signals, activity.weights
    rises = signals["velocity"][:, 1]
    return np.sqrt(weights @ np.column_stack([signals["scissoring"], rises - weights @ rises]) ** 2)


def speed(activity: Activity) -> float:
    """Body lengths a second: the box's median advance over about a second of whole cycles, in which sway cancels."""
    period, whole = cycle(activity) or RATE, activity.is_whole
    # A box that the picture's edge cuts lags behind its animal.
    rows = np.flatnonzero(whole) if whole.sum() > RATE // 4 else np.arange(len(whole))
    lag = min(round(period * np.ceil(RATE / period)), round(0.75 * (len(rows) - 1)))
    if not lag:
        return 0.0
    earlier, later = rows[:-lag], rows[lag:]
    return float(np.median(advances(activity, earlier, later) / (later - earlier))) * RATE / activity.length


def advances(activity: Activity, earlier: np.ndarray, later: np.ndarray) -> np.ndarray:
    """How far the body gets between rows.

    A box also shifts as an animal bends, or as a limb is found or lost. So its centre may not get much further
    than the slower of two opposite sides, nor than the trajectories do.
    """
    shifts = (activity.path[later] - activity.path[earlier])[:, None].view(float)
    slower_sides = np.maximum(np.abs(shifts) - np.abs(activity.sizes[later] - activity.sizes[earlier]) / 2, 0)
    velocities = activity.signals["velocity"]
    sums = np.cumsum(np.column_stack([velocities, np.linalg.norm(velocities, axis=1)]), axis=0, dtype=float) / RATE
    across, down, wandered = (sums[later] - sums[earlier]).T
    followed = np.maximum(np.hypot(across, down) - DRIFT * wandered, 0)
    limits = MUCH_FURTHER * np.minimum(np.linalg.norm(slower_sides, axis=1), followed)
    return np.minimum(np.linalg.norm(shifts, axis=1), limits)
