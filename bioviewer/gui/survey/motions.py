"""The camera motion that the user has labelled, for the survey's table."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from bioviewer.gui.background import Background
from bioviewer.survey.labelled import labelled_motions
from bioviewer.survey.watch import Watch
from bioviewer.vocabulary import CameraMotion

if TYPE_CHECKING:
    from bioviewer.gui.models.session import Session
    from bioviewer.gui.survey.surveying import Surveying


class LabelledMotions(QObject):
    read = Signal()

    def __init__(self, session: "Session", survey: "Surveying") -> None:
        super().__init__(survey)
        self.of: dict[int, CameraMotion | None] = {}
        self._labelling, self._survey = session.labelling, survey
        self._reading = Background(self)
        survey.opened.connect(self._begin)
        session.labelling.changed.connect(self._note_open_video)

    def close(self) -> None:
        self._reading.cancel()
        self._reading.wait()

    def _begin(self) -> None:
        self.of = {}
        self._reading.cancel()
        if ranking := self._survey.ranking:
            self._reading.start(
                lambda _, cancel: labelled_motions(ranking, Watch(cancel=cancel)), self._take, lambda _: None
            )

    def _take(self, motions: dict[int, CameraMotion]) -> None:
        self.of = {**motions, **self.of}  # what was labelled meanwhile is newer
        self.read.emit()

    def _note_open_video(self) -> None:
        if (labels := self._labelling.labels) and self._survey.current is not None:
            self.of[self._survey.current] = labels.camera_motion
