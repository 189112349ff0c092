"""Where the lanes and their bars lie, and how they look."""

from collections import defaultdict

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPixmap, QPolygonF
from PySide6.QtWidgets import QWidget

from bioviewer.gui import theme
from bioviewer.gui.behaviours.axis import Axis
from bioviewer.gui.behaviours.bars import POINT_WIDTH, Bar, joined, place
from bioviewer.gui.behaviours.scoring import Scoring
from bioviewer.gui.behaviours.wording import title_of
from bioviewer.gui.panels.timeline import MARGIN
from bioviewer.labels.ethogram import Behaviour
from bioviewer.labels.model import Event

TALLEST, LOWEST, LEAST_FOR_TEXT = 17, 7, 11  # of a lane, in pixels
NARROWEST_TEXT = 30
ROOM = 104
RULER = 3  # above the lanes: which part of the timeline they show
MOST_EMPTY = 8  # with more behaviours than this, the unused ones get no lane
SLIVER = 4  # pixels: a narrower bar has no room for corners or words


def _shown(scoring: Scoring) -> list[Behaviour]:
    if len(behaviours := scoring.ethogram.behaviours) <= MOST_EMPTY:
        return list(behaviours)
    used = {event.behaviour for event in scoring.events}
    return [b for b in behaviours if b.name in used or b is scoring.behaviour]


