"""What every export of a survey starts from."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from bioviewer.labels.project import Decision
from bioviewer.survey.events import Event, events_of
from bioviewer.survey.listing import Listing
from bioviewer.survey.ranking import Ranking
from bioviewer.survey.reviewing import decisions
from bioviewer.survey.watch import Watch


@dataclass(frozen=True, eq=False)
class Request:
    ranking: Ranking
    confirmed_only: bool = False
    watch: Watch = field(default_factory=Watch)
    unreadable: list[str] = field(default_factory=list)
    """An export of labels adds the labelled videos that it cannot open."""

    @property
    def listing(self) -> Listing:
        return self.ranking.listing

    @cached_property
    def decisions(self) -> np.ndarray:
        return decisions(self.listing, self.ranking.project)

    def includes(self, index: int) -> bool:
        """For labels and the table of videos, in which a rejected video has its place."""
        return not self.confirmed_only or bool(self.decisions[index] == Decision.CONFIRMED)

    def is_wanted(self, index: int) -> bool:
        """For what was detected."""
        return self.includes(index) and bool(self.decisions[index] != Decision.REJECTED)

    def events(self) -> Iterator[tuple[int, list[Event]]]:
        """Of each video that has any."""
        for index in self.watch.over([index for index in range(len(self.listing)) if self.is_wanted(index)]):
            if events := events_of(self.ranking, index, self.decisions[index]):
                yield index, events
