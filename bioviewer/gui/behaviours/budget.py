"""The time budget, as a table and a plot."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPixmap, QShowEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QHeaderView,
    QScrollArea,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from bioviewer.ethogram.budget import BudgetRow, time_budget
from bioviewer.ethogram.events import Scored
from bioviewer.files import replacing
from bioviewer.gui import theme
from bioviewer.gui.actions import dialogs
from bioviewer.gui.behaviours.folder import Folder
from bioviewer.gui.behaviours.parts import Tool, align_figures, table_of
from bioviewer.gui.behaviours.wording import lasting
from bioviewer.gui.models.session import Session
from bioviewer.gui.widgets import badge, choice, row, text
from bioviewer.wording import counted

COLUMNS = ["Behaviour", "Subject", "Count", "Total (s)", "Mean (s)", "SD (s)", "Share"]
MEASURES = {"Total duration": "total", "Mean duration": "mean", "Count": "count"}
PITCH = 28

Bars = list[tuple[str, float, str, QColor]]
"""Name, length, the length in words, and colour."""


class BarPlot(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.bars: Bars = []
        self.title = ""

    def show_bars(self, title: str, bars: Bars) -> None:
        self.title, self.bars = title, bars
        self.setMinimumHeight(PITCH * (len(bars) + 1) + 20)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, metrics = theme.current(), self.fontMetrics()
        left = min(max((metrics.horizontalAdvance(bar[0]) for bar in self.bars), default=0), 220) + 24
        scale = (self.width() - left - 96) / (max((bar[1] for bar in self.bars), default=0) or 1)
        middle = Qt.AlignmentFlag.AlignVCenter
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(self.rect(), QColor(colours.panel))
            painter.setPen(QColor(colours.muted))
            painter.drawText(QRectF(12, 4, self.width(), PITCH), middle, self.title)
            painter.fillRect(QRectF(left - 1, PITCH + 8, 1, PITCH * len(self.bars)), QColor(colours.line))
            for number, (name, length, words, colour) in enumerate(self.bars, 1):
                top = 8 + number * PITCH
                painter.fillRect(QRectF(left, top + 5, length * scale, PITCH - 10), colour)
                painter.setPen(QColor(colours.text))
                name = metrics.elidedText(name, Qt.TextElideMode.ElideRight, left - 20)
                painter.drawText(QRectF(0, top, left - 10, PITCH), middle | Qt.AlignmentFlag.AlignRight, name)
                painter.setPen(QColor(colours.muted))
                painter.drawText(QRectF(left + length * scale + 8, top, 90, PITCH), middle, words)

    def save(self, path: Path) -> None:
        """At three times the size on screen, for print."""
        picture = QPixmap(QSize(self.width(), self.minimumHeight()) * 3)
        picture.setDevicePixelRatio(3)
        self.render(picture)
        with replacing(path) as draft:
            picture.save(str(draft), "PNG")


class BudgetWindow(QDialog):
    def __init__(self, parent: QWidget, session: Session, folder: Folder) -> None:
        super().__init__(parent)
        self.setWindowTitle("Time budget")
        self.resize(700, 580)
        self._session, self._folder = session, folder
        self.rows: list[BudgetRow] = []
        self.scope = choice(["All videos in the folder", "This video"], "Which videos to count")
        self.measure = choice(list(MEASURES), "What the plot shows")
        self.by_subject = QCheckBox("By subject")
        self.table = table_of(COLUMNS)
        self.table.setSelectionMode(QTreeWidget.SelectionMode.NoSelection)
        self.table.header().setStretchLastSection(False)
        self.table.header().setDefaultSectionSize(84)
        self.table.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        align_figures(self.table.headerItem(), 2)
        self.plot, self.summary = BarPlot(), text(role="muted")
        scroll = QScrollArea(widgetResizable=True)
        scroll.setWidget(self.plot)
        self.export = Tool("Export CSV…", "tray-arrow-down", self._export)
        self.save_plot = Tool("Save the plot…", "image-outline", self._save_plot)
        layout = QVBoxLayout(self)
        layout.setSpacing(10)
        layout.addLayout(row(self.scope, self.by_subject, None, text("Plot", "muted"), self.measure, spacing=10))
        layout.addWidget(self.table, 1)
        layout.addWidget(scroll, 1)
        layout.addLayout(row(self.summary, None, self.save_plot, self.export))
        for signal in (self.scope.activated, self.measure.activated, self.by_subject.toggled, folder.changed):
            signal.connect(self._show)
        session.project.changed.connect(self._note_ethogram)
        folder.left.connect(self.close)
        self._ethogram = session.project.value.ethogram
        self._is_read = False

    def showEvent(self, event: QShowEvent) -> None:
        self._is_read = False
        self._show()
        self._folder.read(self._finish_reading)

    def _finish_reading(self) -> None:
        self._is_read = True
        self._show()

    def _note_ethogram(self) -> None:
        if self._ethogram is not self._session.project.value.ethogram:
            self._ethogram = self._session.project.value.ethogram
            self._show()

    def _videos(self) -> list[Scored]:
        videos, video = list(self._folder.scored.values()), self._session.video
        if self.scope.currentIndex():
            return [each for each in videos if video and each.video.path == video.path]
        return videos if self._is_read else []

    def _show(self) -> None:
        if not self.isVisible():
            return
        videos, ethogram = self._videos(), self._folder.ethogram
        self.rows = time_budget(videos, ethogram, by_subject=self.by_subject.isChecked())
        colours, bars = {b.name: QColor(b.colour) for b in ethogram.behaviours}, []
        self.table.clear()
        self.table.setColumnHidden(1, not self.by_subject.isChecked())
        for each in self.rows:
            figures = zip((each.total, each.mean, each.deviation, each.share), (".2f",) * 3 + (".1%",), strict=True)
            cells = ["–" if figure is None else format(figure, style) for figure, style in figures]
            item = QTreeWidgetItem(self.table, [each.behaviour, each.subject or "–", str(each.count), *cells])
            item.setIcon(0, badge(colours[each.behaviour]))
            item.setSizeHint(0, QSize(0, 24))
            align_figures(item, 2)
            if (value := getattr(each, MEASURES[self.measure.currentText()])) is not None:
                name = f"{each.subject}: " * bool(each.subject) + each.behaviour
                bars.append(
                    (name, value, str(value) if isinstance(value, int) else lasting(value), colours[each.behaviour])
                )
        self.plot.show_bars(self.measure.currentText(), bars)
        seconds = [each.video.duration for each in videos if each.events]
        words = f"{len(seconds)} of {counted(len(videos), 'video')} scored. Shares are of {lasting(sum(seconds))}."
        self.summary.setText(words if seconds else "Nothing is scored yet." if self._is_read else "Reading the labels…")
        for tool in (self.export, self.save_plot):
            tool.setEnabled(bool(self.rows))

    def _ask(self, title: str, suffix: str) -> Path | None:
        video, root = self._session.video, self._folder.root or Path.home()
        stem = video.path.stem if video and self.scope.currentIndex() else root.name
        return dialogs.ask_to_save(self, title, root / f"{stem}-time-budget{suffix}")

    def _export(self) -> None:
        from bioviewer.ethogram.exchange import write_time_budget

        if path := self._ask("Export the time budget", ".csv"):
            self._session.run("Exporting…", partial(write_time_budget, self.rows, path), lambda _: self._tell(path))

    def _save_plot(self) -> None:
        if path := self._ask("Save the plot", ".png"):
            try:
                self.plot.save(path)
            except OSError as error:
                return self.summary.setText(f"{path.name} cannot be saved: {error.strerror}.")
            self._tell(path)

    def _tell(self, path: Path) -> None:
        self.summary.setText(f"Saved {path.name}.")
