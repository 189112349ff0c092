"""Which videos the table shows, and in what order."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt

from bioviewer.gui.survey.columns import COLUMNS, SCORE, Cell
from bioviewer.gui.survey.surveying import Surveying
from bioviewer.gui.widgets import plain_tip
from bioviewer.labels.project.model import plain_name
from bioviewer.survey.ranking import Ranking
from bioviewer.survey.reviewing import Shelf

Index = QModelIndex | QPersistentModelIndex
DISPLAY, TIP = Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole


class Rows(QAbstractTableModel):
    def __init__(self, survey: Surveying, parent: QObject) -> None:
        super().__init__(parent)
        self.videos: list[int] = []
        self.shelf, self.search = Shelf.ALL, ""
        self.column, self.descending = SCORE, True
        self._survey = survey

    def wanted(self) -> list[int]:
        survey = self._survey
        if not (ranking := survey.ranking):
            return []
        shown = survey.shelves[self.shelf] & survey.in_camera()
        for word in plain_name(self.search).casefold().split():
            shown &= [word in text.casefold() for text in _searchable(ranking)]
        indices = np.flatnonzero(shown)
        keys = np.asarray(self._keys(ranking))[indices]
        if keys.dtype.kind == "U":
            keys = np.where(keys == "", np.nan, np.unique(keys, return_inverse=True)[1])
        # Either way round, blanks come last and ties stay in order of name.
        return indices[np.argsort(-keys if self.descending else keys, kind="stable")].tolist()

    def replace(self, videos: list[int]) -> None:
        self.beginResetModel()
        self.videos = videos
        self.endResetModel()

    def cell(self, index: Index) -> Cell:
        ranking = self._survey.ranking
        return COLUMNS[index.column()].cell(self._survey, ranking, self.videos[index.row()]) if ranking else Cell()

    def rowCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(self.videos)

    def columnCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return len(COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role != DISPLAY or orientation != Qt.Orientation.Horizontal:
            return None
        return COLUMNS[section].title + (" ↓" if self.descending else " ↑") * (COLUMNS[section] is self.column)

    def data(self, index: Index, role: int = 0) -> Any:
        if role == TIP:
            return plain_tip(tip) if (tip := self.cell(index).tip) else None
        return self.cell(index).text if role == DISPLAY else None

    def _keys(self, ranking: Ranking) -> Any:
        if self.column.keys:
            return self.column.keys(self._survey, ranking)
        return [self.column.cell(self._survey, ranking, index).text for index in range(len(ranking.listing))]


def _searchable(ranking: Ranking) -> list[str]:
    """A video is found by its name, its folder, its date, and why it failed."""
    pairs = zip(ranking.listing.short_names, ranking.results, strict=True)
    return [f"{name} {result.captured[:19]} {result.reason}" if result else name for name, result in pairs]
