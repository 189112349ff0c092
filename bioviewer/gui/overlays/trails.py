"""Trajectory trails, in their objects' colours."""

import numpy as np
from pyqtgraph import arrayToQPath
from pyqtgraph.functions import create_qpolygonf, ndarray_from_qpolygonf
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from bioviewer.gui import theme
from bioviewer.gui.models.display import Switch
from bioviewer.gui.overlays.canvas import Canvas
from bioviewer.gui.overlays.objects import shown_rows

MOST_SMOOTH_TRAILS = 800
# All of a small object's trails would bury it; zooming in shows the rest.
PIXELS_A_TRAIL = 90
LEAST_TRAILS = 10


def paint_trails(canvas: Canvas) -> None:
    trails, display, detections = canvas.shown.trails, canvas.session.display, canvas.session.detections
    if trails is None or not detections.analysis or not detections.scores:
        return
    painter = canvas.painter
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, len(trails.track) <= MOST_SMOOTH_TRAILS)
    if Switch.BACKGROUND in display:
        paths = trails.own if Switch.STABILISED in display else trails.seen
        draw_trails(canvas, paths[trails.track == 0], QColor(255, 255, 255, 170))
    if Switch.TRAILS in display:
        for row in shown_rows(canvas.session, canvas.shown.frame):
            track = int(detections.analysis.candidates.track[row])
            stands_out = detections.scores.detected[row] or track == detections.selected
            colour = theme.faded(theme.track_colour(track), 0.9 if stands_out else 0.45)
            room = canvas.to_screen.mapRect(QRectF(*detections.analysis.candidates.box[row].tolist()))
            most = LEAST_TRAILS + int(room.width() * room.height() / PIXELS_A_TRAIL)
            draw_trails(canvas, trails.own[trails.track == track][:most], colour)
    painter.restore()
    if (trace := detections.trace) and trace.frames[0] <= canvas.shown.frame <= trace.frames[-1]:
        for points in canvas.screen_points(trails.own[trails.slot == detections.trace_slot]):
            for pen in (QPen(QColor("black"), 4), QPen(QColor("white"), 2)):
                painter.strokePath(arrayToQPath(*points.T), pen)


def draw_trails(canvas: Canvas, paths: np.ndarray, colour: QColor) -> None:
    if not paths.size:
        return
    points = canvas.screen_points(paths)
    joined = np.ones(paths.shape[:2], bool)
    joined[:, -1] = False
    # Qt has a fast path for pens one pixel wide, and for nothing thicker.
    canvas.painter.setPen(QPen(colour, 0))
    canvas.painter.setBrush(Qt.BrushStyle.NoBrush)
    canvas.painter.drawPath(arrayToQPath(*points.reshape(-1, 2).T, connect=joined.ravel(), finiteCheck=False))
    heads = create_qpolygonf(len(points))
    ndarray_from_qpolygonf(heads)[:] = points[:, -1]
    canvas.painter.setPen(QPen(colour.lighter(125), 2))
    canvas.painter.drawPoints(heads)
