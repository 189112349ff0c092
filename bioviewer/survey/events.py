"""Events: the spans of a video in which animals are about."""

from typing import NamedTuple

import numpy as np

from bioviewer.labels.project import Decision
from bioviewer.survey.ranking import Ranking

GAP_SECONDS = 5.0  # a shorter pause does not end an event
CONFIRMED_SHARE = 0.5  # of the best score: the threshold in a confirmed video that has no detection


class Event(NamedTuple):
    start: float
    stop: float
    objects: int | None
    """The most that are detected at once; None if only a person saw any."""
    best: float


def events_of(ranking: Ranking, index: int, decision: str) -> list[Event]:
    """A rejected video has none, and a confirmed one at least one."""
    if decision == Decision.REJECTED:
        return []
    stretches, scores = ranking.stretches_of(index)
    if ranking.detected[index]:
        counted = scores >= ranking.tau[index]
    elif decision != Decision.CONFIRMED:
        return []
    elif ranking.near_miss[index]:
        counted = scores >= CONFIRMED_SHARE * ranking.best[index]
    else:
        result = ranking.results[index]
        return [Event(0, result.seconds if result else 0, None, float(ranking.best[index]))]
    starts, stops, scores = stretches["start"][counted], stretches["stop"][counted], scores[counted]
    breaks = 1 + np.flatnonzero(starts[1:] - np.maximum.accumulate(stops)[:-1] >= GAP_SECONDS)
    return [
        Event(float(starts[0]), float(stops.max()), _most_at_once(starts, stops), float(scores.max()))
        for starts, stops, scores in zip(*(np.split(column, breaks) for column in (starts, stops, scores)), strict=True)
    ]


def _most_at_once(starts: np.ndarray, stops: np.ndarray) -> int:
    return int((np.arange(1, len(starts) + 1) - np.searchsorted(np.sort(stops), starts, side="right")).max())
