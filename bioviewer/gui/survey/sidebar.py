"""The shelves and the cameras, each with its count, which narrow the table."""

from collections import Counter

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QColor, QShowEvent
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem, QVBoxLayout, QWidget

from bioviewer.gui import theme
from bioviewer.gui.survey.surveying import Surveying
from bioviewer.gui.widgets import plain_tip, text
from bioviewer.labels.project.model import folder_of, lineage
from bioviewer.survey.reviewing import Shelf

ICONS = {
    Shelf.ALL: "filmstrip-box-multiple",
    Shelf.TO_REVIEW: "inbox-outline",
    Shelf.DETECTED: "paw",
    Shelf.NEAR_MISS: "approximately-equal",
    Shelf.EMPTY: "weather-windy",
    Shelf.CONFIRMED: "check",
    Shelf.UNSURE: "help",
    Shelf.REJECTED: "close",
    Shelf.WAITING: "timer-sand",
    Shelf.TROUBLE: "alert-outline",
}
KEY = Qt.ItemDataRole.UserRole
MOST_UNFOLDED = 12  # folders


class Sidebar(QWidget):
    shelf_chosen = Signal()

    def __init__(self, survey: Surveying) -> None:
        super().__init__()
        self._survey = survey
        self.shelf_list, self.camera_list = _list(), _list()
        self.shelves = {shelf: _item(self.shelf_list, shelf, shelf) for shelf in Shelf}
        self.cameras: dict[str, QTreeWidgetItem] = {}
        self._heading = text("Cameras", "heading")
        self._heading.setContentsMargins(6, 10, 0, 2)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(8, 0, 8, 8)
        layout.setSpacing(2)
        for widget, stretch in ((self.shelf_list, 0), (self._heading, 0), (self.camera_list, 100)):
            layout.addWidget(widget, stretch)
        layout.addStretch(1)
        self.setFixedWidth(self.fontMetrics().horizontalAdvance(f"{Shelf.EMPTY} 00,000") + 60)
        self.shelf_list.currentItemChanged.connect(self.shelf_chosen)
        self.camera_list.currentItemChanged.connect(lambda item: survey.choose_camera(item.data(0, KEY)))
        survey.opened.connect(self._begin)
        survey.ranked.connect(self._count)

    @property
    def shelf(self) -> Shelf:
        item = self.shelf_list.currentItem()
        return Shelf(item.data(0, KEY)) if item else Shelf.ALL

    def showEvent(self, event: QShowEvent) -> None:
        self._paint()
        self.shelf_list.setFixedHeight(len(Shelf) * self.shelf_list.sizeHintForRow(0) + 2)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.isVisible():
            self._paint()

    def _begin(self) -> None:
        self.cameras = {}
        self.camera_list.blockSignals(True)
        self.camera_list.clear()
        if listing := self._survey.listing:
            counts = Counter[str]()
            for folder, count in Counter(listing.folders).items():
                counts.update({above: count for above in lineage(folder) if listing.top in lineage(above)})
            for folder in sorted(counts):
                parent = self.camera_list if folder == listing.top else self.cameras[folder_of(folder)]
                title = "All cameras" if folder == listing.top else folder.rpartition("/")[2]
                self.cameras[folder] = item = _item(parent, title, folder)
                item.setText(1, f"{counts[folder]:,}")
                item.setExpanded(folder == listing.top or len(counts) <= MOST_UNFOLDED)
            self.camera_list.setCurrentItem(self.cameras[listing.top])
        self.camera_list.blockSignals(False)
        for widget in (self._heading, self.camera_list):
            widget.setVisible(len(self.cameras) > 1)
        self.shelf_list.setCurrentItem(self.shelves[Shelf.ALL])
        self._paint()

    def _paint(self) -> None:
        for shelf, item in self.shelves.items():
            item.setIcon(0, theme.icon(ICONS[shelf]))
        for item in (*self.shelves.values(), *self.cameras.values()):
            item.setForeground(1, QColor(theme.current().muted))
        self._count()

    def _count(self) -> None:
        if self._survey.ranking and self.isVisible():
            inside = self._survey.in_camera()
            for shelf, item in self.shelves.items():
                count = int((self._survey.shelves[shelf] & inside).sum())
                item.setText(1, f"{count:,}" if count else "")


def _list() -> QTreeWidget:
    tree = QTreeWidget(columnCount=2)
    tree.setHeaderHidden(True)
    tree.setRootIsDecorated(False)
    tree.setUniformRowHeights(True)
    tree.setIndentation(14)
    tree.setProperty("role", "sidebar")
    tree.setAllColumnsShowFocus(True)
    tree.header().setStretchLastSection(False)
    tree.header().setMinimumSectionSize(10)
    tree.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
    tree.header().resizeSection(1, tree.fontMetrics().horizontalAdvance("00,000") + 10)
    return tree


def _item(parent: QTreeWidget | QTreeWidgetItem, title: str, key: str) -> QTreeWidgetItem:
    item = QTreeWidgetItem(parent, [title])
    item.setData(0, KEY, str(key))
    item.setToolTip(0, plain_tip(title))
    item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
    return item
