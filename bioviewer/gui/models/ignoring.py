"""The regions in which nothing is detected, kept in the folder's project file."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoStack

from bioviewer.errors import LabelError
from bioviewer.gui.models.undo import Change
from bioviewer.labels.model import Box
from bioviewer.labels.project import IgnoredRegion, Project, load_project, save_project
from bioviewer.video import Video


class Ignoring(QObject):
    changed = Signal()
    problem = Signal(str)

    def __init__(self, undo_stack: QUndoStack, parent: QObject) -> None:
        super().__init__(parent)
        self.project = Project()
        self._undo_stack = undo_stack
        self._video: Video | None = None

    @property
    def regions(self) -> list[IgnoredRegion]:
        return self.project.regions_of(self._video) if self._video else []

    def set_video(self, video: Video | None) -> None:
        self.project, self._video = Project(), None
        try:
            if video:
                self.project, self._video = load_project(video.path.parent), video
        except LabelError as error:
            self.problem.emit(str(error))

    def add(self, box: Box) -> None:
        if video := self._video:
            x, y, width, height = (
                round(min(v / side, 1), 4) for v, side in zip(box, (video.width, video.height) * 2, strict=True)
            )
            self._edit(
                "ignore a region", [*self.regions, IgnoredRegion(box=(x, y, width, height), video=video.fingerprint)]
            )

    def share_with_folder(self) -> None:
        self._edit("ignore in the whole folder", [IgnoredRegion(box=region.box) for region in self.regions])

    def clear(self) -> None:
        self._edit("stop ignoring", [])

    def _edit(self, title: str, regions: list[IgnoredRegion]) -> None:
        self._undo_stack.push(Change(title, self._store, self.regions, regions))

    def _store(self, regions: list[IgnoredRegion]) -> None:
        assert self._video
        try:
            # Read again, to keep what another window has saved for other videos.
            project = load_project(self._video.path.parent)
            others = [region for region in project.ignored_regions if region not in self.regions + regions]
            self.project = project.model_copy(update={"ignored_regions": (*others, *regions)})
            save_project(self.project, self._video.path.parent)
        except LabelError as error:
            self.problem.emit(str(error))
        self.changed.emit()
