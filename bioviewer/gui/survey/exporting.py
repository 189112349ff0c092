"""Export the survey in the background, one export at a time."""

import time
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from bioviewer.gui.background import Background, Post
from bioviewer.survey.completing import complete
from bioviewer.survey.exports import EXPORTS, Request, export_survey
from bioviewer.survey.ranking import rank
from bioviewer.survey.watch import Watch

if TYPE_CHECKING:
    from bioviewer.gui.models.session import Session
    from bioviewer.gui.survey.surveying import Surveying

REPORT_SECONDS = 0.1


class Exporting(QObject):
    changed = Signal()

    def __init__(self, session: "Session", survey: "Surveying") -> None:
        super().__init__(survey)
        self.doing = ""
        self.share = 0.0
        self.confirmed_only = False
        self._session, self._survey = session, survey
        self._was_paused = False
        self._background = Background(self)
        survey.opened.connect(self._abandon)

    def start(self, to: str, path: Path) -> None:
        """It finishes the analysis first, so the background analysis rests meanwhile."""

        def work(post: Post, cancel: Event) -> list[str]:
            def watch(doing: str) -> Watch:
                reported = 0.0

                def advance(share: float) -> None:
                    nonlocal reported
                    if time.monotonic() > reported + REPORT_SECONDS:
                        reported = time.monotonic()
                        post(self._advance, (doing, share))

                return Watch(advance, cancel)

            if EXPORTS[to].needs_results:
                analysing = watch("Finishing the analysis for the export…")
                ranking = complete(listing, project, analysing, lambda results: post(self._survey.record, results))
            else:
                ranking = rank(listing, project)
            return export_survey(Request(ranking, confirmed_only, watch("Exporting…")), to, path)

        if self._survey.listing and self._session.labelling.save() and self._session.project.save():
            listing, project, confirmed_only = self._survey.listing, self._session.project.value, self.confirmed_only
            self._was_paused = self._survey.running.paused
            self._survey.running.pause(True)
            self._advance(("Exporting…", 0))
            self._background.start(work, self._done, self._fail)

    def stop(self) -> None:
        self._background.cancel()
        if self.doing:
            self._advance(("", 0))
            self._survey.running.pause(self._was_paused)

    def close(self) -> None:
        self._background.cancel()
        self._background.wait()

    def _abandon(self) -> None:
        if self.doing:
            self._background.cancel()
            self._advance(("", 0))
            self._session.problem.emit("The export was stopped, since its survey was closed.")

    def _advance(self, progress: tuple[str, float]) -> None:
        self.doing, self.share = progress
        self.changed.emit()

    def _done(self, said: list[str]) -> None:
        self.stop()
        (self._session.problem if said[1:] else self._session.notice).emit(" ".join(said))

    def _fail(self, error: Exception) -> None:
        self.stop()
        self._session.problem.emit(str(error))
