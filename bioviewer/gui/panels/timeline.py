"""The whole video at a glance: scores above, labels and keyframes below. Drag to seek."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QLineF, QRectF, Qt
from PySide6.QtGui import (
    QBrush,
    QColor,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPixmap,
    QResizeEvent,
)
from PySide6.QtWidgets import QWidget

from bioviewer.gui import theme
from bioviewer.gui.models.display import Switch
from bioviewer.gui.models.session import Session
from bioviewer.gui.panels.label_lane import LabelLane

MARGIN = 6
SCORES = (2, 22)  # top and height
LABELS = (27, 12)


class Timeline(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__(
            toolTip="Above: the best score, bright where detected; lines mark cuts and the report's windows.\n"
            "Below: labels and keyframes; checked frames are tinted, and orange marks the least sure box."
        )
        self.setFixedHeight(41)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self._session = session
        self._backdrop: QPixmap | None = None
        self._lane = LabelLane(self.x_of, LABELS[0] + LABELS[1] / 2)
        labelling = session.labelling
        for signal in (session.detections.scores_changed, labelling.changed, labelling.selection_changed):
            signal.connect(self._invalidate)
        session.display.changed.connect(self._invalidate)
        session.playback.frame_shown.connect(self.update)

    def x_of(self, frames: np.ndarray | slice | int) -> np.ndarray:
        video = self._session.video
        assert video
        return MARGIN + video.times[frames] / max(video.times[-1], 1e-9) * (self.width() - 2 * MARGIN)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if video := self._session.video:
            share = (event.position().x() - MARGIN) / (self.width() - 2 * MARGIN)
            self._session.playback.seek(video.frame_at(share * video.times[-1] + 0.5 / video.fps), scrubbing=True)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._invalidate()

    def changeEvent(self, event: QEvent) -> None:
        self._invalidate()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._session.video:
            return
        self._backdrop = self._backdrop or self._draw_backdrop()
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._backdrop)
            x = float(self.x_of(self._session.playback.frame))
            painter.setPen(QPen(QColor(theme.current().text), 2))
            painter.drawLine(QLineF(x, 0, x, self.height()))

    def _invalidate(self) -> None:
        self._backdrop = None
        self.update()

    def _draw_backdrop(self) -> QPixmap:
        pixmap = QPixmap(self.size() * self.devicePixelRatioF())
        pixmap.setDevicePixelRatio(self.devicePixelRatioF())
        pixmap.fill(QColor(theme.current().window))
        with QPainter(pixmap) as painter:
            for top, height in (SCORES, LABELS):
                painter.fillRect(QRectF(MARGIN, top, self.width() - 2 * MARGIN, height), QColor(theme.current().panel))
            self._draw_scores(painter)
            self._draw_spans(painter)
            self._draw_labels(painter)
        return pixmap

    def _draw_scores(self, painter: QPainter) -> None:
        detections, video, colours = self._session.detections, self._session.video, theme.current()
        assert video
        analysed = detections.analysis.frames if detections.analysis else 0
        top, height = SCORES
        if analysed < video.frame_count:
            left = float(self.x_of(analysed))
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QBrush(QColor(colours.line), Qt.BrushStyle.BDiagPattern))
            painter.drawRect(QRectF(left, top, self.width() - MARGIN - left, height))
        if not detections.analysis or not detections.scores:
            return
        best = np.zeros(video.frame_count)
        np.maximum.at(best, detections.analysis.candidates.frame, detections.scores.score)
        # Each column shows the best of its frames, so that a short visit in a long video stays visible.
        columns = np.arange(MARGIN, self.width() - MARGIN)
        firsts = np.searchsorted(self.x_of(slice(None)), columns + 1e-6, side="right") - 1
        peaks = np.maximum.reduceat(best, firsts)
        detected = peaks >= detections.settings.detection_tau
        for chosen, colour in (
            (detected, QColor(colours.accent)),
            (~detected, theme.faded(colours.muted, 0.45)),
        ):
            _draw_columns(painter, columns[chosen], top + height, peaks[chosen] * height, colour)

    def _draw_spans(self, painter: QPainter) -> None:
        """Lines where shots and the report's windows begin, and a band over the checked frames."""
        analysis, labels, colours = (
            self._session.detections.analysis,
            self._session.labelling.labels,
            theme.current(),
        )
        for frames, colour in ((analysis.windows, theme.DOUBT), (analysis.cuts, colours.text)) if analysis else ():
            xs = np.unique(self.x_of(frames).round())
            # Hundreds of whole lines would hide the scores.
            length = SCORES[1] if len(xs) < self.width() / 8 else 3
            _draw_columns(painter, xs, SCORES[0] + length, np.full(len(xs), length), QColor(colour))
        for span in labels.checked if labels else ():
            left, right = self.x_of(np.array(span)).tolist()
            painter.fillRect(
                QRectF(left - 1, LABELS[0], right - left + 2, LABELS[1]), theme.faded(colours.accent, 0.35)
            )

    def _draw_labels(self, painter: QPainter) -> None:
        labelling = self._session.labelling
        if labelling.labels and Switch.LABELS in self._session.display:
            self._lane.paint(painter, labelling.labels, labelling.selected)


def _draw_columns(painter: QPainter, xs: np.ndarray, bottom: float, heights: np.ndarray, colour: QColor) -> None:
    ys = np.stack([np.full(len(xs), bottom), bottom - heights], axis=1)
    path = pg.arrayToQPath(np.repeat(xs + 0.5, 2), ys.ravel().astype(float), connect="pairs", finiteCheck=False)
    painter.strokePath(path, QPen(colour, 1, Qt.PenStyle.SolidLine, Qt.PenCapStyle.FlatCap))
