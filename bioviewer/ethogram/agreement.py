"""How well two coders' events agree: on every frame, and event by event."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from bioviewer.ethogram.events import INSTANT, end_of, in_order
from bioviewer.evaluation.agreement import cohens_kappa
from bioviewer.labels.model import Event


@dataclass(frozen=True)
class BehaviourAgreement:
    behaviour: str
    kappa: float | None
    """Cohen's κ of its being on or off, over every frame and subject; None for point events."""
    matched: int
    only_first: int
    only_second: int


@dataclass(frozen=True)
class EventAgreement:
    kappa: float | None
    """Cohen's κ of the set of states that each subject is in, over every frame; None without states."""
    same_frames: float | None
    """The share of those frames on which the coders agree."""
    behaviours: tuple[BehaviourAgreement, ...]

    @property
    def event_f1(self) -> float | None:
        """The share of both coders' events that have a match."""
        matched = 2 * sum(row.matched for row in self.behaviours)
        total = matched + sum(row.only_first + row.only_second for row in self.behaviours)
        return matched / total if total else None


def compare_events(
    first: Iterable[Event], second: Iterable[Event], times: np.ndarray, *, tolerance: float = 0.5
) -> EventAgreement:
    """`times` are the frames', in seconds, so nothing depends on a sampling step.

    Events match, one to one, if their behaviour and subject are the same, and their starts and their stops are each
    within `tolerance` seconds.
    """
    coders = [in_order(first), in_order(second)]
    states = [event for events in coders for event in events if event.stop is not None]
    subjects = sorted({event.subject for event in states})
    together, rows = np.zeros((2, len(subjects) * len(times)), np.int64), []
    for name in sorted({event.behaviour for events in coders for event in events}):
        a, b = ([event for event in events if event.behaviour == name] for events in coders)
        kappa, matched = None, _count_matches(a, b, tolerance)
        if any(event.stop is not None for event in a + b):
            on = np.array([_frames_on(events, subjects, times) for events in (a, b)])
            together = np.unique(2 * together + on, return_inverse=True)[1].reshape(2, -1)
            kappa = cohens_kappa(on.astype(int))
        rows.append(BehaviourAgreement(name, kappa, matched, len(a) - matched, len(b) - matched))
    if not states:
        return EventAgreement(None, None, tuple(rows))
    return EventAgreement(cohens_kappa(together), float(np.mean(together[0] == together[1])), tuple(rows))


def _frames_on(events: list[Event], subjects: list[str], times: np.ndarray) -> np.ndarray:
    on = np.zeros((len(subjects), len(times)), bool)
    for event in events:
        if event.stop is not None:
            first, after = np.searchsorted(times, (event.start - INSTANT / 2, event.stop - INSTANT / 2))
            on[subjects.index(event.subject), first:after] = True
    return on.ravel()


def _count_matches(first: list[Event], second: list[Event], tolerance: float) -> int:
    """The most pairs that can be made at once."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import maximum_bipartite_matching

    reach, starts, pairs = tolerance + 1e-9, np.array([event.start for event in second]), []
    for row, event in enumerate(first):
        for column in range(*np.searchsorted(starts, (event.start - reach, event.start + reach))):
            if second[column].subject == event.subject and abs(end_of(second[column]) - end_of(event)) <= reach:
                pairs.append((row, column))
    if not pairs:
        return 0
    graph = csr_array((np.ones(len(pairs)), tuple(np.array(pairs, np.int32).T)))
    return int((maximum_bipartite_matching(graph) >= 0).sum())
