"""Keep a folder's results in its project as they arrive, without the window."""

import time
from pathlib import Path
from typing import Self

from bioviewer.analysis.result import Analysis
from bioviewer.labels.project import ProjectFile, Result, load_project
from bioviewer.settings import MethodSettings
from bioviewer.survey.briefs import brief_of, failure_of, file_facts, analysis_key

SAVE_SECONDS = 5


class Recorder:
    """Saves every few seconds and on leaving. It writes results only, so no one's decisions are touched."""

    def __init__(self, folder: Path) -> None:
        self.project = load_project(folder).changed(survey=True)
        self._file = ProjectFile(self.project.root)
        self._stored = self._file.load()
        self._waiting: dict[str, Result] = {}
        self._due = time.monotonic() + SAVE_SECONDS

    def finished(self, path: Path, settings: MethodSettings) -> Result | None:
        """The result of this very file under these settings, if it has one and did not fail."""
        result = self.project.results.get(self.project.name_of(path))
        is_same = result and file_facts(path) == {"size": result.size, "modified": result.modified}
        return result if result and is_same and result.analysed_with == analysis_key(settings) else None

    def record(self, path: Path, analysis: Analysis | None, failure: str = "") -> None:
        name = self.project.name_of(path)
        self._waiting[name] = brief_of(analysis, self.project, name) if analysis else failure_of(path, failure)
        if time.monotonic() >= self._due:
            self.save()

    def save(self) -> None:
        if self._waiting:
            began = time.monotonic()
            self.project = self.project.changed(results=self.project.results | self._waiting)
            self._file.save(self._stored, self.project)
            self._stored, self._waiting = self.project, {}
            # The file grows with the survey, so saving is held to a fiftieth of the time.
            self._due = time.monotonic() + max(SAVE_SECONDS, 50 * (time.monotonic() - began))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.save()
