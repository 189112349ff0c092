"""Where the lanes and their bars lie, and how they look."""

from collections import defaultdict
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPixmap, QPolygonF
from PySide6.QtWidgets import QWidget

from bioviewer.ethogram.events import INSTANT, end_of, in_order, overlap
from bioviewer.gui import theme
from bioviewer.gui.behaviours.axis import Axis
from bioviewer.gui.behaviours.scoring import Scoring
from bioviewer.gui.behaviours.wording import title_of
from bioviewer.gui.panels.timeline import MARGIN
from bioviewer.labels.ethogram import Behaviour
from bioviewer.labels.model import Event

TALLEST, LOWEST, LEAST_FOR_TEXT = 17, 7, 11  # of a lane, in pixels
ROOM = 104
RULER = 3  # above the lanes: which part of the timeline they show
MOST_EMPTY = 8  # with more behaviours than this, the unused ones get no lane


class Bar(NamedTuple):
    event: Event
    rect: QRectF


def _shown(scoring: Scoring) -> list[Behaviour]:
    behaviours, used = scoring.ethogram.behaviours, {event.behaviour for event in scoring.events}
    return [b for b in behaviours if len(behaviours) <= MOST_EMPTY or b.name in used or b is scoring.behaviour]


def _lane_height(count: int) -> int:
    return min(max(ROOM // max(count, 1), LOWEST), TALLEST)


class LaneLayout:
    def __init__(self, scoring: Scoring, axis: Axis) -> None:
        self._scoring, self.axis = scoring, axis
        self._behaviours = _shown(scoring)
        self._rows = {behaviour.name: row for row, behaviour in enumerate(self._behaviours)}
        self._pitch = _lane_height(len(self._behaviours))
        by_lane = defaultdict(list)
        for event in in_order(scoring.events):
            if overlap(event, axis.start, axis.start + axis.seconds) >= -INSTANT or axis.zoom == 1:
                by_lane[event.behaviour].append(event)
        self.bars = [bar for events in by_lane.values() for bar in self._stacked(events)]

    @staticmethod
    def height_for(scoring: Scoring) -> int:
        count = len(_shown(scoring))
        return RULER + count * _lane_height(count)

    def behaviour_at(self, y: float) -> Behaviour | None:
        return self._behaviours[row] if 0 <= (row := int((y - RULER) // self._pitch)) < len(self._behaviours) else None

    def lane_of(self, behaviour: str) -> QRectF:
        top = RULER + self._rows.get(behaviour, -2) * self._pitch
        return QRectF(MARGIN, top, self.axis.pixels, self._pitch - 1)

    def bar_of(self, event: Event, level: int = 0, levels: int = 1) -> Bar:
        left, right = self.axis.x_at(event.start), self.axis.x_at(end_of(event))
        lane = self.lane_of(event.behaviour)
        left, width = (left - 4, 8) if event.stop is None else (left, max(right - left, 2))
        return Bar(event, QRectF(left, lane.top() + level * lane.height() / levels, width, lane.height() / levels))

    def backdrop(self, widget: QWidget) -> QPixmap:
        scoring, colours = self._scoring, theme.current()
        pixmap = QPixmap(widget.size() * widget.devicePixelRatioF())
        pixmap.setDevicePixelRatio(widget.devicePixelRatioF())
        pixmap.fill(QColor(colours.window))
        with QPainter(pixmap) as painter:
            if (axis := self.axis).zoom > 1:
                left, width = MARGIN + axis.start / axis.whole * axis.pixels, max(axis.pixels / axis.zoom, 3)
                painter.fillRect(QRectF(left, 0, width, RULER - 1), QColor(colours.accent))
            for behaviour in self._behaviours:
                lane = self.lane_of(behaviour.name)
                painter.fillRect(lane, QColor(colours.raised if behaviour is scoring.behaviour else colours.panel))
                painter.setPen(QColor(colours.muted))
                key = f"{behaviour.key}   " if scoring.with_keys and behaviour.key else ""
                lefts = (bar.rect.left() for bar in self.bars if bar.event.behaviour == behaviour.name)
                lane.setRight(min(lefts, default=lane.right()))
                _write(painter, lane, key + behaviour.name)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for bar in sorted(self.bars, key=lambda bar: bar.event == scoring.selected):
                self.draw(painter, bar, bar.event == scoring.selected)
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

    def _stacked(self, events: list[Event]) -> list[Bar]:
        """Events that overlap, such as two subjects', share their lane's height."""
        bars: list[Bar] = []
        group: list[tuple[Event, int]] = []
        ends: list[float] = []
        for event in (*events, None):
            if not event or event.start > max(ends, default=0) - INSTANT:
                bars += [self.bar_of(each, level, len(ends)) for each, level in group]
                group, ends = [], []
            if event:
                level = next((n for n, end in enumerate(ends) if event.start > end - INSTANT), len(ends))
                ends[level : level + 1] = [max(end_of(event), event.start + 2 * INSTANT)]
                group.append((event, level))
        return bars


def _write(painter: QPainter, rect: QRectF, words: str) -> None:
    if rect.height() >= LEAST_FOR_TEXT and rect.width() > 30:
        font = painter.font()
        font.setPixelSize(min(11, int(rect.height()) - 2))
        painter.setFont(font)
        words = painter.fontMetrics().elidedText(words, Qt.TextElideMode.ElideRight, int(rect.width()) - 8)
        painter.drawText(rect.adjusted(5, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, words)
