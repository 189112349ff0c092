"""The open video's events, and what is being scored."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from bioviewer.ethogram.events import Events, changed, end_of, in_order, put, time_after, without
from bioviewer.gui.models.frames import Shown
from bioviewer.gui.models.session import Session
from bioviewer.labels.ethogram import Behaviour, Ethogram
from bioviewer.labels.model import Event, Labels

WRITE_DOWN_MS = 2000


@dataclass(eq=False)
class Running:
    """An interval that has been started and not yet stopped. It is in the labels from the first, and grows there."""

    event: Event
    """As it began."""
    stop: float
    least_stop: float
    amend: Callable[[Callable[[Labels], Labels]], None]


def successor(event: Event, events: Events) -> Event | None:
    """The event as it now stands, whatever has become of its stop and its modifiers."""
    own = (event.start, event.behaviour, event.subject, event.box)
    return next((e for e in events if (e.start, e.behaviour, e.subject, e.box) == own), None)


class Scoring(QObject):
    changed = Signal()
    """The events or the ethogram."""
    state_changed = Signal()
    """The selection, the chosen behaviour or subject, the mode, or what is running."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.events: Events = ()
        self.ethogram = Ethogram()
        """The project's, with whatever else the events use."""
        self.selected: Event | None = None
        self.subject = ""
        self.with_keys = False
        self.running: list[Running] = []
        self._behaviour = ""
        self._stored = self.ethogram
        self._shown: Shown | None = None
        self._timer = QTimer(self, interval=WRITE_DOWN_MS)
        self._timer.timeout.connect(self.write_down)
        session.labelling.changed.connect(self._catch_up)
        session.project.changed.connect(self._catch_up)
        session.playback.frame_shown.connect(self._grow)
        session.leaving.connect(self.stop_all)

    @property
    def is_possible(self) -> bool:
        return bool(self._session.video and self._session.labelling.labels)

    @property
    def behaviour(self) -> Behaviour | None:
        """The one that `[` starts."""
        return self.ethogram.behaviour(self._behaviour) or next(iter(self.ethogram.behaviours), None)

    def choose(self, *, behaviour: str | None = None, subject: str | None = None) -> None:
        self._behaviour = self._behaviour if behaviour is None else behaviour
        self.subject = self.subject if subject is None else subject
        self.state_changed.emit()

    def select(self, event: Event | None) -> None:
        self.selected = event
        self.choose(behaviour=event.behaviour if event else None)

    def use_keys(self, on: bool) -> None:
        self.with_keys = on
        if not on:
            self.stop_all()
        self.state_changed.emit()

    def edit(self, title: str, events: Events) -> None:
        if labels := self._session.labelling.labels:
            self._session.labelling.edit(title, labels.model_copy(update={"events": events}))

    def put(self, title: str, event: Event, instead_of: Event | None = None) -> None:
        events, event = put(self.events, event, self.ethogram, instead_of)
        self.edit(title, events)
        self.select(event)

    def change_selected(self, **changes: Any) -> None:
        if self.selected:
            self.put(f"change {self.selected.behaviour}", changed(self.selected, **changes), self.selected)

    def delete_selected(self) -> None:
        if self.selected:
            self.edit(f"delete {self.selected.behaviour}", without(self.events, self.selected))

    def score(self, behaviour: Behaviour) -> Event | None:
        """What the behaviour's key does at the frame on screen. Returns the event, if one begins."""
        video, playback = self._session.video, self._session.playback
        if not video or not self.is_possible:
            return None
        self.selected = None
        self.choose(behaviour=behaviour.name)
        own = {each.event.behaviour: each for each in self.running if each.event.subject == self.subject}
        if behaviour.name in own:
            self._stop(own[behaviour.name])
            return None
        for rival in sorted(self.ethogram.rivals(behaviour.name) & own.keys()):
            self._stop(own[rival])
        stop = None if behaviour.point else time_after(playback.frame, video)
        event = Event(behaviour=behaviour.name, start=playback.time, stop=stop, subject=self.subject)
        if stop is None:
            self.edit(f"score {behaviour.name}", put(self.events, event, self.ethogram)[0])
            return event
        labelling = self._session.labelling
        assert labelling.labels
        # One that begins just where another like it does takes that one's place, and is never the shorter.
        begun = successor(event, self.events)
        events = self.events if begun else in_order((*self.events, event))
        labelling.step(f"score {behaviour.name}", labelling.labels.model_copy(update={"events": events}))
        self.running.append(Running(event, stop, end_of(begun or event), labelling.amender()))
        self._timer.start()
        self.state_changed.emit()
        return event

    def answer(self, event: Event, modifiers: tuple[str, ...]) -> None:
        """Set the modifiers of the event that `score` has just returned, within the same step of undo."""

        def change(labels: Labels) -> Labels:
            found = successor(event, labels.events)
            events = tuple(changed(e, modifiers=modifiers) if e is found else e for e in labels.events)
            return labels.model_copy(update={"events": events})

        self._session.labelling.amender()(change)

    def mark_start(self) -> Event | None:
        """`[` moves the start of the selected interval here or, once past that interval, starts a new one."""
        now, selected, behaviour = self._session.playback.time, self.selected, self.behaviour
        if selected and now < (selected.stop or 0):
            self.change_selected(start=now)
        elif behaviour and not self.is_running(behaviour.name):
            return self.score(behaviour)
        return None

    def mark_stop(self) -> None:
        """`]` makes this the last frame of the latest interval that is running, or else of the selected one."""
        if not (video := self._session.video):
            return
        stop = time_after(self._session.playback.frame, video)
        if self.running:
            self._stop(self.running[-1], stop)
        elif self.selected and self.selected.stop is not None and stop > self.selected.start:
            self.change_selected(stop=stop)
        else:
            self._session.notice.emit("Start an interval with [, or select one that begins before this frame.")

    def is_running(self, behaviour: str) -> bool:
        return any((each.event.behaviour, each.event.subject) == (behaviour, self.subject) for each in self.running)

    def stop_all(self) -> None:
        while self.running:
            self._stop(self.running[-1])

    def write_down(self) -> None:
        """Bring the labels up to date with the running intervals, for autosave to keep."""
        for running in list(self.running):
            running.amend(partial(self._extended, running, False))

    def _stop(self, running: Running, stop: float = 0) -> None:
        if running in self.running:  # stopping another may have swallowed it
            self.running.remove(running)
        running.stop = stop if stop > running.event.start else running.stop
        running.amend(partial(self._extended, running, True))
        if not self.running:
            self._timer.stop()
        self.state_changed.emit()

    def _extended(self, running: Running, is_final: bool, labels: Labels) -> Labels:
        """Only a finished interval takes time from others: one that overshoots can still be stepped back."""
        stop = max(running.stop, running.least_stop)
        if not (old := successor(running.event, labels.events)) or (old.stop == stop and not is_final):
            return labels
        new = changed(old, stop=stop)
        events = put(labels.events, new, self.ethogram, old)[0] if is_final else (*without(labels.events, old), new)
        return labels.model_copy(update={"events": in_order(events)})

    def _grow(self) -> None:
        video, playback = self._session.video, self._session.playback
        before, shown = self._shown, playback.shown
        self._shown = shown
        if not video or not shown or not self.running:
            return
        is_at_end = playback.frame == video.frame_count - 1
        has_looped = before and before.request is shown.request and shown.frame < before.frame
        for running in self.running:
            if is_at_end or has_looped:
                running.stop = video.duration
            elif playback.time > running.event.start:
                running.stop = playback.time
        if has_looped or (is_at_end and playback.request.playing):
            self.stop_all()

    def _catch_up(self) -> None:
        labels, stored = self._session.labelling.labels, self._session.project.value.ethogram
        events = labels.events if labels else ()
        if events is self.events and stored is self._stored:
            return
        self.events, self._stored, self.ethogram = events, stored, stored.covering(events)
        self.running = [each for each in self.running if successor(each.event, events)]
        self.selected = self.selected if self.selected and self.selected in events else None
        if self.subject not in {subject.name for subject in self.ethogram.subjects}:
            self.subject = ""
        self.changed.emit()
        self.state_changed.emit()
