"""The regions to ignore. They cannot be hidden, since they hide detections."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPen, QPolygonF

from bioviewer.gui.overlays.canvas import Canvas

COLOUR = QColor("#c8ced6")


def paint_ignored(canvas: Canvas) -> None:
    ignoring, video = canvas.session.ignoring, canvas.session.video
    if not video or not ignoring.regions:
        return
    for region, box in zip(ignoring.regions, ignoring.boxes.tolist(), strict=True):
        canvas.painter.setPen(Qt.PenStyle.NoPen)
        for brush in (QBrush(QColor(0, 0, 0, 90)), QBrush(QColor(255, 255, 255, 90), Qt.BrushStyle.BDiagPattern)):
            canvas.painter.setBrush(brush)
            canvas.painter.drawPolygon(canvas.to_screen.map(QPolygonF(QRectF(*box))))
        words = "Ignored" if region.video else "Ignored in this folder"
        canvas.tag(canvas.outline(box, QPen(COLOUR, 1)), words, COLOUR, below=True, solid=False)
