"""The timeline's lane of labelled tracks, drawn from arrays so that 100,000 keyframes cost no more than ten."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from bioviewer.gui import theme
from bioviewer.labels.model import Labels
from bioviewer.labels.stretches import least_sure
from bioviewer.labels.track import Track
from bioviewer.runs import split_at_gaps
from bioviewer.vocabulary import Category

MARK = 4  # half a keyframe's diamond


class Outline(NamedTuple):
    track: Track
    spans: np.ndarray
    """(N, 3): first frame, last frame and category's number, wherever it is present."""
    anchors: np.ndarray

    @classmethod
    def of(cls, track: Track) -> "Outline":
        spans = []
        for first, last in track.present_spans():
            starts = [first, *(frame for frame, _ in track.category_changes if first < frame <= last)]
            spans += [(a, b, track.category_at(a).number) for a, b in zip(starts, [*starts[1:], last], strict=True)]
        anchors = [key.frame for key in track.keyframes if key.is_anchor]
        return cls(track, np.array(spans, int).reshape(-1, 3), np.array(anchors, int))


class LabelLane:
    def __init__(self, x_of: Callable[[np.ndarray], np.ndarray], middle: float) -> None:
        self._x_of, self._middle = x_of, middle
        self._outlines: dict[int, Outline] = {}

    def paint(self, painter: QPainter, labels: Labels, selected: Track | None) -> None:
        self._outlines = {id(t): self._outlines.get(id(t)) or Outline.of(t) for t in labels.tracks}
        if not labels.tracks:
            return
        self._paint_spans(painter, np.vstack([each.spans for each in self._outlines.values()]), 0.3 if selected else 1)
        if selected:
            self._paint_spans(painter, self._outlines[id(selected)].spans, 1)
        shown = [self._outlines[id(selected)]] if selected else self._outlines.values()
        xs = self._x_of(np.concatenate([each.anchors for each in shown]))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        # Keyframes too close to tell apart share one mark.
        marks = np.zeros(int(xs.max(initial=0)) // (2 * MARK + 1) + 1)
        marks[xs.astype(int) // (2 * MARK + 1)] = xs
        for x in marks[marks > 0].tolist():
            self._paint_diamond(painter, x, MARK, QColor(theme.current().text))
        if selected and (key := least_sure(labels, selected)):
            self._paint_diamond(painter, float(self._x_of(np.array(key.frame))), MARK + 2, QColor(theme.DOUBT))

    def _paint_spans(self, painter: QPainter, spans: np.ndarray, opacity: float) -> None:
        for category in Category:
            left, right = self._x_of(spans[spans[:, 2] == category.number, :2]).astype(int).T
            size = right.max(initial=0) + 2
            columns = np.flatnonzero(np.cumsum(np.bincount(left, None, size) - np.bincount(right + 1, None, size)))
            for run in split_at_gaps(columns, columns):
                colour = theme.faded(theme.CATEGORY_COLOURS[category], opacity)
                painter.fillRect(QRectF(run[0], self._middle - 2, len(run), 4), colour)

    def _paint_diamond(self, painter: QPainter, x: float, reach: float, colour: QColor) -> None:
        painter.setPen(QPen(QColor(theme.current().panel), 1, Qt.PenStyle.SolidLine))
        painter.setBrush(colour)
        steps = ((-reach, 0), (0, -reach), (reach, 0), (0, reach))
        painter.drawPolygon(QPolygonF([QPointF(x + across, self._middle + down) for across, down in steps]))
