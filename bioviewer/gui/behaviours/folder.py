"""The events of all the videos in the open survey or folder, read and written off the GUI thread."""

from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal

from bioviewer.errors import BioviewerError
from bioviewer.ethogram.events import Difference, Events, Scored
from bioviewer.gui.behaviours.scoring import Scoring
from bioviewer.gui.models.session import Session
from bioviewer.gui.models.undo import Change
from bioviewer.labels.ethogram import Ethogram
from bioviewer.video import Video
from bioviewer.video.finding import SUFFIXES, find_videos

Differences = Mapping[Video, Difference]


class Folder(QObject):
    changed = Signal()
    left = Signal()
    """Another folder is open, or none."""
    _posted = Signal(object)

    def __init__(self, session: Session, scoring: Scoring) -> None:
        super().__init__(session)
        self._session, self._scoring = session, scoring
        self.root: Path | None = None
        self.scored: dict[Path, Scored] = {}
        """As last read, with every edit since. Each edit shows here at once, and reaches its file soon after."""
        self._edits = 0
        self._writing: list[Future[object]] = []
        # One thread keeps reading and writing in the order in which they were asked for.
        self._thread = ThreadPoolExecutor(1, "events")
        self._posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        session.project.changed.connect(self._note_folder)
        session.labelling.changed.connect(self._note_open_video)

    @property
    def ethogram(self) -> Ethogram:
        return self._scoring.ethogram.covering(event for each in self.scored.values() for event in each.events)

    def events_of(self, video: Video) -> Events:
        return self.scored[video.path].events if video.path in self.scored else ()

    def read(self, then: Callable[[], object]) -> None:
        """Read every label file afresh. `then` is not called if the folder is left meanwhile."""
        from bioviewer.analysis.behaviours.scored import each_scored

        session, root, edits = self._session, self.root, self._edits
        errors: list[BioviewerError] = []
        is_survey = session.project.value.survey
        session.labelling.save()

        def work() -> list[Scored]:
            found = []
            for scored in each_scored(_videos_in(root, is_survey) if root else [], None, errors.append):
                if self.root != root:
                    break
                found.append(scored)
            return found

        def take(found: list[Scored]) -> None:
            if self.root == root and self._edits != edits:
                self.read(then)
            elif self.root == root:
                self.scored = {each.video.path: each for each in found}
                self._note_open_video()
                self._report(errors, "Left out")
                self.changed.emit()
                then()

        self._run(work, take)

    def edit(self, title: str, differences: Differences, ethogram: Ethogram) -> None:
        """One step of the window's own undo."""
        session, stack = self._session, self._session.labelling.undo_stack
        others = {video: each for video, each in differences.items() if each and not self._is_open(video)}
        if not any(differences.values()) and ethogram == session.project.value.ethogram:
            return
        stack.beginMacro(title)
        session.project.edit(title, session.project.value.changed(ethogram=ethogram))
        self._apply(title, {video: each for video, each in differences.items() if video not in others})
        stack.push(Change(title, lambda step: self._apply(title, step), {v: -d for v, d in others.items()}, others))
        stack.endMacro()

    def _apply(self, title: str, differences: Differences) -> None:
        from bioviewer.analysis.behaviours.scored import change_events

        others = {video: each for video, each in differences.items() if each and not self._is_open(video)}
        for video, difference in others.items():
            self.scored[video.path] = Scored(video, difference.applied(self.events_of(video)))
        for video, difference in differences.items():
            if self._is_open(video):
                self._scoring.edit(title, difference.applied(self._scoring.events))

        def write() -> list[BioviewerError]:
            errors = []
            for video, difference in others.items():
                try:
                    change_events(video, difference.applied)
                except BioviewerError as error:
                    errors.append(error)
            return errors

        def check(errors: list[BioviewerError]) -> None:
            if errors:  # show what is really kept
                self.read(lambda: self._report(errors, "Not saved"))

        if others:
            self._edits += 1
            self._writing = [self._run(write, check)]
            self.changed.emit()

    def wait(self) -> None:
        """Until every edit is on the disk."""
        wait(self._writing)

    def close(self) -> None:
        self.root = None
        self._thread.submit(lambda: None).result()

    def _run(self, work: Callable[[], object], then: Callable[..., object]) -> Future[object]:
        future = self._thread.submit(work)
        future.add_done_callback(lambda _: self._posted.emit((future, then)))
        return future

    def _deliver(self, posted: tuple[Future[object], Callable[..., object]]) -> None:
        future, then = posted
        if error := future.exception():
            self._session.problem.emit(f"The folder's events cannot be reached: {error}")
        else:
            then(future.result())

    def _report(self, errors: list[BioviewerError], what: str) -> None:
        if errors:
            self._session.problem.emit(
                f"{what}: {errors[0]}" + f" The same goes for {len(errors) - 1} more." * bool(errors[1:])
            )

    def _is_open(self, video: Video) -> bool:
        return bool(self._scoring.is_possible and self._session.video and self._session.video.path == video.path)

    def _note_folder(self) -> None:
        project = self._session.project
        if (root := project.value.root if project.file else None) != self.root:
            self.root, self.scored = root, {}
            self.left.emit()

    def _note_open_video(self) -> None:
        video, labels = self._session.video, self._session.labelling.labels
        if video and labels and (video.path not in self.scored or self.events_of(video) is not labels.events):
            self.scored[video.path] = Scored(video, labels.events)
            self.changed.emit()


def _videos_in(folder: Path, is_survey: bool) -> list[Path]:
    """Outside a survey, subfolders have projects of their own."""
    if is_survey:
        return find_videos(folder)
    return sorted(path for path in folder.glob("[!.]*") if path.suffix.lower() in SUFFIXES and path.is_file())
