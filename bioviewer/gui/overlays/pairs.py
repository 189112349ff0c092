"""The pairs of trajectories over the video, coloured as in the paper: anchors yellow, swings red."""

from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPen

from bioviewer.gui.models.display import Switch
from bioviewer.gui.overlays.canvas import Canvas
from bioviewer.gui.overlays.trails import draw_trails

ANCHOR, SWING = QColor("#ffe01a"), QColor("#ff2d2d")
DOT = 2.5


def paint_pairs(canvas: Canvas) -> None:
    if Switch.PAIRS not in canvas.session.display or not (analysis := canvas.shown.request.analysis):
        return
    from bioviewer.analysis.behaviours.pairs import pairs_at

    if not canvas.shown.trails or analysis.settings.method != "default":
        return
    anchors, swings = pairs_at(analysis, canvas.shown.frame, canvas.shown.trails)
    heads = [[QPointF(*head) for head in canvas.screen_points(each[:, -1]).tolist()] for each in (anchors, swings)]
    painter = canvas.painter
    painter.setPen(QPen(QColor(255, 255, 255, 120), 0))
    painter.drawLines([QLineF(*pair) for pair in zip(*heads, strict=True)])
    for trails, points, colour in zip((anchors, swings), heads, (ANCHOR, SWING), strict=True):
        draw_trails(canvas, trails, colour)
        painter.setPen(QPen(QColor(0, 0, 0, 140), 1))
        painter.setBrush(colour)
        for point in points:
            painter.drawEllipse(point, DOT, DOT)
    painter.setBrush(Qt.BrushStyle.NoBrush)
