"""The time budget: how often and for how long each behaviour was seen."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from bioviewer.ethogram.events import Scored
from bioviewer.labels.ethogram import Ethogram
from bioviewer.labels.model import Event


@dataclass(frozen=True)
class BudgetRow:
    """Durations are in seconds, and None where there are none to measure, as for point events."""

    behaviour: str
    subject: str
    count: int
    total: float | None
    mean: float | None
    deviation: float | None
    """The sample standard deviation of the durations."""
    share: float | None
    """The total over the length of the videos that have any event. Several animals can take it past 1."""


def time_budget(
    videos: Iterable[Scored], ethogram: Ethogram | None = None, *, by_subject: bool = False
) -> list[BudgetRow]:
    """A row for each behaviour, in the ethogram's order; one of the ethogram's that was never seen counts 0."""
    scored = [each for each in videos if each.events]
    events = [event for each in scored for event in each.events]
    groups: dict[tuple[str, str], list[Event]] = defaultdict(list)
    for event in events:
        groups[event.subject if by_subject else "", event.behaviour].append(event)
    observed, rows = sum(each.video.duration for each in scored), []
    behaviours = (ethogram or Ethogram()).covering(events).behaviours
    for subject in sorted({subject for subject, _ in groups}):
        for behaviour in behaviours:
            group = groups.get((subject, behaviour.name), [])
            durations = [event.stop - event.start for event in group if event.stop is not None]
            total = sum(durations, 0.0) if durations or not (group or behaviour.point) else None
            mean = float(np.mean(durations)) if durations else None
            deviation = float(np.std(durations, ddof=1)) if durations[1:] else None
            share = None if total is None else total / observed
            rows.append(BudgetRow(behaviour.name, subject, len(group), total, mean, deviation, share))
    return rows
