"""Widgets for an evaluation's tables and its precision-recall plot."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QResizeEvent

from bioviewer.evaluation.judging import Judgement
from bioviewer.evaluation.tables import Table
from bioviewer.gui import theme, widgets

Index = QModelIndex | QPersistentModelIndex
MOST_POINTS = 300
MEASURED_ROWS = 200
PADDING, SHORTEST_NAME = 8, 70  # pixels
FOOT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignBottom


class _Cells(QAbstractTableModel):
    def __init__(self, narrow: bool) -> None:
        super().__init__()
        self._narrow = narrow
        self.header: list[str] = []
        self.cells: list[list[str]] = []

    def rowCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(self.cells)

    def columnCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return len(self.header)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        title = "\n".join(self.header[section].rsplit(" ", self._narrow))
        return {Qt.ItemDataRole.DisplayRole: title, Qt.ItemDataRole.TextAlignmentRole: FOOT}.get(Qt.ItemDataRole(role))

    def data(self, index: Index, role: int = 0) -> Any:
        if role == Qt.ItemDataRole.ToolTipRole:
            return widgets.plain_tip("\n".join(map(": ".join, zip(self.header, self.cells[index.row()], strict=True))))
        return self.cells[index.row()][index.column()] if role == Qt.ItemDataRole.DisplayRole else None


class FigureTable(widgets.Table):
    def __init__(self, *, narrow: bool = False) -> None:
        """A `narrow` one has its headings on two lines and fits its columns to its width."""
        super().__init__()
        self._cells, self._narrow = _Cells(narrow), narrow
        self.setProperty("role", "narrow" if narrow else "roomy")
        self.setModel(self._cells)
        self.header().setMinimumSectionSize(24)
        self.header().setResizeContentsPrecision(30)

    def show_table(self, table: Table | None) -> None:
        header, cells = (table.header, table.cells) if table else ([], [])
        if (header, cells) != (self._cells.header, self._cells.cells):
            place = self.verticalScrollBar().value()
            self._cells.beginResetModel()
            self._cells.header, self._cells.cells = header, cells
            self._cells.endResetModel()
            self._fit()
            self.verticalScrollBar().setValue(place)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        header, width_of = self._cells.header, self.fontMetrics().horizontalAdvance
        if not self._narrow:
            for column in range(len(header)):
                self.resizeColumnToContents(column)
            return
        columns = zip(header, *self._cells.cells[:MEASURED_ROWS], strict=True)
        widths = [PADDING + max(map(width_of, [*title.rsplit(" ", 1), *cells])) for title, *cells in columns]
        spare = self.viewport().width() - sum(widths)
        if spare < 0 and "Video" in header:  # long names would push the frames out of sight
            column = header.index("Video")
            widths[column] = max(widths[column] + spare, SHORTEST_NAME)
        for column, width in enumerate(widths):
            self.setColumnWidth(column, width + max(spare, 0) // len(widths))


class PrecisionRecall(widgets.Plots):
    """A curve for each method, with a dot at its threshold."""

    def __init__(self) -> None:
        super().__init__([""])
        self._plot = self.plots[0]
        self._plot.setRange(xRange=(0, 1), yRange=(0, 1.12), padding=0.03)  # with room for the legend
        self._plot.setLabels(left="Pixel precision", bottom="Pixel recall")
        self._legend = self._plot.addLegend(offset=(-1, 1), colCount=3)
        self._legend.layout.setContentsMargins(0, 0, 0, 0)
        for side in ("left", "bottom"):
            self._plot.getAxis(side).setTicks([[(0, "0"), (0.5, "0.5"), (1, "1")]])
        self.setMinimumHeight(130)

    def show_curves(self, judgements: dict[str, Judgement]) -> None:
        self._plot.clear()
        self._legend.setLabelTextColor(theme.current().text)
        for number, (name, judgement) in enumerate(judgements.items(), 1):
            colour, curve = theme.track_colour(number), judgement.pixels
            self._plot.plot(*curve.thinned(MOST_POINTS), pen=widgets.line_pen(colour, 2), name=name, antialias=True)
            precision, recall = curve.at(judgement.settings.detection_tau)
            if recall > 0:
                self._plot.plot([recall], [precision], symbolBrush=colour, symbolPen=None, symbolSize=9)
