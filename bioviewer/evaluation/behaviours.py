"""How well discovered intervals and their clusters agree with behaviours that someone has scored."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from bioviewer.boxes import iou
from bioviewer.labels.model import Event

LEAST_SCORED = 0.5  # of an interval's frames, for it to count
ROUNDING = 1e-3  # seconds, by which a stored time may be late for its frame


@dataclass(frozen=True)
class Agreement:
    intervals: int
    """How many had labels, and so were compared."""
    purity: float
    """The share of intervals that have their cluster's commonest label."""
    ari: float
    """The adjusted Rand index: 1 if the clusters are the labels, 0 by chance."""
    uniformity: float
    """The share of an interval's scored frames that carry its commonest label, averaged over intervals."""


def commonest_label(times: np.ndarray, boxes: np.ndarray, events: Iterable[Event]) -> tuple[str, float] | None:
    """The behaviour scored in most of an interval's frames, and its share; None if too few are scored.

    Point events do not count, nor do events whose box shows that they are of another animal.
    """
    times = times + ROUNDING
    carried: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(times), bool))
    for event in events:
        if event.stop is not None and event.start <= times[-1] and event.stop > times[0]:
            is_elsewhere = event.box is not None and not iou(np.array(event.box), boxes).any()
            if not (is_elsewhere and times[0] <= (event.start + event.stop) / 2 <= times[-1]):
                carried[event.behaviour] |= (times >= event.start) & (times < event.stop)
    scored = np.any(list(carried.values()), axis=0).sum()
    if scored < LEAST_SCORED * len(times):
        return None
    label = max(sorted(carried), key=lambda name: carried[name].sum())
    return label, float(carried[label].sum() / scored)


def agreement(clusters: Sequence[int], labels: Sequence[tuple[str, float] | None]) -> Agreement | None:
    """From each interval's cluster and `commonest_label`; None if no interval has one."""
    from sklearn.metrics import adjusted_rand_score
    from sklearn.metrics.cluster import contingency_matrix

    known = [(cluster, *label) for cluster, label in zip(clusters, labels, strict=True) if label]
    if not known:
        return None
    found, names, shares = zip(*known, strict=True)
    purity = contingency_matrix(names, found).max(axis=0).sum() / len(known)
    return Agreement(len(known), float(purity), float(adjusted_rand_score(names, found)), float(np.mean(shares)))
