"""Cut an animal's time into intervals that each hold one behaviour."""

from itertools import pairwise

import numpy as np
from scipy import ndimage

from bioviewer.behaviour.activity import Activity
from bioviewer.behaviour.gait import cycle, speed
from bioviewer.behaviour.profile import profile
from bioviewer.behaviour.swarm import RATE
from bioviewer.runs import split_at_gaps

PAUSE = 13  # ticks: longer than a limb takes to turn round
SHORTEST = 15
SHORTEST_PART = 27  # of a stretch that is cut without a pause
GRAIN = 3
LEAST_ARTICULATION = 0.1  # the spread of the parts' velocities, over their mean
STOPPED = 0.12  # of the fastest motion nearby in time
SLOWEST = (2.0, 8.0)  # pixels a second: the bounds on that
NOISE = 0.15  # of the usual speed of the parts
PENALTY = 100.0  # for a cut, in log likelihood
BEAM = 60
LEAST_TRAVEL = 0.2  # body lengths a second
ALIKE = 0.45  # the distance between two profiles
FARTHEST_RETURN = 0.6  # body lengths


def cut_intervals(activity: Activity, shot_ticks: np.ndarray) -> list[Activity]:
    """Cut at shot changes, at pauses, and where one steady or periodic motion gives way to another."""
    intervals = []
    ticks = activity.first_tick + np.flatnonzero(_is_active(activity.signals))
    for run in split_at_gaps(ticks, ticks + np.searchsorted(shot_ticks, ticks, side="right")):
        if len(run) >= SHORTEST:
            changes = run[0] + _change_points(activity.between(run[0], run[-1] + 1))
            bounds = _parting_the_unlike(activity, _keep_cycles_whole(activity, changes.tolist()))
            intervals += [activity.between(*span) for span in pairwise(bounds)]
    return intervals


def _is_active(signals: np.ndarray) -> np.ndarray:
    unrest, pace = (np.linalg.norm(signals[name], axis=1) for name in ("unrest", "velocity"))
    motion = np.hypot(unrest, pace)
    # Just after an animal stops, the detector holds on to it, and to the flow's jitter on it.
    slowest = np.clip(STOPPED * ndimage.maximum_filter1d(motion, 4 * RATE), *SLOWEST)
    moves = (signals["area"] > 0) & (unrest > LEAST_ARTICULATION * pace) & (motion > slowest)
    return ndimage.binary_closing(np.pad(moves, PAUSE), np.ones(PAUSE))[PAUSE:-PAUSE]


def _change_points(activity: Activity) -> np.ndarray:
    """The bounds that make the signals likeliest, if each has a mean and a variance of its own between them.

    A rhythm is only variance, so it needs no smoothing away and the cuts stay sharp.
    """
    signals, count = activity.signals, len(activity)
    advance = RATE * np.gradient(activity.path.real)
    series = np.column_stack([advance, signals["velocity"], signals["strain"], signals["unrest"]])
    floor = NOISE**2 * (activity.weights @ series[:, 3:] ** 2).sum() + 1e-6
    # An animal that is half out of view tells little.
    trust = np.minimum(signals["area"] / (ndimage.maximum_filter1d(signals["area"], 2 * RATE) / 2 + 1e-6), 1) + 1e-3
    bounds = np.append(np.arange(0, count - 1, GRAIN), count)
    terms = np.column_stack([np.ones(count), series, series**2]) * trust[:, None]
    sums = np.cumsum(np.pad(terms, ((1, 0), (0, 0))), axis=0)[bounds]
    channels, least = series.shape[1], SHORTEST_PART // GRAIN
    best, previous, starts = np.zeros(len(bounds)), np.zeros(len(bounds), int), np.zeros(1, int)
    for stop in range(least, len(bounds)):
        if stop >= 2 * least:
            starts = np.append(starts, stop - least)
        totals = sums[stop] - sums[starts]
        means = totals[:, 1:] / totals[:, :1]
        variances = means[:, channels:] - means[:, :channels] ** 2
        costs = best[starts] + totals[:, 0] / 2 * np.log1p(variances / floor).sum(axis=1)
        best[stop], previous[stop] = costs.min() + PENALTY, starts[costs.argmin()]
        if len(starts) > BEAM:
            starts = np.delete(starts, costs[: BEAM // 2].argmax())
    chosen = [len(bounds) - 1]
    while chosen[-1]:
        chosen.append(previous[chosen[-1]])
    return bounds[chosen[::-1]]


def _keep_cycles_whole(activity: Activity, bounds: list[int]) -> list[int]:
    """Without the cuts that only part the phases of a movement on the spot."""
    triples = zip(bounds, bounds[1:], bounds[2:], strict=False)
    return [bounds[0], *(triple[1] for triple in triples if not _are_phases(activity, *triple)), bounds[-1]]


def _are_phases(activity: Activity, start: int, middle: int, stop: int) -> bool:
    """Whether both stretches fit in one slow cycle, or the second takes back the first, as in bending down and up."""
    parts = activity.between(start, middle), activity.between(middle, stop)
    if any(abs((part.path[-1] - part.path[0]).real) > FARTHEST_RETURN * part.sizes.max() for part in parts):
        return False
    out, back = (np.column_stack([part.signals["velocity"], part.signals["strain"]]).sum(axis=0) for part in parts)
    is_undone = np.linalg.norm(out + back) < np.linalg.norm([out, back], axis=1).mean()
    period = cycle(activity.between(middle - 3 * RATE, middle + 3 * RATE))
    return bool(is_undone or (period or 0) >= max(map(len, parts)))


def _parting_the_unlike(activity: Activity, bounds: list[int]) -> list[int]:
    """Without the cuts between stretches of one behaviour, such as where an animal comes nearer."""
    if len(bounds) == 2:
        return bounds
    parts = [activity.between(*span) for span in pairwise(bounds)]
    distances = np.linalg.norm(np.diff([profile(part) for part in parts], axis=0), axis=1)
    headings = np.array([part.weights @ part.signals["velocity"] * (speed(part) > LEAST_TRAVEL) for part in parts])
    is_kept = (distances > ALIKE) | (np.vecdot(headings[:-1], headings[1:]) < 0)
    return np.array(bounds)[np.pad(is_kept, 1, constant_values=True)].tolist()
