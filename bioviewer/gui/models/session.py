"""All the window's models, and the video that they share."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QSettings, Qt, Signal

from bioviewer.analysis.opening import open_video
from bioviewer.files import data_folder
from bioviewer.gui.background import Background
from bioviewer.gui.models.detections import Detections
from bioviewer.gui.models.display import Display, Switch
from bioviewer.gui.models.evaluating import Evaluating
from bioviewer.gui.models.following import Following
from bioviewer.gui.models.ignoring import Ignoring
from bioviewer.gui.models.labelling import Labelling, ReadAhead, read_ahead
from bioviewer.gui.models.masking import Masking
from bioviewer.gui.models.playback import Playback
from bioviewer.gui.models.project import OpenProject
from bioviewer.gui.models.reviewing import Reviewing
from bioviewer.gui.survey.surveying import Surveying
from bioviewer.labels.track import Track
from bioviewer.scenes.demo import demo_path, demo_video
from bioviewer.video import Video
from bioviewer.video.opening import RateNeeded

MOST_RECENT = 8


class Session(QObject):
    video_changed = Signal()
    leaving = Signal()
    """The labels are about to be saved and closed."""
    busy_changed = Signal()
    rate_needed = Signal(object)
    problem = Signal(str)
    offer = Signal(str, object)
    """A problem, and the ways forward as {button's title: function}."""
    notice = Signal(str)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.video: Video | None = None
        self.busy = ""
        """What is being waited for, if anything."""
        self.preferences = QSettings(str(data_folder() / "window.ini"), QSettings.Format.IniFormat, self)
        self.playback = Playback(self)
        self.detections = Detections(self)
        self.labelling = Labelling(self)
        self.following = Following(self.labelling, self.preferences, self)
        self.reviewing = Reviewing(self.detections, self.labelling, self)
        self.masking = Masking(self.labelling, self)
        self.project = OpenProject(self.labelling.undo_stack, self)
        self.project.offer.connect(self.offer)
        self.ignoring = Ignoring(self.project, self)
        self.ignoring.changed.connect(self._ignore)
        self.display = Display(self)
        self.evaluating = Evaluating(self.detections, self)
        self.survey = Surveying(self)
        self._opening = Background(self)
        self._waiting: Callable[[], object] | None = None
        self.following.changed.connect(self._go_on, Qt.ConnectionType.QueuedConnection)
        self.detections.analysis_changed.connect(lambda: self.playback.change(analysis=self.detections.analysis))
        for signal in (self.playback.failed, self.detections.failed, self.following.failed, self.project.problem):
            signal.connect(self.problem)

    @property
    def recent(self) -> list[Path]:
        paths = self.preferences.value("recent", [], list)
        assert isinstance(paths, list)
        return [Path(path) for path in paths]

    def remember(self, opened: Path) -> None:
        recent = [opened, *(path for path in self.recent if path != opened)]
        self.preferences.setValue("recent", [str(path) for path in recent[:MOST_RECENT]])

    def open(self, path: Path, fps: float | None = None) -> None:
        def failed(error: Exception) -> None:
            self._set_busy("")
            self.rate_needed.emit(path) if isinstance(error, RateNeeded) else self.problem.emit(str(error))

        def work(*_: object) -> tuple[Video, ReadAhead | None]:
            return (video := open_video(path, fps=fps)), read_ahead(video)

        self._waiting = None
        if fps is None and path.is_dir():
            self._opening.cancel()
            return self.survey.open(path)
        self._set_busy(f"Opening {path.name}…")
        self._opening.start(work, lambda opened: self.set_video(*opened), failed)

    def open_demo(self) -> None:
        self._set_busy("Rendering the demo…")
        self._opening.start(lambda *_: demo_video(), self.open, self._fail)

    def after_following(self, leave: Callable[[], object]) -> None:
        """Call `leave` once no boxes are on their way: stopping would leave old ones beside a correction.

        The window works meanwhile, and only the last way of leaving that it is asked for is taken.
        """
        if self.following.is_busy:
            self._opening.cancel()
            self._waiting = leave
            self._set_busy("Waiting for the followed boxes…")
        else:
            leave()

    def set_video(self, video: Video | None, ahead: ReadAhead | None = None) -> None:
        if self.following.is_busy:
            return self.after_following(partial(self.set_video, video, ahead))
        self._waiting = None
        self._set_busy("")
        if not self.save(project=not self.survey.holds(video)):
            return
        # Empty the models first: a repaint midway must not find one video's labels on another.
        for model in (self.labelling, self.ignoring, self.detections):
            model.set_video(None)
        self.following.set_video(video)
        self.masking.take(None)
        self.survey.prepare(video)
        self.evaluating.set_video(video)
        self.video = video
        if video and not self.survey.folder:
            self.remember(video.path)
        self.display.set(Switch.DRAWING, False)
        # The demo comes labelled, and its labels would cover what the engine finds.
        self.display.set(Switch.LABELS, not video or video.path != demo_path().resolve())
        self.playback.set_video(video)
        self.detections.set_video(video)
        self.video_changed.emit()
        self.labelling.set_video(video, ahead)
        self.ignoring.set_video(video)
        self._ignore()

    def visit(self, video: Video, frame: int, track: int | None) -> None:
        if not self.video or video.path != self.video.path:
            if self.following.is_busy:
                return self.after_following(partial(self.visit, video, frame, track))
            self.set_video(video)
        self.playback.play(False)
        self.playback.seek(frame)
        self.detections.select(track)

    def save(self, *, project: bool = True) -> bool:
        """Returns whether all the user's work is safe on disk."""
        self.leaving.emit()
        return self.labelling.save() & (not project or self.project.save())

    def show_track(self, track: Track) -> None:
        self.labelling.select(track.id)
        self.display.set(Switch.LABELS, True)
        if track.at(self.playback.frame).outside:
            self.playback.seek(track.first_frame)

    def run(self, doing: str, work: Callable[[], object], done: str | Callable[[Any], None]) -> None:
        """Do something slow, such as an export, that is never cancelled. `done` is a notice, or takes the result."""

        def finished(result: object) -> None:
            self._set_busy("")
            self.notice.emit(done) if isinstance(done, str) else done(result)

        self._set_busy(doing)
        Background(self).start(lambda *_: work(), finished, self._fail)

    def close(self) -> None:
        self._waiting = None
        backgrounds = (self.parent() or self).findChildren(Background)
        for background in backgrounds:  # all first, so that they end side by side
            background.cancel()
        self.following.set_video(None)
        self.playback.set_video(None)
        self.detections.close()
        self.evaluating.close()
        self.survey.close()
        for background in backgrounds:  # None may paint or signal once Qt's objects are gone.
            background.wait()

    def _go_on(self) -> None:
        if (leave := self._waiting) and not self.following.is_busy:
            self._waiting = None
            self._set_busy("")
            leave()

    def _ignore(self) -> None:
        if self.video:
            self.detections.ignore(self.ignoring.boxes)

    def _fail(self, error: Exception) -> None:
        self._set_busy("")
        self.problem.emit(str(error))

    def _set_busy(self, doing: str) -> None:
        self.busy = doing
        self.busy_changed.emit()
