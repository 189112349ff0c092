"""The user's labels. Each shows its category's number, so that colour is never the only sign."""

from collections import defaultdict

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from bioviewer.gui import theme
from bioviewer.gui.models.display import Switch
from bioviewer.gui.models.session import Session
from bioviewer.gui.models.snapshot import Snapshot
from bioviewer.gui.overlays.canvas import Canvas
from bioviewer.gui.overlays.masks import paint_mask
from bioviewer.gui.wording import CATEGORIES
from bioviewer.labels.track import Keyframe, Track
from bioviewer.labels.values import Box

# Where on a box each handle sits, as shares of its width and height.
HANDLES = [(x, y) for x in (0, 0.5, 1) for y in (0, 0.5, 1) if (x, y) != (0.5, 0.5)]
HANDLE_SIZE = 7
CROWD = 60  # boxes; the tags of more would hide the picture


def shown_labels(session: Session | Snapshot, frame: int) -> list[tuple[Track, Keyframe]]:
    """The labels at a frame. The selected one shows even where it is absent, so that it can be extended."""
    labels, selected = session.labelling.labels, session.labelling.selected
    if not labels or Switch.LABELS not in session.display:
        return []
    others = [(track, state) for track, state in labels.visible_at(frame) if track is not selected]
    return others + ([(selected, selected.at(frame))] if selected else [])


def handle_point(box: Box, handle: tuple[float, float]) -> QPointF:
    return QPointF(box[0] + handle[0] * box[2], box[1] + handle[1] * box[3])


def paint_labels(canvas: Canvas, dragged: Box | None) -> None:
    """`dragged` is the box under the mouse: the selected label's, or a new one."""
    labelling = canvas.session.labelling
    selected = labelling.selected
    shown, compared = shown_labels(canvas.session, canvas.shown.frame), canvas.session.display.compared
    for track, state in compared.visible_at(canvas.shown.frame) if compared else ():
        around = canvas.outline(state.box, QPen(QColor("white"), 1.5))
        canvas.tag(around, f"{track.category_at(state.frame).number}  their #{track.id}", QColor("white"))
    if len(shown) > CROWD:
        _paint_crowd(canvas, shown[: len(shown) - bool(selected)])
        shown = shown[-1:] * bool(selected)
    for track, state in shown:
        category = track.category_at(state.frame)
        colour, term = QColor(theme.CATEGORY_COLOURS[category]), CATEGORIES[category]
        box = dragged if dragged and track is selected else state.box
        if state.mask:
            paint_mask(canvas, state.mask, colour)
        style = Qt.PenStyle.DotLine if state.outside or state.occluded else Qt.PenStyle.SolidLine
        around = canvas.outline(box, QPen(colour, 2, style))
        condition = "absent" if state.outside else "occluded" if state.occluded else state.origin * (track is selected)
        words = f" {track.species or term.name}" + f" ({condition})" * bool(condition)
        canvas.tag(around, term.symbol + words * (track is selected or around.width() > 110), colour, below=True)
        if track is selected:
            canvas.painter.setPen(QPen(colour, 1.5))
            canvas.painter.setBrush(colour if track.has_keyframe(state.frame) and state.is_anchor else QColor("white"))
            is_small = min(around.width(), around.height()) < 5 * HANDLE_SIZE  # eight handles would hide it
            for handle in (each for each in HANDLES if not (is_small and 0.5 in each)):
                square = QRectF(0, 0, HANDLE_SIZE, HANDLE_SIZE)
                square.moveCenter(canvas.to_screen.map(handle_point(box, handle)))
                canvas.painter.drawRect(square)
    if dragged and not selected:
        is_label = Switch.IGNORING not in canvas.session.display
        canvas.outline(dragged, QPen(QColor(theme.CATEGORY_COLOURS[labelling.category] if is_label else "white"), 2))


def _paint_crowd(canvas: Canvas, shown: list[tuple[Track, Keyframe]]) -> None:
    painter, boxes = canvas.painter, defaultdict(list)
    for track, state in shown:
        boxes[track.category_at(state.frame)].append(QRectF(*state.box))
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.setTransform(canvas.to_screen, combine=True)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for category, rectangles in boxes.items():
        painter.setPen(QPen(QColor(theme.CATEGORY_COLOURS[category]), 0))
        painter.drawRects(rectangles)
    painter.restore()
