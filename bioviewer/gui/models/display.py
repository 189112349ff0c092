"""Switches that change only what the window shows."""

from enum import Enum

from PySide6.QtCore import QObject, Signal

from bioviewer.labels.model import Labels


class Switch(Enum):
    TRAILS = "trails"
    ELLIPSES = "ellipses"
    BOXES = "boxes"
    SCORES = "scores"
    LABELS = "labels"
    UNDETECTED = "undetected"
    BACKGROUND = "background"
    PAIRS = "pairs"
    PRUNED = "pruned"
    STABILISED = "stabilised"
    CONFIDENCE = "confidence"
    DRAWING = "drawing"
    IGNORING = "ignoring"
    """The box being drawn is a region to ignore, not a label."""


class Display(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.compared: Labels | None = None
        """Someone else's labels, shown beside the user's."""
        self._on = {
            Switch.TRAILS,
            Switch.ELLIPSES,
            Switch.BOXES,
            Switch.SCORES,
            Switch.LABELS,
            Switch.UNDETECTED,
        }

    def __contains__(self, switch: Switch) -> bool:
        return switch in self._on

    def compare_with(self, labels: Labels | None) -> None:
        self.compared = labels
        self.changed.emit()

    def set(self, switch: Switch, on: bool) -> None:
        if on != (switch in self._on):
            self._on ^= {switch}
            self.changed.emit()
