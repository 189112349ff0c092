"""A lane for each behaviour, under the timeline and on its scale. Intervals are drawn, moved and trimmed there."""

from dataclasses import dataclass, replace

from PySide6.QtCore import QEvent, QLineF, QPointF, Qt, Signal
from PySide6.QtGui import (
    QAction,
    QColor,
    QContextMenuEvent,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPixmap,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QMenu, QToolTip, QWidget

from bioviewer.ethogram.events import changed, frames_of, time_after
from bioviewer.gui import theme
from bioviewer.gui.behaviours.axis import Axis
from bioviewer.gui.behaviours.bars import Bar
from bioviewer.gui.behaviours.lane_layout import LaneLayout
from bioviewer.gui.behaviours.scoring import Scoring, successor
from bioviewer.gui.behaviours.wording import describe
from bioviewer.gui.models.session import Session
from bioviewer.gui.widgets import plain_tip
from bioviewer.labels.model import Event

GRIP = 5  # pixels around a bar's end that trim it
HINT = (
    "Drag to draw an interval, or double-click for a point event.\n"
    "Drag a bar to move it, or its end to trim it. The wheel zooms."
)


@dataclass
class Drag:
    pressed_at: QPointF
    bar: Bar | None
    end: int
    """-1 for the start, 1 for the stop, 0 for the whole."""
    result: Event | None = None


class Lanes(QWidget):
    pressed = Signal()

    def __init__(self, session: Session, scoring: Scoring, menu: list[QAction]) -> None:
        super().__init__(mouseTracking=True, focusPolicy=Qt.FocusPolicy.ClickFocus)
        self._session, self._scoring, self._menu = session, scoring, menu
        self._axis: Axis | None = None
        self._lanes: LaneLayout | None = None
        self._backdrop: QPixmap | None = None
        self._drag: Drag | None = None
        for signal in (scoring.changed, scoring.state_changed, session.video_changed):
            signal.connect(self._invalidate)
        session.playback.frame_shown.connect(self._follow)

    @property
    def lanes(self) -> LaneLayout:
        self._lanes = self._lanes or LaneLayout(self._scoring, self.axis)
        return self._lanes

    @property
    def axis(self) -> Axis:
        video, axis = self._session.video, self._axis
        assert video
        return replace(axis, width=self.width()) if axis and axis.video is video else Axis(video, self.width())

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.PaletteChange):
            self._invalidate()
        elif isinstance(event, QHelpEvent) and self._session.video:
            bar = self._grab(QPointF(event.pos())).bar
            QToolTip.showText(event.globalPos(), plain_tip(describe(bar.event)) if bar else HINT, self)
            return True
        elif isinstance(event, QKeyEvent) and event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            event.accept()  # before the window's shortcut, which deletes a box
            if event.type() == QEvent.Type.KeyPress:
                self._scoring.delete_selected()
            return True
        return super().event(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self._session.video and not self._drag:
            turn, axis = (
                event.angleDelta(),
                self.axis.zoomed(1.3 ** (event.angleDelta().y() / 120), event.position().x()),
            )
            self._axis = axis.from_time(axis.start - turn.x() / 1200 * axis.seconds)
            self._invalidate()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if bar := self._grab(QPointF(event.pos())).bar:
            self._scoring.select(bar.event)
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.addActions(self._menu)
            menu.popup(event.globalPos())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self._scoring.is_possible:
            self._drag = self._grab(event.position())
            self.pressed.emit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        position, shapes = event.position(), Qt.CursorShape
        if not self._session.video:
            return
        if not (drag := self._drag):
            over = self._grab(position)
            self.setCursor(shapes.SizeHorCursor if over.end else shapes.ArrowCursor if over.bar else shapes.CrossCursor)
        elif drag.result or (position - drag.pressed_at).manhattanLength() >= QApplication.startDragDistance() / 2:
            drag.result = self._dragged(drag, position)
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drag, self._drag = self._drag, None
        if not drag or not self._scoring.is_possible:
            return
        old = drag.bar.event if drag.bar else None
        if drag.result and (not old or old in self._scoring.events):
            verb = "trim" if drag.end else "move" if old else "draw"
            self._scoring.put(f"{verb} {drag.result.behaviour}", drag.result, old)
        elif not drag.result:
            lane = self.lanes.behaviour_at(drag.pressed_at.y())
            self._scoring.select(old)
            self._scoring.choose(behaviour=lane.name if lane else None)
            self._session.playback.seek(self.axis.frame_at(drag.pressed_at.x()))
        self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        video, position = self._session.video, event.position()
        if not video:
            return
        if bar := self._grab(position).bar:
            self._session.playback.seek(frames_of(bar.event, video)[0])
            self._session.playback.play(True)
        elif (lane := self.lanes.behaviour_at(position.y())) and lane.point:
            start = float(video.times[self.axis.frame_at(position.x())])
            self._scoring.put(
                f"score {lane.name}", Event(behaviour=lane.name, start=start, subject=self._scoring.subject)
            )

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._session.video:
            return
        lanes, scoring, colours = self.lanes, self._scoring, theme.current()
        self._backdrop = self._backdrop or lanes.backdrop(self)
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._backdrop)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for running in scoring.running:
                begun = successor(running.event, scoring.events) or running.event
                lanes.draw(painter, lanes.bar_of(changed(begun, stop=max(running.stop, running.least_stop))), True)
            if self._drag and self._drag.result:
                lanes.draw(painter, lanes.bar_of(self._drag.result), True)
            x = self.axis.x_at(self._session.playback.time)
            painter.setPen(QPen(QColor(colours.text), 1.5))
            painter.drawLine(QLineF(x, 0, x, self.height()))

    def _follow(self) -> None:
        if self._axis and not self._drag and (axis := self.axis.showing(self._session.playback.time)) != self.axis:
            self._axis = axis
            self._invalidate()
        self.update()

    def _invalidate(self) -> None:
        self._lanes = self._backdrop = None
        if self._session.video:
            self.setFixedHeight(LaneLayout.height_for(self._scoring))
        self.update()

    def _grab(self, position: QPointF) -> Drag:
        near = self.lanes.bars_at(position, GRIP)
        # Where two bars meet, the selected one is meant; else the one under the mouse.
        bar = max(near, key=lambda b: (b.event == self._scoring.selected, b.rect.contains(position)), default=None)
        if not bar or bar.event.stop is None:
            return Drag(position, bar, 0)
        grip, x = min(GRIP, bar.rect.width() / 3), position.x()
        return Drag(position, bar, -1 if x < bar.rect.left() + grip else int(x > bar.rect.right() - grip))

    def _dragged(self, drag: Drag, position: QPointF) -> Event | None:
        """The event as it would be on letting go. The picture shows the frame at the end that moves."""
        video, playback = self._session.video, self._session.playback
        assert video
        pressed, now = (self.axis.frame_at(point.x()) for point in (drag.pressed_at, position))
        lane = self.lanes.behaviour_at((position if drag.bar and not drag.end else drag.pressed_at).y())
        if drag.bar:
            event = drag.bar.event
            first, last = frames_of(event, video)
        elif lane and not lane.point:
            event = Event(behaviour=lane.name, start=0, stop=0, subject=self._scoring.subject)
            first, last = sorted((pressed, now))
        else:
            return None
        if drag.end:
            first, last = (min(now, last), last) if drag.end < 0 else (first, max(now, first))
        elif drag.bar:
            shift = min(max(now - pressed, -first), video.frame_count - 1 - last)
            now, first, last = first + shift, first + shift, last + shift
            if lane and lane.name != event.behaviour and lane.point == (event.stop is None):
                event = changed(event, behaviour=lane.name, modifiers=())
                first, last = frames_of(event, video)  # a change of lane leaves the times alone
        playback.play(False)
        playback.seek(now)
        return changed(
            event, start=float(video.times[first]), stop=None if event.stop is None else time_after(last, video)
        )
