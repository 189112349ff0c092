"""Analyse the survey's waiting videos in the background."""

import time
from collections import deque
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from bioviewer.analysis.many import analyse_many
from bioviewer.analysis.parallel.processes import ProcessPool
from bioviewer.gui.background import Background, Post
from bioviewer.labels.project import Result
from bioviewer.settings import MethodSettings
from bioviewer.survey.briefs import analysis_key, brief_of, failure_of
from bioviewer.survey.listing import Listing, redated
from bioviewer.survey.ranking import settings_in
from bioviewer.survey.reviewing import Shelf
from bioviewer.video import Video

if TYPE_CHECKING:
    from bioviewer.gui.models.session import Session
    from bioviewer.gui.survey.surveying import Surveying

REPORT_SECONDS = 0.5
PACE_SECONDS = 120  # the time remaining follows the pace of this long


class Running(QObject):
    """The video on screen has the window's own analysis, to which these workers give way."""

    changed = Signal()

    def __init__(self, session: "Session", survey: "Surveying") -> None:
        super().__init__(survey)
        self.paused = False
        self.active = False
        self.shares: dict[int, float] = {}
        """How far along each video is that is being analysed."""
        self.first: list[int] = []
        """Videos to take before the others."""
        self._survey, self._project, self._detections = survey, session.project, session.detections
        self._problem, self._labelling = session.problem, session.labelling
        self._waiting: list[int] = []
        self._keys: set[str] = set()
        self._pace: deque[tuple[float, float]] = deque()
        self._analysing, self._checking, self._briefing = (Background(self) for _ in range(3))
        survey.opened.connect(self._begin)
        survey.ranked.connect(self._look)
        self._soon = QTimer(self, singleShot=True)  # by then every model has the video
        self._soon.timeout.connect(self._record_on_screen)
        for signal in (self._detections.progress_changed, session.reviewing.changed):
            signal.connect(self._soon.start)
        session.video_changed.connect(self._look)

    @property
    def seconds_left(self) -> float | None:
        """From the bytes still to go, and how quickly they have gone lately."""
        if len(self._pace) < 2:
            return None
        (began, before), (now, left) = self._pace[0], self._pace[-1]
        return left * (now - began) / (before - left) if left < before and now - began > 3 else None

    def pause(self, paused: bool) -> None:
        self.paused = paused
        self._stop()
        self._look()

    def retry(self, indices: list[int]) -> None:
        if listing := self._survey.listing:
            self._survey.record({listing.names[index]: None for index in indices})

    def close(self) -> None:
        self.paused = True
        self._soon.stop()
        for background in (self._analysing, self._checking, self._briefing):
            background.cancel()
            background.wait()

    def _begin(self) -> None:
        def check(post: Post, cancel: Event) -> None:
            found: dict[str, Result | None] = {}
            for name, result in redated(listing, project):
                if cancel.is_set():
                    return
                found[name] = result
            post(self._survey.record, found)

        self.paused, self.first = False, []
        self._stop()
        self._checking.cancel()
        self._briefing.cancel()
        if self._survey.listing:
            listing, project = self._survey.listing, self._project.value
            self._checking.start(check, lambda _: None, self._fail)

    def _stop(self) -> None:
        self._analysing.cancel()
        self.active, self.shares = False, {}
        self._pace.clear()
        self.changed.emit()

    def _look(self) -> None:
        survey = self._survey
        if not survey.ranking:
            return
        self._waiting = np.flatnonzero(survey.shelves[Shelf.WAITING]).tolist()
        project = survey.ranking.project
        keys = {analysis_key(settings_in(project, folder)) for folder in ("", *project.thresholds)}
        if keys != self._keys and self.active:
            self._stop()
        self._keys = keys
        if not (self.active or self.paused) and survey.is_ranked and set(self._waiting) - {self._on_screen()}:
            listing, self.active = survey.ranking.listing, True
            self._analysing.start(lambda post, cancel: self._work(listing, post, cancel), self._done, self._fail)
        self.changed.emit()

    def _on_screen(self) -> int | None:
        """The video that the window's own analysis is busy with, or has just finished."""
        analysis = self._detections.analysis
        is_covered = self._detections.progress is not None or (analysis and analysis.finished)
        return self._survey.current if is_covered else None

    def _work(self, listing: Listing, post: Post, cancel: Event) -> None:
        shares: dict[int, float] = {}
        taken: dict[Path, int] = {}
        reported = 0.0

        def paths() -> Iterator[Path]:
            done: set[int | None] = set()
            while left := set(self._waiting) - done - {self._on_screen()}:
                index = next((each for each in self.first if each in left), None)
                done.add(index := min(each for each in left if each is not None) if index is None else index)
                taken[listing.paths[index]] = taken[listing.paths[index].resolve()] = index
                yield listing.paths[index]

        def settings_of(video: Video | Path) -> MethodSettings:
            index = taken[video if isinstance(video, Path) else video.path]
            return settings_in(self._project.value, listing.folders[index])

        def advance(path: Path, share: float) -> None:
            nonlocal reported
            shares[taken[path]] = share
            if time.monotonic() > reported + REPORT_SECONDS:
                reported = time.monotonic()
                post(self._advance, dict(shares))

        with ProcessPool(nice=True) as pool:
            for outcome in analyse_many(paths(), settings_of, pool=pool, on_progress=advance, cancel=cancel):
                name, settings = listing.names[taken[outcome.path]], settings_of(outcome.path)
                shares.pop(taken[outcome.path], None)
                if not (analysis := outcome.analysis):
                    post(self._survey.record, {name: failure_of(outcome.path, outcome.failure, settings)})
                elif analysis_key(analysis.settings) == analysis_key(settings):
                    post(self._survey.record, {name: brief_of(analysis, self._project.value, name, settings)})

    def _advance(self, shares: dict[int, float]) -> None:
        self.shares = shares
        if listing := self._survey.listing:
            left = sum(listing.facts[index][0] * (1 - shares.get(index, 0)) for index in self._waiting)
            self._pace.append((now := time.monotonic(), min(left, self._pace[-1][1]) if self._pace else left))
            while now - self._pace[0][0] > PACE_SECONDS:
                self._pace.popleft()
        self.changed.emit()

    def _done(self, _: None) -> None:
        self._stop()
        self._look()

    def _fail(self, error: Exception) -> None:
        self.pause(True)
        self._problem.emit(str(error))

    def _record_on_screen(self) -> None:
        survey, analysis, settings = self._survey, self._detections.analysis, self._detections.settings
        if self._detections.progress is not None or not survey.listing or survey.current is None:
            return
        if analysis and analysis.finished and not self._detections.is_stale:
            name, labels = survey.listing.names[survey.current], self._labelling.labels
            brief = partial(brief_of, analysis, self._project.value, name, settings, labels)
            self._briefing.start(lambda *_: {name: brief()}, survey.record, self._fail)
        else:
            self._look()
