"""A survey as scripts and commands use it."""

from collections.abc import Callable
from pathlib import Path
from threading import Event
from typing import NamedTuple

from bioviewer.errors import LabelError
from bioviewer.evaluation.tables import Table
from bioviewer.labels.project import ProjectFile, Split
from bioviewer.survey.completing import complete
from bioviewer.survey.exports import EXPORTS, Request, export_survey
from bioviewer.survey.listing import list_survey
from bioviewer.survey.ranking import State, rank
from bioviewer.survey.recording import Recorder
from bioviewer.survey.splitting import USUAL_TEST_SHARE, assigned, make_split
from bioviewer.survey.summary import read_labelled, summarise
from bioviewer.survey.watch import Watch


class Exported(NamedTuple):
    remarks: list[str]
    """A sentence on what was written, and one on each thing that was not."""
    failed: list[str]
    """The videos that the export needed, but which could not be read."""
    incomplete: list[str]


class Survey:
    """A folder tree of videos. Each call reads the folder and its project as they now are."""

    def __init__(
        self, folder: Path | str, *, on_progress: Callable[[float], object] | None = None, cancel: Event | None = None
    ) -> None:
        self.folder = Path(folder)
        self._watch = Watch(on_progress or (lambda _: None), cancel or Event())

    def export(self, path: Path | str, to: str, *, confirmed: bool = False) -> Exported:
        """An export of results first analyses whatever still waits, or failed before."""
        if to not in EXPORTS:
            raise LabelError(f"There is no export called {to}; choose from {', '.join(EXPORTS)}.")
        listing, loaded = list_survey(self.folder)
        if needs_results := EXPORTS[to].needs_results:
            with Recorder(self.folder, loaded) as recorder:
                kept = {name: each for name, each in loaded.project.results.items() if each.state != State.FAILED}
                ranking = complete(listing, loaded.project.changed(results=kept), self._watch, recorder.keep)
        else:
            ranking = rank(listing, loaded.project)
        remarks = export_survey(request := Request(ranking, confirmed, self._watch), to, Path(path))
        states = list(zip(listing.short_names, ranking.states, strict=True)) if needs_results else []
        failed, incomplete = ([name for name, now in states if now == bad] for bad in (State.FAILED, State.INCOMPLETE))
        return Exported(remarks, failed + request.unreadable, incomplete)

    def summary(self) -> dict[str, Table]:
        listing, loaded = list_survey(self.folder)
        ranking = rank(listing, loaded.project)
        return summarise(ranking, read_labelled(ranking, self._watch))

    def split(self, test_share: float = USUAL_TEST_SHARE, *, by_camera: bool = False) -> dict[str, Split]:
        """Divide the videos for training and testing, and keep that in the project. A share of 0 removes the split."""
        if not 0 <= test_share < 1:
            raise ValueError("The test share must be at least 0, and less than 1.")
        listing, (project, stored) = list_survey(self.folder)
        ranking, sides = rank(listing, project), {}
        if test_share:
            sides = make_split(ranking, read_labelled(ranking, self._watch), test_share, by_camera=by_camera)
        project = assigned(project, listing.names, None)
        ProjectFile(project.root).save(stored, project.changed(splits=project.splits | sides))
        return sides
