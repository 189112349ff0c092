"""The list of objects."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor

from bioviewer.gui import theme
from bioviewer.gui.models.display import Switch
from bioviewer.gui.models.session import Session
from bioviewer.gui.widgets import Table, badge
from bioviewer.gui.wording import clock

HEADERS = ("Object", "From", "For", "Best", "Status")
Index = QModelIndex | QPersistentModelIndex


class ObjectModel(QAbstractTableModel):
    """Best first, as of the last analysis: rows stay put while a threshold moves."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._detections, self._reviewing = session.detections, session.reviewing
        self._display = session.display
        self.tracks = np.empty(0, int)
        self._badges = [badge(QColor(colour)) for colour in theme.TRACK_COLOURS]

    def reload(self) -> None:
        self.beginResetModel()
        self.tracks = 1 + np.argsort(-self._detections.best_scores, kind="stable")
        self.endResetModel()

    def rowCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(self.tracks)

    def columnCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return len(HEADERS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        return HEADERS[section] if role == Qt.ItemDataRole.DisplayRole else None

    def data(self, index: Index, role: int = 0) -> Any:
        if role not in ROLES or not (analysis := self._detections.analysis):
            return None
        track, column = int(self.tracks[index.row()]), index.column()
        best = self._detections.best_scores[track - 1]
        detected = best >= self._detections.settings.detection_tau
        if role == Qt.ItemDataRole.DecorationRole:
            return self._badges[(track - 1) % len(self._badges)] if column == 0 else None
        if role == Qt.ItemDataRole.ForegroundRole:
            return None if detected and track not in self._reviewing.rejected else QColor(theme.current().muted)
        if HEADERS[column] == "Status":
            verdict = self._reviewing.verdict(track)
            is_hidden = verdict == "labelled" and Switch.LABELS not in self._display
            return verdict if verdict and not is_hidden else "detected" * bool(detected)
        start, end = analysis.video.times[analysis.candidates.frame[analysis.candidates.rows_of(track)][[0, -1]]]
        return (f"#{track}", clock(start), f"{end - start:.1f} s", f"{best:.2f}")[column]


ROLES = {int(Qt.ItemDataRole[name]) for name in ("DisplayRole", "DecorationRole", "ForegroundRole")}


class ObjectList(Table):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._is_following = False
        self._model = ObjectModel(session)
        self.setModel(self._model)
        self.header().setMinimumSectionSize(30)
        for column, widest in enumerate(("●  #0000", "0:00:00.00", "000.0 s", "0.00", "labelled")):
            self.setColumnWidth(column, self.fontMetrics().horizontalAdvance(widest) + 14)
        self.selectionModel().selectionChanged.connect(self._choose)
        session.detections.analysis_changed.connect(self._model.reload)
        session.detections.analysis_changed.connect(self._follow)
        session.detections.selection_changed.connect(self._follow)
        for signal in (session.detections.scores_changed, session.labelling.changed, session.display.changed):
            signal.connect(self.viewport().update)

    def _choose(self) -> None:
        detections, chosen = self._session.detections, self.selectionModel().selectedRows()
        if self._is_following or not chosen or not detections.analysis or not detections.scores:
            return
        detections.select(track := int(self._model.tracks[chosen[0].row()]))
        if detections.selected_row(self._session.playback.frame) is None:
            rows = detections.analysis.candidates.rows_of(track)
            self._session.playback.seek(
                detections.analysis.candidates.frame[rows][detections.scores.score[rows].argmax()]
            )

    def _follow(self) -> None:
        self._is_following = True
        rows = np.flatnonzero(self._model.tracks == self._session.detections.selected)
        self.setCurrentIndex(self._model.index(int(rows[0]), 0)) if len(rows) else self.clearSelection()
        self._is_following = False
