"""The survey's table of videos."""

import numpy as np
from PySide6.QtCore import QItemSelection, QItemSelectionModel, QModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QAbstractItemView, QTableView

from bioviewer.gui import theme
from bioviewer.gui.survey.cells import ROW_HEIGHT, Cells
from bioviewer.gui.survey.columns import COLUMNS, SPLIT
from bioviewer.gui.survey.rows import Rows
from bioviewer.gui.survey.surveying import Surveying
from bioviewer.gui.survey.thumbnails import Thumbnails
from bioviewer.runs import split_at_gaps
from bioviewer.survey.reviewing import Shelf

Select = QItemSelectionModel.SelectionFlag
USUAL_DIGIT = 8  # pixels wide, in the font that the columns' widths are given for


class VideoTable(QTableView):
    refreshed = Signal()

    def __init__(self, survey: Surveying) -> None:
        super().__init__(showGrid=False)
        self.setTabKeyNavigation(False)
        self._survey = survey
        self._last_shown: int | None = None
        self.rows, self.thumbnails = Rows(survey, self), Thumbnails(self)
        self.setModel(self.rows)
        self.setItemDelegate(Cells(survey, self.rows, self.thumbnails, self))
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setHighlightSections(False)
        header.setFixedHeight(28)
        scale = self.fontMetrics().horizontalAdvance("0") / USUAL_DIGIT
        for number, column in enumerate(COLUMNS[1:], 1):
            header.resizeSection(number, round(column.width * scale))
        header.sectionResized.connect(self._fit)
        header.sectionClicked.connect(self._sort)
        self.activated.connect(self._open)
        survey.opened.connect(self._begin)
        survey.closing.connect(self.thumbnails.clear)
        survey.ranked.connect(self.refresh)
        survey.motions.read.connect(self.refresh)
        survey.stepping.changed.connect(self._note_video)
        for signal in (self.thumbnails.arrived, survey.running.changed):
            signal.connect(self.viewport().update)

    @property
    def chosen(self) -> list[int]:
        ranges = self.selectionModel().selection()
        spans = ((ranges.at(number).top(), ranges.at(number).bottom() + 1) for number in range(ranges.count()))
        return list(dict.fromkeys(video for first, stop in spans for video in self.rows.videos[first:stop]))

    def narrow(self, shelf: Shelf, search: str) -> None:
        self.rows.shelf, self.rows.search = shelf, search
        self.refresh()
        self.scrollToTop()

    def refresh(self) -> None:
        """The selection stays with its videos, and the view where it is."""
        if not self.isVisible():
            return
        if (videos := self.rows.wanted()) != self.rows.videos:
            chosen, row, scroll = self.chosen, self.currentIndex().row(), self.verticalScrollBar().value()
            current = self.rows.videos[row] if row >= 0 else None
            self.rows.replace(videos)
            self._select(chosen, current)
            self.updateGeometries()
            self.verticalScrollBar().setValue(scroll)
        self.setColumnHidden(COLUMNS.index(SPLIT), not self._survey.splits)
        self.viewport().update()
        self.refreshed.emit()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.refresh()
        if (video := self._last_shown) is not None and video in self.rows.videos:
            self._select([video], video)
            self.scrollTo(self.currentIndex())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.rows.videos:
            with QPainter(self.viewport()) as painter:
                painter.setPen(QColor(theme.current().muted))
                words = "No video matches the search." if self.rows.search.strip() else "No videos here."
                painter.drawText(self.viewport().rect(), Qt.AlignmentFlag.AlignCenter, words)

    def _fit(self) -> None:
        """The names take the width that is left; in a narrow window the table scrolls sideways."""
        others = sum(map(self.columnWidth, range(1, len(COLUMNS))))
        self.setColumnWidth(0, max(self.viewport().width() - others, COLUMNS[0].width))

    def _begin(self) -> None:
        self._last_shown = None
        self.rows.replace([])
        self.thumbnails.clear()

    def _note_video(self) -> None:
        if self._survey.current is not None:
            self._last_shown = self._survey.current

    def _select(self, videos: list[int], current: int | None) -> None:
        rows, selection = np.flatnonzero(np.isin(self.rows.videos, videos)), QItemSelection()
        for run in split_at_gaps(rows, rows):
            selection.select(self.rows.index(int(run[0]), 0), self.rows.index(int(run[-1]), len(COLUMNS) - 1))
        if current is not None and current in self.rows.videos:
            self.selectionModel().setCurrentIndex(self.rows.index(self.rows.videos.index(current), 0), Select.NoUpdate)
        self.selectionModel().select(selection, Select.ClearAndSelect)

    def _sort(self, section: int) -> None:
        rows, column = self.rows, COLUMNS[section]
        rows.column, rows.descending = column, not rows.descending if column is rows.column else column.descending
        self.horizontalHeader().viewport().update()
        self.narrow(rows.shelf, rows.search)

    def _open(self, index: QModelIndex) -> None:
        self._survey.stepping.browse(self.rows.videos, self.rows.videos[index.row()])