def _lane_height(count: int) -> int:
    return min(max(ROOM // max(count, 1), LOWEST), TALLEST)


class LaneLayout:
    def __init__(self, scoring: Scoring, axis: Axis) -> None:
        self._scoring, self.axis = scoring, axis
        self._behaviours = _shown(scoring)
        self._rows = {behaviour.name: row for row, behaviour in enumerate(self._behaviours)}
        self._pitch = _lane_height(len(self._behaviours))
        by_lane = defaultdict(list)
        for event in scoring.events:
            by_lane[event.behaviour].append(event)
        self._placed = {name: place(by_lane[name], self.lane_of(name), axis) for name in self._rows}

    @staticmethod
    def height_for(scoring: Scoring) -> int:
        count = len(_shown(scoring))
        return RULER + count * _lane_height(count)

    def behaviour_at(self, y: float) -> Behaviour | None:
        return self._behaviours[row] if 0 <= (row := int((y - RULER) // self._pitch)) < len(self._behaviours) else None

    def lane_of(self, behaviour: str) -> QRectF:
        top = RULER + self._rows.get(behaviour, -2) * self._pitch
        return QRectF(MARGIN, top, self.axis.pixels, self._pitch - 1)

    def bar_of(self, event: Event) -> Bar:
        """As if it had its lane to itself."""
        return Bar(event, QRectF(*place([event], self.lane_of(event.behaviour), self.axis).rects[0]))

    def bars_at(self, point: QPointF, reach: float) -> list[Bar]:
        """Those under the point, or within `reach` of it sideways."""
        if not (behaviour := self.behaviour_at(point.y())):
            return []
        placed = self._placed[behaviour.name]
        (left, top, width, height), x, y = placed.rects.T, point.x(), point.y()
        return placed.bars((left - reach <= x) & (x <= left + width + reach) & (top <= y) & (y <= top + height))

    def backdrop(self, widget: QWidget) -> QPixmap:
        scoring, colours = self._scoring, theme.current()
        pixmap = QPixmap(widget.size() * widget.devicePixelRatioF())
        pixmap.setDevicePixelRatio(widget.devicePixelRatioF())
        pixmap.fill(QColor(colours.window))
        with QPainter(pixmap) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if (axis := self.axis).zoom > 1:
                left, width = MARGIN + axis.start / axis.whole * axis.pixels, max(axis.pixels / axis.zoom, 3)
                painter.fillRect(QRectF(left, 0, width, RULER - 1), QColor(colours.accent))
            for behaviour in self._behaviours:
                painter.fillRect(self.lane_of(behaviour.name), self._ground(behaviour))
                self._draw_lane(painter, behaviour)
                self._name_lane(painter, behaviour)
            if (chosen := scoring.selected) and (placed := self._placed.get(chosen.behaviour)):
                for bar in placed.bars(np.array([e.start == chosen.start and e == chosen for e in placed.events])):
                    self.draw(painter, bar, True)
        return pixmap

    def draw(self, painter: QPainter, bar: Bar, stands_out: bool) -> None:
        (event, rect), lane = bar, self.lane_of(bar.event.behaviour)
        if not rect.intersects(lane):
            return
        colour = QColor(self._behaviours[self._rows[event.behaviour]].colour)
        is_anothers = self._scoring.subject not in ("", event.subject)
        painter.setBrush(theme.faded(colour, 0.5 if is_anothers else 1))
        painter.setPen(QPen(QColor(theme.current().text), 1.5) if stands_out else Qt.PenStyle.NoPen)
        if event.stop is None:
            x, y = rect.center().x(), rect.center().y()
            corners = [(x - 5, y), (x, rect.top() + 1), (x + 5, y), (x, rect.bottom() - 1)]
            painter.drawPolygon(QPolygonF([QPointF(*corner) for corner in corners]))
            return
        rect = rect.intersected(lane)
        painter.drawRoundedRect(rect.adjusted(0, 0.75, -0.5, -0.75), 3, 3)
        painter.setPen(QColor(theme.current().text) if is_anothers else theme.ink_on(colour))
        _write(painter, rect, title_of(event))

    def _name_lane(self, painter: QPainter, behaviour: Behaviour) -> None:
        """Before its first bar; or on top of its bars, if none of them is large enough to say the name."""
        lane, colours = self.lane_of(behaviour.name), theme.current()
        words = f"{behaviour.key}   " * bool(self._scoring.with_keys and behaviour.key) + behaviour.name
        left, _, width, height = self._placed[behaviour.name].rects.T
        in_view = (left < lane.right()) & (left + width > lane.left())
        if (in_view & (width > NARROWEST_TEXT) & (height >= LEAST_FOR_TEXT)).any():
            lane.setRight(left[in_view].min())
        elif lane.height() >= LEAST_FOR_TEXT:
            _fit_font(painter, lane)
            lane.setWidth(min(max(painter.fontMetrics().horizontalAdvance(words) + 10, NARROWEST_TEXT + 1), 160))
            painter.fillRect(lane, theme.faded(self._ground(behaviour), 0.85))
        painter.setPen(QColor(colours.muted))
        _write(painter, lane, words)

    def _ground(self, behaviour: Behaviour) -> QColor:
        return QColor(theme.current().raised if behaviour is self._scoring.behaviour else theme.current().panel)

    def _draw_lane(self, painter: QPainter, behaviour: Behaviour) -> None:
        placed, lane, subject = self._placed[behaviour.name], self.lane_of(behaviour.name), self._scoring.subject
        left, _, width, _ = placed.rects.T
        in_view, is_sliver = (left < lane.right()) & (left + width > lane.left()), width < SLIVER
        is_own = np.array([event.subject == subject for event in placed.events], bool) if subject else in_view
        painter.setPen(Qt.PenStyle.NoPen)
        for whose, opacity in ((~is_own, 0.5), (is_own, 1)):
            painter.setBrush(theme.faded(behaviour.colour, opacity))
            painter.drawRects(joined(placed.rects[in_view & is_sliver & whose], lane))
        # Of a crowd of point events, one in each half of a diamond's width shows as much as all.
        is_point, places = width == POINT_WIDTH, placed.rects[:, :2] // (POINT_WIDTH / 2, 1)
        is_hidden = is_point & np.roll(is_point, 1) & (np.diff(places, axis=0, prepend=np.nan) == 0).all(axis=1)
        for bar in placed.bars(in_view & ~is_sliver & ~is_hidden):
            self.draw(painter, bar, False)


def _fit_font(painter: QPainter, rect: QRectF) -> None:
    font = painter.font()
    font.setPixelSize(min(11, int(rect.height()) - 2))
    painter.setFont(font)


def _write(painter: QPainter, rect: QRectF, words: str) -> None:
    if rect.height() >= LEAST_FOR_TEXT and rect.width() > NARROWEST_TEXT:
        _fit_font(painter, rect)
        words = painter.fontMetrics().elidedText(words, Qt.TextElideMode.ElideRight, int(rect.width()) - 8)
        painter.drawText(rect.adjusted(5, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, words)
