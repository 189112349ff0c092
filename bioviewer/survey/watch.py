"""How slow work on a survey reports, and is stopped."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from threading import Event
from typing import TypeVar

from bioviewer.errors import Cancelled

Item = TypeVar("Item")


@dataclass(frozen=True)
class Watch:
    on_progress: Callable[[float], object] = lambda _: None
    cancel: Event = field(default_factory=Event)

    def over(self, items: Sequence[Item]) -> Iterator[Item]:
        for number, item in enumerate(items):
            if self.cancel.is_set():
                raise Cancelled("The work was cancelled.")
            self.on_progress(number / len(items))
            yield item
