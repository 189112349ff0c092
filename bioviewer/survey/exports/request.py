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

    @property
    def listing(self) -> Listing:
        return self.ranking.listing

    @cached_property
    def decisions(self) -> np.ndarray:
        return decisions(self.listing, self.ranking.project)

    def is_wanted(self, index: int) -> bool:
        decision = self.decisions[index]
        return bool(decision == Decision.CONFIRMED if self.confirmed_only else decision != Decision.REJECTED)

    def events(self) -> Iterator[tuple[int, list[Event]]]:
        """Of each video that has any."""
        for index in self.watch.over([index for index in range(len(self.listing)) if self.is_wanted(index)]):
            if events := events_of(self.ranking, index, self.decisions[index]):
                yield index, events


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
