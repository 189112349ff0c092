"""The open survey: its videos, kept ranked as the project changes."""

import time
from functools import partial
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from bioviewer.gui.background import Background, Post
from bioviewer.gui.survey.exporting import Exporting
from bioviewer.gui.survey.motions import LabelledMotions
from bioviewer.gui.survey.running import Running
from bioviewer.gui.survey.stepping import Stepping
from bioviewer.gui.survey.tuning import Tuning
from bioviewer.labels.project import Project, Result, Split
from bioviewer.labels.project.model import updated
from bioviewer.labels.project.storage import DamagedProject, Loaded
from bioviewer.survey.listing import Listing, OnlyImages, list_survey
from bioviewer.survey.ranking import Ranking, rank
from bioviewer.survey.reviewing import Shelf, decisions, shelves
from bioviewer.video import Video

if TYPE_CHECKING:
    from bioviewer.gui.models.session import Session

SCORING = ("thresholds", "ignored_regions")
UNSEEN_MS = 200

Opened = tuple[Loaded, Ranking] | DamagedProject | OnlyImages


class Surveying(QObject):
    opened = Signal()
    """Another survey, or none, is open."""
    closing = Signal()
    ranked = Signal()
    """The ranking, a decision or the split has changed."""

    def __init__(self, session: "Session") -> None:
        super().__init__(session)
        self.ranking: Ranking | None = None
        self.decisions = np.empty(0, str)
        self.shelves: dict[Shelf, np.ndarray] = {}
        self.current: int | None = None
        """The video on screen."""
        self.camera = ""
        """The folder that the table and the queue are narrowed to."""
        self._session, self._project = session, session.project
        self._seen = Project()
        self._ranker, self._is_ranking, self._rest_until = Background(self), False, 0.0
        self._later = QTimer(self, singleShot=True)
        self._later.timeout.connect(self._rank)
        self.tuning, self.running = Tuning(session, self), Running(session, self)
        self.stepping, self.exporting = Stepping(session, self), Exporting(session, self)
        self.motions = LabelledMotions(session, self)
        self._project.changed.connect(self._follow)

    @property
    def listing(self) -> Listing | None:
        return self.ranking.listing if self.ranking else None

    @property
    def folder(self) -> Path | None:
        return self.listing.folder if self.listing else None

    @property
    def paths(self) -> list[Path]:
        return self.listing.paths if self.listing else []

    @property
    def own_camera(self) -> str:
        """The folder of the camera that took the video on screen."""
        return self.listing.cameras[self.current] if self.listing and self.current is not None else self._project.folder

    @property
    def splits(self) -> dict[str, Split]:
        return self._project.value.splits

    @property
    def is_ranked(self) -> bool:
        """Whether the ranking has caught up with the project."""
        return not self.ranking or not _differ(self.ranking.project, self._project.value, "results", *SCORING)

    def open(self, folder: Path) -> None:
        def work() -> Opened:
            try:
                listing, loaded = list_survey(folder)
            except (DamagedProject, OnlyImages) as error:
                return error
            return loaded, rank(listing, loaded.project)

        if self._project.save():
            self._session.run(f"Listing {folder.name}…", work, partial(self._opened, folder))

    def leave(self) -> None:
        self._session.set_video(None)
        if not self._session.video and self._project.save():
            self._take(None)
            self._project.open(None)

    def holds(self, video: Video | None) -> bool:
        """Whether the survey, and so its project, stays open when this video shows."""
        return bool(self.listing and (video is None or self.listing.index_of(video.path) is not None))

    def prepare(self, video: Video | None) -> None:
        """Bring up the project and thresholds of the video that is about to show. One from elsewhere ends a survey."""
        if self.listing and self.holds(video):
            self.current = self.listing.index_of(video.path) if video else None
            self._project.look_at(self.camera if self.current is None else self.listing.folders[self.current])
        else:
            self._take(None)
            self._project.open(video.path.parent if video else None)
        self.tuning.arrive()

    def choose_camera(self, folder: str) -> None:
        self.camera = folder
        if self.current is None:
            self._project.look_at(folder)
        self.ranked.emit()

    def in_camera(self) -> np.ndarray:
        return self.listing.within(self.camera) if self.listing else np.empty(0, bool)

    def record(self, results: dict[str, Result | None]) -> None:
        project = self._project.value
        if any(project.results.get(name) != result for name, result in results.items()):
            self._project.update(project.changed(results=updated(project.results, results)), hurry=False)

    def close(self) -> None:
        self.closing.emit()
        self._later.stop()
        self._ranker.cancel()
        for part in (self.exporting, self.running, self.stepping, self.motions):
            part.close()
        self._ranker.wait()
        self._project.save()
        self._project.close()

    def _opened(self, folder: Path, found: Opened) -> None:
        if isinstance(found, OnlyImages):
            return self._session.rate_needed.emit(folder)
        if isinstance(found, DamagedProject):
            return self._project.offer_repair(found, partial(self.open, folder))
        if self._session.following.is_busy:
            return self._session.after_following(partial(self._opened, folder, found))
        self._session.set_video(None)
        if not self._session.video and self._project.save():
            loaded, ranking = found
            self._take(None)
            self._project.take(loaded, ranking.listing.folder)
            self._session.remember(ranking.listing.folder)
            self._take(ranking)
            self._project.offer_backup()

    def _take(self, ranking: Ranking | None) -> None:
        if ranking or self.ranking:
            self._ranker.cancel()
            self._is_ranking, self.current, self.camera = False, None, ranking.listing.top if ranking else ""
            self.ranking = ranking
            self._shelve()
            self.opened.emit()
            self.ranked.emit()

    def _follow(self) -> None:
        before, self._seen = self._seen, self._project.value
        if _differ(before, self._seen, *SCORING):
            # With a video on screen, a slider's first job is to repaint that.
            self._rank() if self.current is None else self._later.start(UNSEEN_MS)
        elif _differ(before, self._seen, "results") and not self._later.isActive():
            self._later.start(max(round(1000 * (self._rest_until - time.monotonic())), 0))
        if self.ranking and _differ(before, self._seen, "reviews", "splits"):
            self._shelve()
            self.ranked.emit()

    def _rank(self) -> None:
        """One at a time: a slider sends values faster than a large survey is ranked, and only the last matters."""

        def work(_: Post, __: Event) -> Ranking:
            began, ranking = time.monotonic(), rank(listing, project)
            # New results alone may cost a twentieth of the time.
            self._rest_until = began + 20 * (time.monotonic() - began)
            return ranking

        if self.ranking and not self._is_ranking and not self.is_ranked:
            listing, project, self._is_ranking = self.ranking.listing, self._project.value, True
            self._ranker.start(work, self._ranked, lambda error: self._session.problem.emit(str(error)))

    def _ranked(self, ranking: Ranking) -> None:
        self.ranking, self._seen, self._is_ranking = ranking, ranking.project, False
        self._shelve()
        self.ranked.emit()
        self._follow()

    def _shelve(self) -> None:
        if self.ranking:
            self.decisions = decisions(self.ranking.listing, self._project.value)
            self.shelves = shelves(self.ranking, self.decisions)


def _differ(first: Project, second: Project, *fields: str) -> bool:
    return any(getattr(first, field) is not getattr(second, field) for field in fields)
