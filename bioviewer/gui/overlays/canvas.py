"""What an overlay draws on."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF, QTransform

from bioviewer.gui import theme
from bioviewer.gui.models.frames import Shown
from bioviewer.gui.models.session import Session
from bioviewer.gui.models.snapshot import Snapshot


def mapped(t: QTransform, points: np.ndarray) -> np.ndarray:
    return points @ np.array([[t.m11(), t.m12()], [t.m21(), t.m22()]]) + (t.dx(), t.dy())


@dataclass
class Canvas:
    """The painter works in the widget's pixels, so that lines and text keep their size at any zoom."""

    painter: QPainter
    session: Session | Snapshot
    shown: Shown
    to_screen: QTransform
    """From the frame's pixels."""
    view: QRectF
    """What can be seen. The painter's own window is that of the whole main window."""
    _tags: list[QRectF] = field(default_factory=list)

    def screen_points(self, points: np.ndarray) -> np.ndarray:
        return mapped(self.to_screen, points)

    def outline(self, box: Sequence[float] | np.ndarray, pen: QPen) -> QRectF:
        """Draw a box of the frame, with a dark edge that keeps it visible on any footage."""
        corners = self.to_screen.map(QPolygonF(QRectF(*map(float, box))))
        self.painter.setBrush(Qt.BrushStyle.NoBrush)
        edge = [QPen(QColor(0, 0, 0, 85), pen.widthF() + 2)] * (pen.style() == Qt.PenStyle.SolidLine)
        for each in (*edge, pen):
            each.setJoinStyle(Qt.PenJoinStyle.MiterJoin)
            self.painter.setPen(each)
            self.painter.drawPolygon(corners)
        return corners.boundingRect()

    def tag(self, around: QRectF, words: str, colour: QColor, *, below: bool = False, solid: bool = True) -> None:
        """Write above or below a box, inside the view and clear of earlier tags."""
        metrics, view = self.painter.fontMetrics(), self.view
        if not view.intersects(around):
            return
        place = QRectF(0, 0, metrics.horizontalAdvance(words) + 10, metrics.height() + 2)
        top = around.bottom() + 2 if below else around.top() - place.height() - 2
        left = min(max(around.left() - 1, 0), view.width() - place.width())
        place.moveTopLeft(QPointF(left, min(max(top, 0), view.height() - place.height())))
        if not solid and any(place.intersects(earlier) for earlier in self._tags):
            return
        self._tags.append(place)
        self.painter.setPen(Qt.PenStyle.NoPen)
        self.painter.setBrush(colour if solid else QColor(12, 13, 16, 190))
        self.painter.drawRoundedRect(place, 3, 3)
        self.painter.setPen(theme.ink_on(colour) if solid else colour.lighter(115))
        self.painter.drawText(place, Qt.AlignmentFlag.AlignCenter, words)
