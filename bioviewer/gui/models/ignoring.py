"""The regions of the open video in which nothing is detected, kept in the project."""

import numpy as np
from PySide6.QtCore import QObject, Signal

from bioviewer.gui.models.project import OpenProject
from bioviewer.labels.project import IgnoredRegion
from bioviewer.labels.project.model import in_pixels, lineage
from bioviewer.labels.values import Box
from bioviewer.video import Video


class Ignoring(QObject):
    changed = Signal()

    def __init__(self, project: OpenProject, parent: QObject) -> None:
        super().__init__(parent)
        self.regions: list[IgnoredRegion] = []
        self.boxes = np.empty((0, 4))
        """The regions, in the video's pixels."""
        self._project = project
        self._video: Video | None = None
        self._all = project.value.ignored_regions
        self._project.changed.connect(self._follow)

    def set_video(self, video: Video | None) -> None:
        self._video = video
        self._look()

    def add(self, box: Box) -> None:
        if video := self._video:
            x, y, width, height = (
                round(min(v / side, 1), 4) for v, side in zip(box, (video.width, video.height) * 2, strict=True)
            )
            self._edit(
                "ignore a region", [*self.regions, IgnoredRegion(box=(x, y, width, height), video=video.fingerprint)]
            )

    def shared_with(self, folder: str) -> list[IgnoredRegion]:
        """The regions, each reaching at least over a folder above the video, and its subfolders."""

        def widened(region: IgnoredRegion) -> IgnoredRegion:
            is_wide = not region.video and region.subfolders and region.folder in lineage(folder)
            return region if is_wide else IgnoredRegion(box=region.box, folder=folder, subfolders=True)

        return list(dict.fromkeys(map(widened, self.regions)))

    def share_with(self, folder: str) -> None:
        self._edit("ignore in the whole folder", self.shared_with(folder))

    def clear(self) -> None:
        self._edit("stop ignoring", [])

    def _edit(self, title: str, regions: list[IgnoredRegion]) -> None:
        project = self._project.value
        others = [region for region in project.ignored_regions if region not in self.regions + regions]
        self._project.edit(title, project.changed(ignored_regions=(*others, *regions)))

    def _follow(self) -> None:
        if self._all is not self._project.value.ignored_regions:
            self._all = self._project.value.ignored_regions
            self._project.save()  # at once, since analyses read the regions from the file
        self._look()

    def _look(self) -> None:
        regions = self._project.value.regions_in(self._project.folder, self._video.fingerprint) if self._video else []
        self.boxes = in_pixels(regions, self._video) if self._video else np.empty((0, 4))
        if regions != self.regions:
            self.regions = regions
            self.changed.emit()
