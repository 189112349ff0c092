"""Small widgets that several panels use."""

from html import escape

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QRectF, Qt, Signal
from PySide6.QtGui import QAction, QColor, QIcon, QKeyEvent, QPainter, QPaintEvent, QPen, QPixmap, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QApplication,
    QComboBox,
    QDoubleSpinBox,
    QHBoxLayout,
    QLabel,
    QSizePolicy,
    QSlider,
    QToolButton,
    QTreeView,
    QWidget,
)

from bioviewer.gui import theme


def text(content: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    """A label that never reads its text as markup. `role` picks a rule of the style sheet."""
    label = QLabel(content, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    label.setProperty("role", role)
    return label


class Elided(QLabel):
    """A line that asks for no room, and ends in an ellipsis where it has too little."""

    def __init__(self, role: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def paintEvent(self, event: QPaintEvent) -> None:
        words = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.contentsRect().width())
        with QPainter(self) as painter:
            painter.drawText(self.contentsRect(), Qt.AlignmentFlag.AlignVCenter, words)


def plain_tip(content: str) -> str:
    """Tooltips guess whether they are markup, so users' text has to be escaped as such."""
    return f"<p style='white-space:pre'>{escape(content)}</p>"


def button(action: QAction, *, with_text: bool = False) -> QToolButton:
    result = QToolButton()
    result.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    result.setDefaultAction(action)
    if with_text:
        result.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        result.setProperty("role", "framed")
    return result


def choice(options: list[str], tip: str) -> QComboBox:
    """It never takes the focus, so the keys stay with the video."""
    box = QComboBox()
    box.addItems(options)
    box.setToolTip(tip)
    box.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return box


def row(*items: QWidget | None, spacing: int = 6) -> QHBoxLayout:
    """The widgets side by side; None is empty space that stretches."""
    layout = QHBoxLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    for item in items:
        layout.addWidget(item) if item else layout.addStretch()
    return layout


def badge(colour: QColor, mark: str = "") -> QIcon:
    pixmap = QPixmap(48, 48)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        painter.drawRoundedRect(QRectF(1, 1, 46, 46) if mark else QRectF(9, 9, 30, 30), 12, 12)
        font = QApplication.font()
        font.setPixelSize(34)
        font.setBold(True)
        painter.setFont(font)
        painter.setPen(theme.ink_on(colour))
        painter.drawText(pixmap.rect(), Qt.AlignmentFlag.AlignCenter, mark)
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)
    return icon


class Table(QTreeView):
    def __init__(self) -> None:
        super().__init__(rootIsDecorated=False, uniformRowHeights=True, allColumnsShowFocus=True)
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)


def line_pen(colour: QColor | str, width: float, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> QPen:
    """pyqtgraph's pens count the screen's own pixels, so on a dense screen they would be half as thick."""
    return pg.mkPen(colour, width=width * QApplication.primaryScreen().devicePixelRatio(), style=style)


class Plots(pg.GraphicsLayoutWidget):
    """Plain plots side by side, in the theme's colours."""

    def __init__(self, titles: list[str]) -> None:
        self.plots: list[pg.PlotItem] = []
        super().__init__()
        self.ci.setContentsMargins(2, 2, 6, 2)
        for _ in titles:
            self.plots.append(plot := self.addPlot(enableMenu=False))
            plot.setMouseEnabled(x=False, y=False)
            plot.hideButtons()
        self.set_titles(titles)

    def set_titles(self, titles: list[str]) -> None:
        self.titles, colours = titles, theme.current()
        self.setBackground(colours.window)
        for plot, title in zip(self.plots, titles, strict=True):
            plot.setTitle(title or None, color=colours.text, size=f"{QApplication.font().pointSizeF()}pt")
            plot.vb.setBackgroundColor(colours.panel)
            for axis in map(plot.getAxis, ("left", "bottom")):
                axis.setPen(colours.line)
                axis.setTextPen(colours.muted)
                axis.enableAutoSIPrefix(False)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.plots:
            self.set_titles(self.titles)
        super().changeEvent(event)


class _Slider(QSlider):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling the panel must not change a threshold on the way


class _Number(QDoubleSpinBox):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        super().keyPressEvent(event)
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.clearFocus()  # hands the digit and arrow keys back to the window


class NumberSlider(QWidget):
    """A titled slider with its value beside it, which can also be typed."""

    edited = Signal(float)

    def __init__(self, title: str, low: float, high: float, decimals: int, title_width: int = 18) -> None:
        super().__init__()
        self._unit = 10**-decimals
        self.slider = _Slider(Qt.Orientation.Horizontal)
        self.slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.slider.setRange(round(low / self._unit), round(high / self._unit))
        self.slider.setAccessibleName(title)
        self.number = _Number(decimals=decimals, minimum=low, maximum=high, singleStep=self._unit)
        self.number.setButtonSymbols(QDoubleSpinBox.ButtonSymbols.NoButtons)
        self.number.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.number.setKeyboardTracking(False)
        self.number.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.number.setFixedWidth(54)
        label = text(title, "muted")
        label.setMinimumWidth(title_width)
        self.setLayout(row(label, self.slider, self.number))
        self.slider.valueChanged.connect(lambda ticks: self.number.setValue(ticks * self._unit))
        self.number.valueChanged.connect(self._edit)

    def show_value(self, value: float) -> None:
        for widget in (self.slider, self.number):
            widget.blockSignals(True)
        self.slider.setValue(round(value / self._unit))
        self.number.setValue(value)
        for widget in (self.slider, self.number):
            widget.blockSignals(False)

    def _edit(self, value: float) -> None:
        self.show_value(value)
        self.edited.emit(value)
