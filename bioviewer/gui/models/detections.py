"""The analysis of the open video, its settings and its scores."""

from dataclasses import replace
from functools import lru_cache
from threading import Event
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal

from bioviewer.analysis.result import Analysis
from bioviewer.analysis.running import analyse
from bioviewer.analysis.trails import Trace
from bioviewer.boxes import iou
from bioviewer.detection.scores import Scores
from bioviewer.gui.background import Background, Post
from bioviewer.settings import MethodSettings, ReportSettings, Settings, Stage
from bioviewer.video import Video
from bioviewer.vocabulary import Category

SLOW_STAGES = (Stage.TRACKING, Stage.PIECES, Stage.MEASURES)
SAME_OBJECT = 0.3  # the least overlap of its boxes in two analyses


@lru_cache(8)  # every refresh of the menus asks
def _differ(first: MethodSettings, second: MethodSettings, stages: tuple[Stage, ...]) -> bool:
    return first.of_stages(*stages) != second.of_stages(*stages)


class Findings:
    """What overlays and plots read."""

    settings: MethodSettings
    analysis: Analysis | None = None
    scores: Scores | None = None
    best_scores: np.ndarray = np.empty(0)
    """The highest score of each track, at its number less one."""
    selected: int | None = None
    trace: Trace | None = None
    trace_slot: int = -1

    def copy(self) -> "Findings":
        copy = Findings()
        vars(copy).update({name: getattr(self, name) for name in Findings.__annotations__})
        return copy

    def rows_at(self, frame: int) -> np.ndarray:
        return self.analysis.candidates.rows_at(frame) if self.analysis else np.empty(0, int)

    def selected_row(self, frame: int) -> int | None:
        rows = self.rows_at(frame)
        own = rows[self.analysis.candidates.track[rows] == self.selected] if self.analysis else rows
        return int(own[0]) if len(own) else None


class Detections(QObject, Findings):
    analysis_changed = Signal()
    scores_changed = Signal()
    """Follows every change of the analysis or the settings."""
    progress_changed = Signal()
    selection_changed = Signal()
    trace_changed = Signal()
    reanalysed = Signal()
    """An analysis with changed settings has begun."""
    failed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.settings = Settings()
        self.settings_of: dict[str, MethodSettings] = {"default": self.settings, "report": ReportSettings()}
        """The latest settings of each method."""
        self.progress: float | None = None
        """The share done while analysing, else None."""
        self._video: Video | None = None
        self._ignored = np.empty((0, 4))
        self._ready: Analysis | None = None
        self._anchor: tuple[int, np.ndarray] | None = None
        """A frame and box of the selected object, by which it is found again when tracks are renumbered."""
        self._analysed_with: MethodSettings = self.settings
        self._background = Background(self)

    @property
    def is_stale(self) -> bool:
        """Whether a setting has changed that needs the video to be analysed again."""
        return self._differs_in(*SLOW_STAGES)

    def _differs_in(self, *stages: Stage) -> bool:
        return _differ(self.settings, self._analysed_with, stages)

    def expect(self, analysis: Analysis) -> None:
        """An analysis made ahead, to be shown at once if its video is the next."""
        self._ready = analysis

    def set_video(self, video: Video | None) -> None:
        self.stop()
        self._video = video
        self.select(None)
        self._take(None)
        self.analyse()

    def analyse(self) -> None:
        video, settings = self._video, self.settings
        if self._differs_in(Stage.TRACKING, Stage.PIECES):
            self.select(None)  # tracks will be numbered afresh
        was_stale, self._analysed_with = self.is_stale, settings
        if was_stale:
            self.reanalysed.emit()
        if video is None:
            return self._rescore()
        ready, self._ready = self._ready, None
        if ready and ready.video is video and ready.settings == settings:
            return self._finish(ready)

        def work(post: Post, cancel: Event) -> Analysis:
            return analyse(
                video,
                settings,
                on_progress=lambda share: post(self._set_progress, share),
                on_partial=lambda partial: post(self._take, partial),
                cancel=cancel,
                ignored=np.empty((0, 4)),  # `_take` applies them, as they may change meanwhile
            )

        self._set_progress(0)
        self._background.start(work, self._finish, self._fail)
        self._rescore()

    def stop(self) -> None:
        self._background.cancel()
        self._set_progress(None)

    def close(self) -> None:
        self.stop()
        self._background.wait()

    def use(self, settings: MethodSettings) -> None:
        """Take a whole set of settings, of any method, and analyse again if they need it."""
        if settings.method != self.settings.method:
            self.stop()
            self._take(None)
        self.settings = self.settings_of[settings.method] = settings
        self.analyse() if self.is_stale else self._rescore()

    def use_method(self, method: str) -> None:
        self.use(self.settings_of[method])

    def change(self, **values: Any) -> None:
        self.settings = self.settings_of[self.settings.method] = self.settings.changed(**values)
        self._rescore()

    def ignore(self, regions: np.ndarray) -> None:
        if not np.array_equal(regions, self._ignored):
            self._ignored = regions
            if self.analysis:
                self._take(self.analysis)

    def select(self, track: int | None) -> None:
        self._anchor = None
        if self.analysis and track and track <= len(self.best_scores):
            found, rows = self.analysis.candidates, self.analysis.candidates.rows_of(track)
            middle = (rows.start + rows.stop) // 2
            self._anchor = int(found.frame[middle]), found.box[middle]
        if track != self.selected:
            self.selected = track
            self.inspect(None)
            self.selection_changed.emit()

    def inspect(self, trace: Trace | None, slot: int = -1) -> None:
        self.trace, self.trace_slot = trace, slot
        self.trace_changed.emit()

    @property
    def suggestion(self) -> Category | None:
        """For the selected object."""
        if self.analysis and self.selected and self.selected <= len(self.best_scores):
            return self.analysis.suggested_category(self.selected, self.scores)
        return None

    def onsets(self) -> np.ndarray:
        """The rows where a detection begins, in order of frame."""
        if not self.analysis or not self.scores:
            return np.empty(0, int)
        found, detected = self.analysis.candidates, self.scores.detected
        continues = np.append(False, detected[:-1] & (np.diff(found.track) == 0))[: len(found)]
        rows = np.flatnonzero(detected & ~continues)
        return rows[np.argsort(found.frame[rows], kind="stable")]

    def _finish(self, analysis: Analysis) -> None:
        self._take(analysis)
        self._set_progress(None)

    def _fail(self, error: Exception) -> None:
        self._set_progress(None)
        self.failed.emit(str(error))

    def _take(self, analysis: Analysis | None) -> None:
        self.analysis = analysis and replace(analysis, candidates=analysis.candidates.ignoring(self._ignored))
        self._score()
        selected = self.selected
        if self.analysis and self._anchor:
            frame, box = self._anchor
            found, rows = self.analysis.candidates, self.rows_at(frame)
            overlaps = iou(found.box[rows], box)
            self.selected = int(found.track[rows[overlaps.argmax()]]) if (overlaps >= SAME_OBJECT).any() else None
        self.analysis_changed.emit()
        self.scores_changed.emit()
        if self.selected != selected:
            self.inspect(None)
            self.selection_changed.emit()

    def _rescore(self) -> None:
        self._score()
        self.scores_changed.emit()

    def _score(self) -> None:
        self.scores, self.best_scores = None, np.empty(0)
        if self.analysis:
            self.scores = self.analysis.scores(self.settings)
            self.best_scores = np.maximum.reduceat(self.scores.score, self.analysis.candidates.track_starts)

    def _set_progress(self, share: float | None) -> None:
        self.progress = share
        self.progress_changed.emit()
