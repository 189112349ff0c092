"""What a BORIS file holds, and fitting its observations to videos."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import PureWindowsPath
from typing import NamedTuple

from bioviewer.errors import LabelError
from bioviewer.ethogram.events import INSTANT, Events, end_of, in_order, joined
from bioviewer.labels.ethogram import Ethogram
from bioviewer.labels.model import Event
from bioviewer.labels.track import Origin
from bioviewer.video import Video
from bioviewer.wording import counted

SAME_LENGTH = 1.0  # seconds by which two programs may differ on a video's length


class Record(NamedTuple):
    """An event, in seconds from the start of its observation's first video."""

    start: float
    stop: float | None
    """Infinite for a state that was never stopped."""
    subject: str
    behaviour: str
    modifiers: tuple[str, ...]
    comment: str


@dataclass
class Observation:
    name: str
    media: dict[str, float | None] = field(default_factory=dict)
    """The videos that play one after another, with their lengths where the file gives them."""
    seconds: float | None = None
    """The length of them all, from an old export, which names only the videos that have events."""
    records: list[Record] = field(default_factory=list)


@dataclass(frozen=True)
class Study:
    ethogram: Ethogram
    observations: list[Observation]


def modifiers_from(answers: Iterable[str]) -> tuple[str, ...]:
    """One answer for each set of modifiers; BORIS writes "None" for no answer."""
    result = ["" if answer.strip() == "None" else answer.strip() for answer in answers]
    while result and not result[-1]:
        result.pop()
    return tuple(result)


def paired(marks: Iterable[Record]) -> list[Record]:
    """BORIS marks a state twice: a mark with an infinite stop starts it, and the next one like it stops it."""
    records: list[Record] = []
    running: dict[tuple[object, ...], int] = {}
    for mark in sorted(marks, key=lambda mark: mark.start):
        key = (mark.subject, mark.behaviour, mark.modifiers)
        if mark.stop is not None and key in running:
            begun = records[place := running.pop(key)]
            records[place] = begun._replace(stop=mark.start, comment=joined(begun.comment, mark.comment))
        else:
            if mark.stop is not None:
                running[key] = len(records)
            records.append(mark)
    return records


class Matcher:
    """Finds the video that a path from another computer means: the one whose own path ends most like it."""

    def __init__(self, videos: Iterable[Video]) -> None:
        self._by_stem: dict[str, list[Video]] = defaultdict(list)
        for video in videos:
            self._by_stem[video.path.stem.casefold()].append(video)

    def __call__(self, medium: str) -> Video | None:
        path = PureWindowsPath(medium.casefold())  # which splits at either kind of slash

        def likeness(video: Video) -> list[int]:
            pairs = zip(reversed(path.parts), reversed(video.path.parts), strict=False)
            # A relative path that fits two videos was written from the top folder.
            depth = 0 if path.root else len(video.path.parts)
            return [*(theirs == ours.casefold() for theirs, ours in pairs), -depth]

        best = sorted(self._by_stem.get(path.stem, []), key=likeness)[-2:]
        return best[-1] if len({tuple(likeness(video)) for video in best}) == len(best) > 0 else None

    def videos_of(self, observation: Observation) -> list[Video]:
        return [video for medium in observation.media if (video := self(medium))]


def place(observation: Observation, match: Matcher, otherwise: Video | None) -> list[tuple[Video, float]]:
    """Its videos, each with the time at which it begins. If none is at hand, it is of `otherwise`."""
    videos = [match(medium) for medium in observation.media]
    if not any(videos):
        return [(otherwise, 0.0)] if otherwise else []
    lengths = [
        s or (video.duration if video else 0) for s, video in zip(observation.media.values(), videos, strict=True)
    ]
    if observation.seconds and lengths.count(0) == 1:
        lengths[lengths.index(0)] = max(observation.seconds - sum(lengths), 0)
    last = max(index for index, video in enumerate(videos) if video)
    if 0 in lengths[:last] or (observation.seconds or 0) > sum(lengths) + SAME_LENGTH:
        raise LabelError(
            f"“{observation.name}” lasts longer than its videos here, and the file does not say when each begins. "
            "Import the BORIS project instead."
        )
    return [(video, sum(lengths[:index])) for index, video in enumerate(videos) if video]


def events_within(observation: Observation, video: Video, begins: float) -> tuple[list[Event], set[int]]:
    """The events of one of its videos, cut to it, and the numbers of the records that they come from."""
    events, used = [], set()
    for number, record in enumerate(observation.records):
        start = round(record.start - begins, 6)
        stop = None if record.stop is None else min(round(record.stop - begins, 6), video.duration)
        if start < video.duration - INSTANT / 2 and (start > -INSTANT / 2 or (stop or 0) >= INSTANT):
            fields = record._replace(start=max(start, 0), stop=stop and max(stop, 0))._asdict()
            events.append(Event(**fields, origin=Origin.IMPORTED))
            used.add(number)
    return events, used


def with_imported(events: Events, imported: Iterable[Event]) -> Events:
    """Those that are there already are not added again."""
    present: dict[tuple[object, ...], list[Event]] = defaultdict(list)
    for event in events:
        present[event.behaviour, event.subject, round(event.start)].append(event)

    def is_new(new: Event) -> bool:
        near = (old for step in (-1, 0, 1) for old in present[new.behaviour, new.subject, round(new.start) + step])
        return not any(max(abs(old.start - new.start), abs(end_of(old) - end_of(new))) < INSTANT for old in near)

    return in_order((*events, *filter(is_new, imported)))


@dataclass
class Imported:
    """Observations' events, by video."""

    events: dict[Video, list[Event]] = field(default_factory=lambda: defaultdict(list))
    outside: int = 0
    unstopped: int = 0

    def summary(self) -> str:
        count, videos = sum(map(len, self.events.values())), len(self.events)
        words = f"Read {counted(count, 'event')} for {counted(videos, 'video')}."
        if self.outside:
            words += f" Left out, as outside the videos here: {self.outside}."
        if self.unstopped:
            words += f" States never stopped, which now last to the end: {self.unstopped}."
        return words


def fit(observations: Sequence[Observation], videos: Iterable[Video], otherwise: Video | None = None) -> Imported:
    """Share the observations' events among the videos that they name."""
    match, result = Matcher(videos), Imported()
    for observation in observations:
        used: set[int] = set()
        for video, begins in place(observation, match, otherwise):
            events, numbers = events_within(observation, video, begins)
            used |= numbers
            if events:
                result.events[video] += events
        result.outside += len(observation.records) - len(used)
        result.unstopped += sum(observation.records[number].stop == math.inf for number in used)
    return result
