"""Discovering the folder's behaviours, and what is known of each interval."""

from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from threading import Event as Flag
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from bioviewer.behaviour.choices import Descriptor
from bioviewer.ethogram.events import frames_of
from bioviewer.gui.background import Background, Post
from bioviewer.gui.behaviours.folder import Folder
from bioviewer.gui.models.session import Session
from bioviewer.labels.model import Event
from bioviewer.video import Video

if TYPE_CHECKING:
    from bioviewer.behaviour.discovery import Behaviours, Interval

POINT_SECONDS = 0.5  # each way from a point event, which has no frames of its own to be compared by


class Discovery(QObject):
    changed = Signal()
    progress_changed = Signal()

    def __init__(self, session: Session, folder: Folder) -> None:
        super().__init__(session)
        self._session, self._folder = session, folder
        self.found: Behaviours | None = None
        self.tracks: dict[Path, list[Interval]] = {}
        self.covered: set[Path] = set()
        self.progress: float | None = None
        self._work = Background(self)
        self._turn = object()
        folder.left.connect(self._forget)

    def start(self, descriptor: Descriptor, then: Callable[[], object] = lambda: None) -> None:
        """What was found before stays until this has finished."""
        self._work.cancel()
        self._turn = turn = object()
        errors: list[Exception] = []
        videos: list[Video] = []

        def begin() -> None:
            videos.extend(each.video for _, each in sorted(self._folder.scored.items()))
            if self._turn is turn:
                self._work.start(work, finish, self._fail)

        def work(post: Post, cancel: Flag) -> "Behaviours":
            from bioviewer.analysis.behaviours.running import discover_behaviours

            found = discover_behaviours(
                videos,
                descriptor=descriptor,
                on_progress=lambda share: post(self._set_progress, share),
                on_unreadable=errors.append,
                cancel=cancel,
            )
            import sklearn.metrics  # noqa: F401 - slow to load, and needed on the GUI thread once there is scoring

            _ = found.tracks, found.suggested_clusters  # worked out on first use
            return found

        def finish(found: "Behaviours") -> None:
            self.found, self.tracks = found, defaultdict(list)
            for track in found.tracks:
                self.tracks[track.video.path].append(track)
            self.covered, self.progress = {video.path for video in videos}, None
            self.changed.emit()
            self.progress_changed.emit()
            if errors:
                self._session.problem.emit(f"Videos left out: {len(errors)}. {errors[0]}")
            then()

        self._set_progress(0)
        self._folder.read(begin)

    def cancel(self) -> None:
        self._turn = object()
        self._work.cancel()
        self._set_progress(None)

    def close(self) -> None:
        self.cancel()
        self._work.wait()

    def interval_of(self, event: Event) -> "Interval | None":
        """An event of the open video, as the animal's motion in it; None if nothing was found moving there."""
        video = self._session.video
        if not self.found or not video or not (tracks := self.tracks.get(video.path)):
            return None
        from bioviewer.ethogram.naming import Namer

        first, last = frames_of(event, video)
        if event.stop is None:
            first, last = video.frame_at(event.start - POINT_SECONDS), video.frame_at(event.start + POINT_SECONDS)
        return self.found.span(tracks[0].video, first, last, Namer((), tracks).track_of(event))

    def _set_progress(self, share: float | None) -> None:
        self.progress = share
        self.progress_changed.emit()

    def _fail(self, error: Exception) -> None:
        self._set_progress(None)
        self._session.problem.emit(str(error))

    def _forget(self) -> None:
        self.cancel()
        self.found, self.tracks = None, {}
        self.changed.emit()
