"""Keep a folder's results in its project as they arrive, without the window."""

import time
from pathlib import Path
from typing import Self

from bioviewer.analysis.result import Analysis
from bioviewer.labels.project import ProjectFile, Result
from bioviewer.labels.project.model import updated
from bioviewer.labels.project.storage import Loaded, find_project
from bioviewer.settings import MethodSettings
from bioviewer.survey.briefs import analysis_key, brief_of, failure_of, file_facts
from bioviewer.survey.listing import follow_moves

SAVE_SECONDS = 5


class Recorder:
    """Saves every few seconds and on leaving. It writes results only, so no one's decisions are touched."""

    def __init__(self, folder: Path, loaded: Loaded | None = None) -> None:
        if not loaded:
            follow_moves(folder)
        project, self._stored = loaded or find_project(folder)
        self.project = project.changed(survey=True)
        self._file = ProjectFile(self.project.root)
        self._waiting: dict[str, Result | None] = {}
        self._due = time.monotonic() + SAVE_SECONDS

    def finished(self, path: Path, settings: MethodSettings) -> Result | None:
        """The result of this very file under these settings, if it has one and did not fail."""
        result = self.project.results.get(self.project.name_of(path))
        if not result or result.state == "failed" or result.analysed_with != analysis_key(settings):
            return None
        return result if file_facts(path) == {"size": result.size, "modified": result.modified} else None

    def record(self, path: Path, analysis: Analysis | None, failure: str = "") -> None:
        name = self.project.name_of(path)
        self.keep({name: brief_of(analysis, self.project, name) if analysis else failure_of(path, failure)})

    def keep(self, results: dict[str, Result | None]) -> None:
        self._waiting |= results
        if time.monotonic() >= self._due:
            self.save()

    def save(self) -> None:
        if self._waiting:
            began = time.monotonic()
            self._due = began + SAVE_SECONDS  # if saving fails
            self.project = self.project.changed(results=updated(self.project.results, self._waiting))
            self._file.save(self._stored, self.project)
            self._stored, self._waiting = self.project, {}
            # The file grows with the survey, so saving is held to a fiftieth of the time.
            self._due = time.monotonic() + max(SAVE_SECONDS, 50 * (time.monotonic() - began))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.save()
