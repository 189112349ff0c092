"""Keep the sliders and the project's thresholds in step."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from bioviewer.labels.project.model import lineage
from bioviewer.settings import MethodSettings, Stage
from bioviewer.survey.briefs import analysis_key
from bioviewer.survey.ranking import settings_in

if TYPE_CHECKING:
    from bioviewer.gui.models.session import Session
    from bioviewer.gui.survey.surveying import Surveying


class Tuning(QObject):
    """In a survey the sliders set the project's thresholds. A video opened alone only starts from them."""

    def __init__(self, session: "Session", survey: "Surveying") -> None:
        super().__init__(survey)
        self._survey, self._project, self._detections = survey, session.project, session.detections
        self._agreed: MethodSettings | None = None
        self._given: MethodSettings | None = None
        self._is_applying = False
        self._project.changed.connect(self._follow)
        self._detections.scores_changed.connect(self._store)
        survey.opened.connect(self._start)

    @property
    def owner(self) -> str:
        """The folder whose thresholds the sliders show."""
        found = self._project.value.thresholds_folder(self._project.folder)
        return found if found is not None else self._survey.listing.top if self._survey.listing else ""

    def owners(self) -> list[str]:
        """The folders that could be, outermost first."""
        listing = self._survey.listing
        around = reversed(lineage(self._project.folder)) if listing else ()
        return [folder for folder in around if folder == self.owner or (listing and listing.top in lineage(folder))]

    def give_to(self, folder: str) -> None:
        """Let a camera have thresholds of its own, or let it follow a folder above it again."""
        project, around = self._project.value, lineage(self._project.folder)
        for inner in around[: around.index(folder)]:
            project = project.with_settings(inner, None)
        self._project.edit("choose whose thresholds hold", project.with_settings(folder, settings_in(project, folder)))

    def insist(self, settings: MethodSettings) -> None:
        """Settings from the command line go before those of whatever is opened first."""
        self._detections.use(settings)
        self._given = settings

    def arrive(self) -> None:
        """Before a video shows. In a survey, a change that needs a new analysis but was never applied is dropped."""
        if self._survey.listing:
            self._apply(settings_in(self._project.value, self._project.folder))
        elif self._project.file:
            given, self._given = self._given, None
            settings = self._project.value.settings_in(self._project.folder)
            if settings and settings != self._agreed and not given:
                self._apply(settings)
            self._agreed = settings

    def _start(self) -> None:
        if self._survey.listing:
            given, self._given = self._given, None
            if given:
                self._project.edit("use the given settings", self._project.value.with_settings(self.owner, given))
            self.arrive()

    def _follow(self) -> None:
        settings = settings_in(self._project.value, self._project.folder)
        if self._survey.listing and settings != self._agreed:
            self._apply(settings)

    def _apply(self, settings: MethodSettings) -> None:
        self._agreed = settings
        if settings != self._detections.settings:
            self._is_applying = True
            self._detections.use(settings)
            self._is_applying = False

    def _store(self) -> None:
        if self._is_applying or not self._survey.listing or not self._agreed:
            return
        settings = self._detections.settings
        if self._detections.is_stale:  # until it is confirmed, the whole folder must not start again
            settings = self._agreed.changed(**settings.of_stages(Stage.SCORES))
        if settings != self._agreed:
            is_quick, self._agreed = analysis_key(settings) == analysis_key(self._agreed), settings
            project = self._project.value.with_settings(self.owner, settings)
            self._project.update(project, hurry=False) if is_quick else self._project.edit("analyse anew", project)
