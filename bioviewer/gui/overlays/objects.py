"""The objects that the engine found: ellipse, box and score. Undetected ones are dashed and fainter."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainterPath, QPen, QTransform

from bioviewer.gui import theme
from bioviewer.gui.models.display import Switch
from bioviewer.gui.models.session import Session
from bioviewer.gui.models.snapshot import Snapshot
from bioviewer.gui.overlays.canvas import Canvas

REJECTED = QColor("#9aa0a8")


def shown_rows(session: Session | Snapshot, frame: int) -> list[int]:
    """The candidates' rows to draw at a frame, best first."""
    detections = session.detections
    if not (scores := detections.scores):
        return []
    selected, everything = detections.selected_row(frame), Switch.UNDETECTED in session.display
    rows = [row for row in detections.rows_at(frame).tolist() if everything or scores.detected[row] or row == selected]
    return sorted(rows, key=lambda row: -scores.score[row])


def paint_objects(canvas: Canvas) -> None:
    detections, display = canvas.session.detections, canvas.session.display
    if not detections.analysis or not detections.scores:
        return
    found, scores = detections.analysis.candidates, detections.scores
    for row in shown_rows(canvas.session, canvas.shown.frame):
        track = int(found.track[row])
        rejected = track in canvas.session.reviewing.rejected
        detected = bool(scores.detected[row]) and not rejected
        colour, selected = REJECTED if rejected else theme.track_colour(track), track == detections.selected
        pen = QPen(colour if detected or selected else theme.faded(colour, 0.85), 1 + 0.5 * detected + selected)
        pen.setStyle(Qt.PenStyle.SolidLine if detected else Qt.PenStyle.DashLine)
        if Switch.ELLIPSES in display:
            x, y, long, short, angle = found.ellipse[row].tolist()
            ellipse = QPainterPath()
            ellipse.addEllipse(QPointF(), long, short)
            placed = (QTransform().translate(x, y).rotate(angle) * canvas.to_screen).map(ellipse)
            canvas.painter.strokePath(placed, QPen(pen.color(), 1 + 0.7 * detected, pen.style()))
        if Switch.BOXES in display:
            canvas.outline(found.box[row], pen)
        if Switch.SCORES in display:
            around = canvas.to_screen.mapRect(QRectF(*found.box[row].tolist()))
            canvas.tag(
                around, f"#{track}  " + ("rejected" if rejected else f"{scores.score[row]:.2f}"), colour, solid=detected
            )
