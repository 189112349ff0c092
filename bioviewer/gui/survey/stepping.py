"""Going from video to video, and deciding about each on the way."""

from functools import partial
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from bioviewer.analysis.result import Analysis
from bioviewer.analysis.running import analyse
from bioviewer.gui.background import Background, Post
from bioviewer.gui.models.undo import Change
from bioviewer.labels.project import Decision, Review
from bioviewer.labels.project.model import updated
from bioviewer.survey.ranking import State, settings_in
from bioviewer.survey.reviewing import Order, Shelf, decided, queue
from bioviewer.video.finding import SUFFIXES
from bioviewer.wording import counted

if TYPE_CHECKING:
    from bioviewer.gui.models.session import Session
    from bioviewer.gui.survey.surveying import Surveying

LEAD_SECONDS = 1.0  # shown before the best moment
AHEAD = 4  # videos that the background analysis takes first


class Step(NamedTuple):
    """One decision, so that it can be taken back."""

    path: Path
    fingerprint: str
    before: Review | None
    after: Review | None


class Stepping(QObject):
    changed = Signal()

    def __init__(self, session: "Session", survey: "Surveying") -> None:
        super().__init__(survey)
        self.line: list[Path] = []
        """The videos to go through."""
        self.order = Order.BEST
        self.is_queue = False
        """Whether the line is the review queue, which takes in videos as they are analysed."""
        self._session, self._survey = session, survey
        self._wanted: Path | None = None
        self._place = 0
        self._steps: list[Step] = []
        self._is_undoable = False
        self._ahead: Path | None = None
        self._ready: Analysis | None = None
        self._loading = Background(self)
        session.video_changed.connect(self._arrive)
        session.detections.progress_changed.connect(self._select_best)
        survey.opened.connect(self._reset)
        survey.ranked.connect(self._refill)

    @property
    def position(self) -> int | None:
        """Of the video that is on screen, or on its way there."""
        current, video = self._survey.current, self._session.video
        here = self._wanted or (self._survey.paths[current] if current is not None else video.path if video else None)
        if self._place >= len(self.line) or self.line[self._place] != here:  # a long line is slow to search
            if here not in self.line:
                return None
            self._place = self.line.index(here)
        return self._place

    @property
    def may_decide(self) -> bool:
        """Not while another video is opening: the key would be meant for that one."""
        return self._survey.current is not None and not (self._wanted and self._session.busy)

    def review(self, order: Order | None = None) -> None:
        self.order = order or self.order
        if line := self._queue():
            self.line, self.is_queue = line, True
            self._show(line[0])

    def choose_order(self, order: Order) -> None:
        self.order = order
        self._refill()

    def browse(self, indices: list[int], index: int) -> None:
        """A video that failed is not opened: it might crash the decoder, and the window with it."""
        result = self._survey.ranking.results[index] if self._survey.ranking else None
        if result and result.state == State.FAILED:
            return self._session.offer.emit(result.reason, {"Try again": partial(self._survey.running.retry, [index])})
        self.line, self.is_queue = [self._survey.paths[each] for each in indices], False
        self._show(self._survey.paths[index])

    def step(self, by: int) -> bool:
        if not self._survey.listing and (video := self._session.video):
            siblings = (path for path in video.path.parent.iterdir() if path.name[0] != ".")
            is_alike = Path.is_dir if video.path.is_dir() else lambda path: path.suffix.lower() in SUFFIXES
            self.line = sorted({video.path, *filter(is_alike, siblings)})
        if path := self._neighbour(by):
            self._show(path)
        else:
            self._session.notice.emit(f"This is the {'last' if by > 0 else 'first'} video.")
        return bool(path)

    def decide(self, decision: Decision) -> None:
        """About the video on screen; then on to the next, or back to the table after the last."""
        survey, project, video = self._survey, self._session.project, self._session.video
        assert survey.listing and survey.current is not None and video
        before, key = project.value.reviews, video.fingerprint
        project.update(decided(project.value, [(survey.listing.names[survey.current], key)], decision))
        self._steps.append(Step(survey.paths[survey.current], key, before.get(key), project.value.reviews[key]))
        self._is_undoable = True
        if self.step(1):
            self._session.notice.emit(f"{decision.title()}: {video.path.name}. Ctrl+Z takes it back.")
        else:
            self._session.set_video(None)
            left, confirmed = (int(survey.shelves[shelf].sum()) for shelf in (Shelf.TO_REVIEW, Shelf.CONFIRMED))
            rest = f"{left:,} still to review" if left else "none left to review"
            self._session.notice.emit(f"That was the last: {counted(confirmed, 'video')} confirmed, {rest}.")

    def close(self) -> None:
        self._loading.cancel()
        self._loading.wait()

    def _reset(self) -> None:
        self.line, self.is_queue, self._steps, self._ahead, self._ready = self._survey.paths, False, [], None, None
        self._loading.cancel()

    def _queue(self) -> list[Path]:
        if not (ranking := self._survey.ranking):
            return []
        among, paths = self._survey.shelves[Shelf.TO_REVIEW] & self._survey.in_camera(), ranking.listing.paths
        return [paths[index] for index in queue(ranking, among, self.order)]

    def _refill(self) -> None:
        if self.is_queue and (position := self.position) is not None:
            # Those already decided keep their places, so that going back and forth finds them again.
            done = {step.path for step in self._steps}
            kept = max([position, *(place for place, path in enumerate(self.line) if path in done)]) + 1
            seen = set(self.line[:kept])
            self.line = self.line[:kept] + [path for path in self._queue() if path not in seen]
            self._load_ahead()
        self.changed.emit()

    def _neighbour(self, by: int) -> Path | None:
        position = self.position
        following = () if position is None else self.line[position::by][1:]
        return next((path for path in following if self._state_of(path) != State.FAILED), None)

    def _state_of(self, path: Path) -> str:
        ranking = self._survey.ranking
        return str(ranking.states[ranking.listing.index_of(path)]) if ranking else ""

    def _show(self, path: Path) -> None:
        self._wanted, video = path, self._session.video
        if self._ready and path == self._ahead and not (self._session.busy or self._session.following.is_busy):
            self._session.detections.expect(self._ready)
            self._session.set_video(self._ready.video)
        else:
            self._session.open(path, video.fps if video and video.path.is_dir() else None)
        self.changed.emit()

    def _arrive(self) -> None:
        survey, self._wanted = self._survey, None
        if survey.ranking and survey.current is not None:
            if self.position is None:
                self.line, self.is_queue = survey.paths, False
            self._go_to_highlight()
        if self.is_queue and survey.current is None:
            self.is_queue = False
            self._session.playback.change(loop=False)
        self._load_ahead()
        # Each video starts a new undo stack, once the session has handed it to every model.
        QTimer.singleShot(0, self, self._offer_undo)
        self.changed.emit()

    def _go_to_highlight(self) -> None:
        survey, video = self._survey, self._session.video
        playback = self._session.playback
        assert survey.ranking and survey.current is not None and video
        if (best := survey.ranking.highlight(survey.current)) is not None:
            playback.seek(video.frame_at(best["start"] - LEAD_SECONDS) if self.is_queue else best["frame"])
        if self.is_queue:
            playback.change(loop=True, playing=True)
            self._select_best()

    def _select_best(self) -> None:
        detections = self._session.detections
        if self.is_queue and detections.progress is None and len(detections.best_scores) and not detections.selected:
            detections.select(1 + int(detections.best_scores.argmax()))

    def _load_ahead(self) -> None:
        def work(_: Post, cancel: Event) -> Analysis:
            return analyse(path, settings, cancel=cancel, ignored=np.empty((0, 4)))

        def keep(analysis: Analysis) -> None:
            self._ready = analysis

        listing, position = self._survey.listing, self.position
        if not listing or position is None or self._wanted:
            return
        following = [listing.index_of(each) for each in self.line[position + 1 : position + 1 + AHEAD]]
        self._survey.running.first = [index for index in following if index is not None]
        # One that no worker has read yet might fail in the worst way.
        if (ahead := self._neighbour(1)) and ahead != self._ahead and self._state_of(ahead) != State.WAITING:
            path = self._ahead = ahead
            settings = settings_in(self._session.project.value, listing.folders[listing.index_of(path) or 0])
            self._ready = None
            self._loading.start(work, keep, lambda _: None)

    def _offer_undo(self) -> None:
        if self._is_undoable and self._steps:
            step = self._steps[-1]
            title = f"the decision on {step.path.name}"
            self._session.labelling.undo_stack.push(Change(title, partial(self._restore, step), False, True))
        self._is_undoable = False

    def _restore(self, step: Step, is_decided: bool) -> None:
        if is_decided != (step in self._steps):
            project, review = self._session.project, step.after if is_decided else step.before
            project.update(project.value.changed(reviews=updated(project.value.reviews, {step.fingerprint: review})))
            self._steps.append(step) if is_decided else self._steps.remove(step)
            if not is_decided:
                self._is_undoable = True
                QTimer.singleShot(0, self, partial(self._show, step.path))  # that clears the stack that is undoing
