"""The widget that shows the video under its overlays."""

import math

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QTransform, QWheelEvent
from PySide6.QtWidgets import QApplication, QWidget

from bioviewer.gui import theme
from bioviewer.gui.models.display import Switch
from bioviewer.gui.models.session import Session
from bioviewer.gui.overlays.canvas import Canvas, mapped
from bioviewer.gui.overlays.ignored import paint_ignored
from bioviewer.gui.overlays.labels import paint_labels, shown_labels
from bioviewer.gui.overlays.objects import paint_objects, shown_rows
from bioviewer.gui.overlays.pairs import paint_pairs
from bioviewer.gui.overlays.pruned import paint_pruned
from bioviewer.gui.overlays.trails import paint_trails
from bioviewer.gui.picture.box_drag import INSIDE, BoxDrag
from bioviewer.gui.picture.mask_stroke import MaskStroke, paint_tool
from bioviewer.gui.picture.viewport import Viewport

OVERLAYS = (paint_ignored, paint_trails, paint_objects, paint_pruned, paint_pairs)
TRAIL_REACH = 8  # pixels


class VideoView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__(mouseTracking=True, focusPolicy=Qt.FocusPolicy.ClickFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(320, 90)  # lanes and bars may leave little more on a small laptop
        self._session = session
        self._viewport = Viewport()
        self._drag: BoxDrag | None = None
        self._stroke: MaskStroke | None = None
        self._mouse: QPointF | None = None
        self._pressed_at: QPointF | None = None
        self._has_moved = False
        for signal in (
            session.playback.frame_shown,
            session.detections.scores_changed,
            session.detections.selection_changed,
            session.detections.trace_changed,
            session.labelling.changed,
            session.reviewing.changed,
            session.labelling.selection_changed,
        ):
            signal.connect(self.update)
        session.display.changed.connect(self._view_changed)
        session.video_changed.connect(self.fit)
        session.masking.changed.connect(self._tool_changed)

    @property
    def to_screen(self) -> QTransform:
        """From the shown frame's pixels to the widget's."""
        session = self._session
        if not session.video:
            return QTransform()
        analysis = session.detections.analysis if Switch.STABILISED in session.display else None
        return self._viewport.transform(session.video, session.playback.frame, QSizeF(self.size()), analysis)

    def fit(self) -> None:
        self._viewport.reset()
        self._view_changed()

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        self._viewport.zoom_about(about or QRectF(self.rect()).center(), factor, QSizeF(self.size()))
        self._view_changed()

    @property
    def _is_masking(self) -> bool:
        return bool(self._session.masking.tool and Switch.DRAWING not in self._session.display)

    def _tool_changed(self) -> None:
        self._stroke = None
        self._view_changed()

    def _view_changed(self) -> None:
        if video := self._session.video:
            plain = self._viewport.transform(video, 0, QSizeF(self.size()), None)
            # In eighths, so that resizing the window does not restart playback at every pixel.
            scale = min(math.ceil(8 * max(plain.m11(), plain.m22()) * self.devicePixelRatioF()) / 8, 1)
            if scale != self._session.playback.request.scale:
                self._session.playback.change(scale=scale)
        drawing = Switch.DRAWING in self._session.display or self._is_masking
        self.setCursor(Qt.CursorShape.CrossCursor if drawing else Qt.CursorShape.ArrowCursor)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        video, shown = self._session.video, self._session.playback.shown
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.STAGE)
            if not video or not shown:
                return
            canvas = Canvas(painter, self._session, shown, self.to_screen, QRectF(self.rect()))
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.setTransform(canvas.to_screen)
            painter.drawImage(QRectF(0, 0, video.width, video.height), shown.image)
            painter.resetTransform()
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for overlay in OVERLAYS:
                overlay(canvas)
            paint_labels(canvas, self._drag.box if self._drag else None)
            if self._is_masking and self._mouse:
                paint_tool(canvas, self._stroke, self._mouse)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._view_changed()

    def wheelEvent(self, event: QWheelEvent) -> None:
        factor = 1.25 ** (event.angleDelta().y() / 120)
        if self._is_masking and event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self._session.masking.resize(factor)
        else:
            self.zoom(factor, event.position())

    def leaveEvent(self, event: QEvent) -> None:
        self._mouse = None
        self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._finish_stroke() if self._stroke else self.mousePressEvent(event)

    def _press_with_tool(self, event: QMouseEvent) -> None:
        point = self.to_screen.inverted()[0].map(event.position())
        if not self._stroke:
            self._stroke = MaskStroke.begin(self._session, point, inverted=event.button() == Qt.MouseButton.RightButton)
        elif self._stroke.closes_at(event.position(), self.to_screen):
            self._finish_stroke()
        else:
            self._stroke.points.append(point)
        self.update()

    def _finish_stroke(self) -> None:
        stroke, self._stroke = self._stroke, None
        if stroke:
            stroke.finish(self.to_screen)
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._is_masking and event.button() != Qt.MouseButton.MiddleButton:
            self._press_with_tool(event)
            return
        self._pressed_at, self._has_moved, self._drag = event.position(), False, None
        if event.button() == Qt.MouseButton.LeftButton:
            self._drag = BoxDrag.at(self._session, self.to_screen, event.position())
        if self._drag:
            self._session.playback.play(False)
            if self._drag.is_new:
                self._session.labelling.select(None)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._mouse = position = event.position()
        if self._is_masking and self._pressed_at is None:
            if self._stroke and not self._stroke.is_polygon:
                self._stroke.points.append(self.to_screen.inverted()[0].map(position))
            self.update()
            return
        if self._pressed_at is None:
            possible = BoxDrag.at(self._session, self.to_screen, position)
            self.setCursor(possible.cursor if possible else Qt.CursorShape.ArrowCursor)
            return
        self._has_moved |= (position - self._pressed_at).manhattanLength() >= QApplication.startDragDistance() / 2
        if self._has_moved and self._drag:
            self._drag.move_to(self.to_screen.inverted()[0].map(position))
        elif self._has_moved:
            self._viewport.pan_by(position - self._pressed_at, QSizeF(self.size()))
            self._pressed_at = position
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._pressed_at is None:
            if self._stroke and not self._stroke.is_polygon:
                self._finish_stroke()
            return
        drag, self._drag, self._pressed_at = self._drag, None, None
        if drag and self._has_moved:
            drag.finish()
        elif not self._has_moved and (not drag or drag.handle == INSIDE) and not self._inspect_at(event.position()):
            self._select_at(self.to_screen.inverted()[0].map(event.position()))
        self.update()

    def _inspect_at(self, position: QPointF) -> bool:
        """Pick the selected object's trail under the mouse, if there is one."""
        detections, shown = self._session.detections, self._session.playback.shown
        if not shown or not shown.trails or not shown.request.analysis or Switch.TRAILS not in self._session.display:
            return False
        own = np.flatnonzero(shown.trails.track == detections.selected)
        offsets = mapped(self.to_screen, shown.trails.own[own]) - (position.x(), position.y())
        distances = np.linalg.norm(offsets, axis=2).min(axis=1)
        if distances.min(initial=np.inf) > TRAIL_REACH:
            return False
        slot = int(shown.trails.slot[own[distances.argmin()]])
        detections.inspect(shown.request.analysis.trace(shown.frame, slot), slot)
        return True

    def _select_at(self, point: QPointF) -> None:
        """Select the smallest label and the smallest object under the point."""
        session, frame = self._session, self._session.playback.frame
        labels = {track.id: QRectF(*state.box) for track, state in shown_labels(session, frame)}
        session.labelling.select(_smallest_around(point, labels))
        if analysis := session.detections.analysis:
            found = analysis.candidates
            boxes = {int(found.track[row]): QRectF(*found.box[row].tolist()) for row in shown_rows(session, frame)}
            session.detections.select(_smallest_around(point, boxes))


def _smallest_around(point: QPointF, boxes: dict[int, QRectF]) -> int | None:
    areas = {key: box.width() * box.height() for key, box in boxes.items() if box.contains(point)}
    return min(areas, key=areas.__getitem__, default=None)
