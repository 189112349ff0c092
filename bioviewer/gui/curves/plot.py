"""One plot: a line for each object, and a threshold to drag."""

from functools import cache
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QFont, QPainter, QPainterPath, QPen
from PySide6.QtWidgets import QApplication, QGraphicsItem

from bioviewer.gui import theme
from bioviewer.gui.widgets import line_pen
from bioviewer.gui.wording import Term

AXIS_WIDTH = 34


class Lines(pg.GraphicsObject):
    """Many lines as one item, kept as a picture so that the playhead can pass without redrawing them."""

    def __init__(self) -> None:
        super().__init__()
        self.strokes: list[tuple[QPen, QPainterPath]] = []
        self._bounds = QRectF()
        self.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)

    def set_strokes(self, strokes: list[tuple[QPen, QPainterPath]], bounds: QRectF) -> None:
        self.prepareGeometryChange()
        self.strokes, self._bounds = strokes, bounds
        self.update()

    def boundingRect(self) -> QRectF:
        return self._bounds

    def paint(self, painter: QPainter, *_: Any) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        to_screen = painter.transform()
        painter.resetTransform()
        ratio = self.getViewWidget().devicePixelRatioF()
        for pen, path in self.strokes:
            placed = to_screen.map(path)
            painter.setPen(QPen(pen.color(), 0, pen.style()))
            for x, y in _shifts(round(pen.width() * ratio)):
                painter.drawPath(placed.translated(x / ratio, y / ratio))


@cache
def _shifts(width: int) -> list[tuple[float, float]]:
    """Thin lines side by side are many times faster than one thick line. In the screen's own pixels."""
    ring = 0.4 * (width - 1) * np.exp(2j * np.pi * (np.arange(2 * width - 2) + 0.3) / max(2 * width - 2, 1))
    return [(0, 0), *zip(ring.imag.tolist(), ring.real.tolist(), strict=True)]


class MeasurePlot(pg.PlotItem):
    threshold_dragged = Signal(float)

    def __init__(self, term: Term, *, with_time: bool) -> None:
        super().__init__(enableMenu=False)
        self._term = term
        self._title = ""
        self.hideButtons()
        self.setMouseEnabled(x=True, y=False)
        self.vb.disableAutoRange()
        self.layout.setContentsMargins(0, 0, 8, 0)
        self.getAxis("left").setWidth(AXIS_WIDTH)
        self.getAxis("bottom").setStyle(showValues=with_time, tickLength=3 * with_time, maxTickLevel=0)
        self.getAxis("left").setStyle(tickLength=0, hideOverlappingLabels=False)
        self.lines = Lines()
        self.threshold = pg.InfiniteLine(angle=0, movable=True)
        self.threshold.setCursor(Qt.CursorShape.SizeVerCursor)
        self.threshold.setToolTip("Drag to move the threshold")
        self.threshold.addMarker("<|>", 1, 7)
        self.threshold.sigDragged.connect(lambda line: self.threshold_dragged.emit(line.value()))
        for item in (self.lines, self.threshold):
            self.addItem(item, ignoreBounds=True)
        self.top = 0.0
        self.titleLabel.setToolTip(term.meaning)

    def restyle(self) -> None:
        colours, font = theme.current(), QFont(QApplication.font())
        font.setPointSizeF(0.85 * font.pointSizeF())
        for side in ("left", "bottom"):
            axis = self.getAxis(side)
            axis.setPen(colours.line)
            axis.setTextPen(colours.muted)
            axis.setTickFont(font)
        self.vb.setBackgroundColor(colours.panel)
        self.threshold.setPen(line_pen(colours.muted, 1, Qt.PenStyle.DashLine))
        self.threshold.setHoverPen(line_pen(colours.accent, 2))

    def set_note(self, note: str) -> None:
        colours, term = theme.current(), self._term
        title = f"<b>{term.symbol}</b> {term.name} &nbsp;<span style='color:{colours.muted}'>{note}</span>"
        if title != self._title:
            self._title = title
            size = f"{QApplication.font().pointSizeF()}pt"
            self.setTitle(title, justify="left", color=colours.text, size=size)
            self.titleLabel.setMaximumHeight(22)
            self.layout.setRowFixedHeight(0, 22)

    def set_top(self, top: float) -> None:
        """Show values from 0 to `top`."""
        if top != self.top:
            self.top = top
            self.setYRange(0, top, padding=0.06)
            self.getAxis("left").setTicks([[(0, "0"), (top, f"{top:g}")]])


def tidy_top(values: np.ndarray, tau: float) -> float:
    """A round number that holds the threshold and nearly all the values."""
    high = float(np.quantile(values[:: len(values) // 5000 + 1], 0.99)) if len(values) else 1
    return next((top for top in (1, 1.5, 2, 3, 5, 10, 20, 50, 100) if max(high, tau) <= top), float(np.ceil(high)))
