"""One stroke of the brush or eraser, or one polygon, while the mouse is making it."""

from dataclasses import dataclass

import cv2
import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF, QTransform

from bioviewer.gui import theme
from bioviewer.gui.models.masking import MaskTool
from bioviewer.gui.models.session import Session
from bioviewer.gui.overlays.canvas import Canvas

CLOSING_REACH = 8  # pixels of the screen
FRACTION_BITS = 4


@dataclass
class MaskStroke:
    session: Session
    frame: int
    is_polygon: bool
    erase: bool
    points: list[QPointF]
    """In the frame's pixels."""

    @classmethod
    def begin(cls, session: Session, point: QPointF, *, inverted: bool) -> "MaskStroke":
        tool = session.masking.tool
        session.playback.play(False)
        erase = (tool is MaskTool.ERASER) != inverted
        return cls(session, session.playback.frame, tool is MaskTool.POLYGON, erase, [point])

    def closes_at(self, position: QPointF, to_screen: QTransform) -> bool:
        return len(self.points) > 2 and QLineF(to_screen.map(self.points[0]), position).length() <= CLOSING_REACH

    def paint(self, painter: QPainter, to_screen: QTransform, mouse: QPointF) -> None:
        colour = theme.faded("black" if self.erase else "white", 0.45)
        points = [to_screen.map(point) for point in self.points]
        if self.is_polygon:
            painter.setPen(QPen(QColor("white"), 1.5))
            painter.setBrush(colour)
            painter.drawPolygon(QPolygonF([*points, mouse]))
            painter.drawEllipse(points[0], CLOSING_REACH / 2, CLOSING_REACH / 2)
        else:
            round_ends = Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin
            painter.setPen(QPen(colour, 2 * self.session.masking.radius, *round_ends))
            painter.drawPolyline(QPolygonF([points[0] + QPointF(0.01, 0), *points]))

    def finish(self, to_screen: QTransform) -> None:
        if not (video := self.session.video) or (self.is_polygon and len(self.points) < 3):
            return
        pixels = np.zeros((video.height, video.width), np.uint8)
        # OpenCV puts whole numbers at the pixels' centres.
        points = ((np.array([point.toTuple() for point in self.points]) - 0.5) * 2**FRACTION_BITS).astype(np.int32)
        if self.is_polygon:
            cv2.fillPoly(pixels, [points], 1, shift=FRACTION_BITS)
        else:
            width = max(round(2 * self.session.masking.radius / to_screen.determinant() ** 0.5), 1)
            cv2.polylines(pixels, [np.vstack([points[:1], points])], False, 1, width, shift=FRACTION_BITS)
        self.session.masking.apply(self.frame, pixels > 0, erase=self.erase)


def paint_tool(canvas: Canvas, stroke: MaskStroke | None, mouse: QPointF) -> None:
    if stroke:
        stroke.paint(canvas.painter, canvas.to_screen, mouse)
    assert isinstance(canvas.session, Session)
    if (masking := canvas.session.masking).tool is not MaskTool.POLYGON:
        canvas.painter.setBrush(Qt.BrushStyle.NoBrush)
        for pen in (QPen(QColor(0, 0, 0, 120), 3), QPen(QColor("white"), 1)):
            canvas.painter.setPen(pen)
            canvas.painter.drawEllipse(mouse, masking.radius, masking.radius)
