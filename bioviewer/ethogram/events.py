"""Edits of a video's events: each takes events and returns new ones, in order of time."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from bioviewer.labels.ethogram import Ethogram
from bioviewer.labels.model import Event
from bioviewer.video import Video

Events = tuple[Event, ...]
INSTANT = 0.002
"""Times closer than this are the same: BORIS keeps thousandths of a second."""


@dataclass(frozen=True)
class Scored:
    """A video with its events."""

    video: Video
    events: Events


@dataclass(frozen=True)
class Difference:
    """An edit that can be made, or taken back, whatever else has happened to the events meanwhile."""

    removed: Events
    added: Events

    @classmethod
    def between(cls, before: Events, after: Events) -> Self:
        old, new = Counter(before), Counter(after)
        return cls(tuple((old - new).elements()), tuple((new - old).elements()))

    def __bool__(self) -> bool:
        return bool(self.removed or self.added)

    def __neg__(self) -> "Difference":
        return Difference(self.added, self.removed)

    def applied(self, events: Events) -> Events:
        return in_order(((Counter(events) - Counter(self.removed)) | Counter(self.added)).elements())


def short_names(videos: Sequence[Video], others: Sequence[Path] = ()) -> list[str]:
    """Each video's path from the folder that they share, with each other and with `others`."""
    shared = os.path.commonpath([path.parent for path in (*(each.path for each in videos), *others)]) if videos else ""
    return [video.path.relative_to(shared).as_posix() for video in videos]


def in_order(events: Iterable[Event]) -> Events:
    return tuple(sorted(events, key=lambda e: (e.start, e.behaviour, e.subject, e.stop or e.start)))


def changed(event: Event, **changes: Any) -> Event:
    return Event.model_validate(dict(event) | changes)


def joined(*comments: str) -> str:
    return "; ".join(dict.fromkeys(filter(None, comments)))


def end_of(event: Event) -> float:
    return event.start if event.stop is None else event.stop


def overlap(event: Event, start: float, stop: float) -> float:
    """Seconds in common; negative for a gap."""
    return min(end_of(event), stop) - max(event.start, start)


def frames_of(event: Event, video: Video) -> tuple[int, int]:
    """Its first and last frames."""
    first = video.frame_at(event.start + INSTANT / 2)
    return first, max(video.frame_at(end_of(event) - INSTANT), first)


def time_after(frame: int, video: Video) -> float:
    """When the frame leaves the screen."""
    return float(video.times[frame + 1]) if frame + 1 < video.frame_count else video.duration


def outside(event: Event, start: float, stop: float) -> list[Event]:
    """What is left of a state once a span is cut out of it."""
    if overlap(event, start, stop) < INSTANT:
        return [event]
    spans = ((event.start, start), (stop, end_of(event)))
    return [changed(event, start=first, stop=last) for first, last in spans if last - first >= INSTANT]


def without(events: Events, event: Event) -> Events:
    place = _place_of(event, events)
    return events if place is None else events[:place] + events[place + 1 :]


def put(events: Events, new: Event, ethogram: Ethogram, instead_of: Event | None = None) -> tuple[Events, Event]:
    """Add an event. A state joins those like it that it touches, and takes its time from those that it excludes.

    Returns the events, and the new one as it stands among them.
    """
    others = without(events, instead_of) if instead_of else events
    if new.stop is None:
        return (in_order((*others, new)) if _place_of(new, others) is None else others), new
    rivals, kept, start, stop = ethogram.rivals(new.behaviour), [], new.start, new.stop
    for other in others:
        touches = other.stop is not None and other.start < stop + INSTANT and other.stop > start - INSTANT
        if not touches or other.subject != new.subject or _is_in_company(other, events):
            kept.append(other)
        elif other.behaviour == new.behaviour and other.modifiers == new.modifiers:
            comment = joined(other.comment, new.comment)
            new = changed(new, start=min(new.start, other.start), stop=max(end_of(new), end_of(other)), comment=comment)
        else:
            kept += outside(other, start, stop) if other.behaviour in {*rivals, new.behaviour} else [other]
    return in_order((*kept, new)), new


def renamed(events: Events, behaviours: Mapping[str, str], subjects: Mapping[str, str]) -> Events:
    return in_order(
        changed(e, behaviour=behaviours.get(e.behaviour, e.behaviour), subject=subjects.get(e.subject, e.subject))
        for e in events
    )


def _place_of(event: Event, events: Events) -> int | None:
    """Comparing whole events is slow, so their starts go first."""
    return next((place for place, other in enumerate(events) if other.start == event.start and other == event), None)


def _is_in_company(event: Event, events: Events) -> bool:
    """Whether it was discovered together with another animal's, so that an edit may be about either."""
    return bool(event.box) and any(
        other.box not in (None, event.box)
        and other.subject == event.subject
        and overlap(other, event.start, end_of(event)) >= INSTANT
        for other in events
    )
