"""The list of labelled tracks."""

from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QListView

from bioviewer.gui import theme
from bioviewer.gui.models.session import Session
from bioviewer.gui.widgets import badge, plain_tip
from bioviewer.gui.wording import CATEGORIES, track_title
from bioviewer.labels.track import Track

Index = QModelIndex | QPersistentModelIndex


class TrackModel(QAbstractListModel):
    def __init__(self) -> None:
        super().__init__()
        self.tracks: tuple[Track, ...] = ()
        self.badges = {c: badge(QColor(theme.CATEGORY_COLOURS[c]), term.symbol) for c, term in CATEGORIES.items()}

    def show(self, tracks: tuple[Track, ...]) -> None:
        if len(tracks) == len(self.tracks):
            self.tracks = tracks
        else:
            self.beginResetModel()
            self.tracks = tracks
            self.endResetModel()

    def rowCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(self.tracks)

    def data(self, index: Index, role: int = 0) -> Any:
        track = self.tracks[index.row()]
        if role == DISPLAY:
            return track_title(track)
        if role == DECORATION:
            return self.badges[track.category]
        if role == TIP:
            changes = [f"from frame {frame}: {CATEGORIES[c].name}" for frame, c in track.category_changes]
            return plain_tip("\n".join(filter(None, [CATEGORIES[track.category].name, *changes, track.notes])))
        return None


DISPLAY, DECORATION, TIP = (int(Qt.ItemDataRole[name]) for name in ("DisplayRole", "DecorationRole", "ToolTipRole"))


class TrackList(QListView):
    def __init__(self, session: Session) -> None:
        super().__init__(uniformItemSizes=True)
        self.setIconSize(QSize(16, 16))
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumHeight(50)
        self._session, self.rows = session, TrackModel()
        self.setModel(self.rows)
        self.pressed.connect(lambda index: session.show_track(self.rows.tracks[index.row()]))
        session.labelling.changed.connect(self._show)
        session.labelling.selection_changed.connect(self._show)

    def _show(self) -> None:
        labels, selected = self._session.labelling.labels, self._session.labelling.selected
        self.rows.show(labels.tracks if labels else ())
        position = next((row for row, track in enumerate(self.rows.tracks) if track is selected), -1)
        self.setCurrentIndex(self.rows.index(position))
        self.viewport().update()
