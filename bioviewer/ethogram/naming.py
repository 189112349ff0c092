"""Names of discovered intervals. A name is kept as an event, so it outlives any clustering."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Generic, TypeVar

import numpy as np

from bioviewer.behaviour.discovery import Interval
from bioviewer.ethogram.events import INSTANT, Events, changed, end_of, frames_of, in_order, outside, overlap
from bioviewer.labels.ethogram import Ethogram
from bioviewer.labels.model import Event
from bioviewer.labels.track import Origin

SHELF_SECONDS = 10
LEAST_COVERED = 0.5

Span = TypeVar("Span", Event, Interval)


class Shelves(Generic[Span]):
    """Spans by their time, so that an hour of them need not be searched for each."""

    def __init__(self, spans: Iterable[Span]) -> None:
        self._shelves: dict[int, dict[Span, None]] = defaultdict(dict)
        for span in spans:
            self.add(span)

    def add(self, span: Span) -> None:
        for shelf in self._around(span):
            shelf[span] = None

    def remove(self, span: Span) -> None:
        for shelf in self._around(span):
            del shelf[span]

    def touching(self, span: Event | Interval) -> list[Span]:
        near = dict.fromkeys(other for shelf in self._around(span) for other in shelf)
        return [each for each in near if min(each.stop or 0, span.stop or 0) - max(each.start, span.start) > -INSTANT]

    def all(self) -> list[Span]:
        return list(dict.fromkeys(span for shelf in self._shelves.values() for span in shelf))

    def _around(self, span: Event | Interval) -> list[dict[Span, None]]:
        first, last = (int(time // SHELF_SECONDS) for time in (span.start - INSTANT, (span.stop or 0) + INSTANT))
        return [self._shelves[number] for number in range(first, last + 1)]


class Namer:
    """One video's events, seen as the names of its intervals. `tracks` are its animals' whole times in view."""

    def __init__(self, events: Events, tracks: list[Interval]) -> None:
        seconds = tracks[0].video.duration if tracks else 0
        states = {e: None for e in events if e.stop is not None and e.stop <= seconds + SHELF_SECONDS}
        self._others = [event for event in events if event not in states]
        self._states, self._tracks = Shelves(states), Shelves(tracks)

    @property
    def events(self) -> Events:
        return in_order((*self._others, *self._states.all()))

    def name_of(self, interval: Interval) -> str:
        """The behaviour that covers most of it, or "". One given in the gallery comes before one scored by hand."""
        events = self.events_of(interval)
        for considered in ([event for event in events if event.origin is Origin.ACCEPTED], events):
            cover: Counter[str] = Counter()
            for event in considered:
                cover[event.behaviour] += round(1000 * overlap(event, interval.start, interval.stop))
            if cover.total() >= 1000 * LEAST_COVERED * interval.seconds:
                return cover.most_common(1)[0][0]
        return ""

    def rename(self, interval: Interval, name: str, ethogram: Ethogram) -> None:
        """Give it a name, or with "" none. Of what is there already, only its old name gives way."""
        if (old := self.name_of(interval)) == name:
            return
        subject = ""
        for event in self.events_of(interval):
            if event.behaviour == old and overlap(event, interval.start, interval.stop) >= INSTANT:
                self._states.remove(event)
                self._add(outside(event, interval.start, interval.stop), interval)
                subject = event.subject
        if not name:
            return
        parts = [Event(behaviour=name, start=interval.start, stop=interval.stop, subject=subject)]
        taken = {name, *ethogram.rivals(name)}
        for event in self.events_of(interval):
            if event.behaviour in taken or event.origin is Origin.ACCEPTED:
                parts = [rest for part in parts for rest in outside(part, event.start, end_of(event))]
        for part in parts:
            self._add([self._joined(changed(part, origin=Origin.ACCEPTED), interval)], interval)

    def _joined(self, new: Event, interval: Interval) -> Event:
        """Intervals of one name that follow each other are one bout."""
        for other in self.events_of(interval):
            is_alike = changed(other, start=new.start, stop=new.stop, box=None) == new
            if is_alike and overlap(other, new.start, end_of(new)) > -INSTANT:
                self._states.remove(other)
                new = changed(new, start=min(new.start, other.start), stop=max(end_of(new), end_of(other)))
        return new

    def _add(self, events: list[Event], interval: Interval) -> None:
        track = next(each for each in self._tracks.touching(interval) if each.track == interval.track)
        for event in events:
            box = _box_midway(event, track).astype(float).round(1).clip((-1e7, -1e7, 1, 1))
            self._states.add(changed(event, box=box.tolist()) if event.origin is Origin.ACCEPTED else event)

    def events_of(self, interval: Interval) -> list[Event]:
        return [event for event in self._states.touching(interval) if self.track_of(event) in (None, interval.track)]

    def track_of(self, event: Event) -> int | None:
        """The animal that is nearest to its box; None if it has no box, and so may be of any."""
        if not (box := event.box):
            return None

        def distance(track: Interval) -> float:
            x, y, width, height = _box_midway(event, track) - box
            return float(np.hypot(x + width / 2, y + height / 2))

        tracks = [track for track in self._tracks.touching(event) if overlap(event, track.start, track.stop) >= INSTANT]
        return min(tracks, key=distance).track if tracks else None


def _box_midway(event: Event, track: Interval) -> np.ndarray:
    middle = sum(frames_of(event, track.video)) // 2
    return track.boxes[min(max(middle - track.first_frame, 0), len(track.boxes) - 1)]
