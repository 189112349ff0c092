"""The mask tool in hand, and painting the selected track's mask."""

from enum import StrEnum

import numpy as np
from PySide6.QtCore import QObject, Signal

from bioviewer.gui.models.labelling import Labelling
from bioviewer.labels import edits
from bioviewer.labels.mask import Mask
from bioviewer.labels.track import Keyframe


class MaskTool(StrEnum):
    POLYGON = "polygon"
    BRUSH = "brush"
    ERASER = "eraser"


class Masking(QObject):
    changed = Signal()

    def __init__(self, labelling: Labelling, parent: QObject) -> None:
        super().__init__(parent)
        self.tool: MaskTool | None = None
        self.radius = 10.0
        """The brush's, in pixels of the screen, so that zooming in makes it finer."""
        self._labelling = labelling

    def take(self, tool: MaskTool | None) -> None:
        self.tool = tool
        self.changed.emit()

    def resize(self, factor: float) -> None:
        self.radius = min(max(self.radius * factor, 1), 150)
        self.changed.emit()

    def apply(self, frame: int, pixels: np.ndarray, *, erase: bool) -> None:
        """Add the frame's true pixels to the mask, or take them from it. With no track selected, start one."""
        labelling = self._labelling
        if labelling.labels and (track := labelling.selected):
            old = track.at(frame).mask
            own = old.pixels(*pixels.shape[::-1]) if old else np.zeros_like(pixels)
            if (new := Mask.of(own & ~pixels if erase else own | pixels)) != old:
                labelling.edit("paint mask", edits.set_mask(labelling.labels, track, frame, new))
        elif not erase and (mask := Mask.of(pixels)):
            labelling.add("paint mask", labelling.category, [Keyframe(frame=frame, box=mask.crop, mask=mask)])
