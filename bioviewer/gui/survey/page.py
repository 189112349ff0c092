"""The survey's own page: shelves and cameras, the table, and the thresholds."""

from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLineEdit, QMenu, QSizePolicy, QToolButton, QVBoxLayout, QWidget

from bioviewer.gui import theme
from bioviewer.gui.models.session import Session
from bioviewer.gui.panels.thresholds import ThresholdsPanel
from bioviewer.gui.survey.columns import duration
from bioviewer.gui.survey.review_bar import DECIDING
from bioviewer.gui.survey.sidebar import Sidebar
from bioviewer.gui.survey.table import VideoTable
from bioviewer.gui.widgets import button, row, text
from bioviewer.survey.reviewing import Shelf
from bioviewer.wording import counted

ROW_COMMANDS = ("confirm_video", "reject_video", "unsure_video", "undecide", None, "to_train", "to_test", None, "retry")


class SurveyPage(QWidget):
    def __init__(self, session: Session, actions: dict[str, QAction], table: VideoTable, exports: QMenu) -> None:
        super().__init__()
        self.setObjectName("survey")
        self._session, self._survey, self._actions = session, session.survey, actions
        self.table, self.sidebar = table, Sidebar(session.survey)
        self.thresholds = ThresholdsPanel(session, actions)
        self.thresholds.setFixedWidth(250)
        self.title, self.facts = text(role="page"), text(role="muted")
        self.search = QLineEdit(placeholderText="Search names and dates", clearButtonEnabled=True)
        self.search.setFixedWidth(230)
        self._magnifier = self.search.addAction(theme.icon("magnify"), QLineEdit.ActionPosition.LeadingPosition)
        self.summary = button(actions["summary"], with_text=True)
        self.export = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        self.export.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.export.setProperty("role", "framed")
        self.export.setText("Export")
        self.export.setIcon(theme.icon("export-variant"))
        self.export.setMenu(exports)
        self.review = button(actions["review"])
        self.review.setProperty("role", "primary")
        self.review.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextOnly)

        heading = QVBoxLayout()
        heading.setSpacing(0)
        for label in (self.title, self.facts):
            label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
            heading.addWidget(label)
        top = row(self.search, self.summary, self.export, self.review, spacing=8)
        top.insertLayout(0, heading, 1)
        top.setContentsMargins(14, 6, 12, 10)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addLayout(top)
        layout.addLayout(row(self.sidebar, self.table, self.thresholds, spacing=0), 1)

        self.search.textChanged.connect(self._narrow)
        self.search.returnPressed.connect(self._go_to_table)
        self.sidebar.shelf_chosen.connect(self._narrow)
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.table.customContextMenuRequested.connect(self._offer_commands)
        self.table.refreshed.connect(self._show)
        self._survey.opened.connect(self.search.clear)
        actions["search"].triggered.connect(self._start_search)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and hasattr(self, "export"):
            self.export.setIcon(theme.icon("export-variant"))
            self._magnifier.setIcon(theme.icon("magnify"))

    def _narrow(self) -> None:
        self.table.narrow(self.sidebar.shelf, self.search.text())

    def _start_search(self) -> None:
        self.search.setFocus()
        self.search.selectAll()

    def _go_to_table(self) -> None:
        self.table.setFocus()
        self.table.selectRow(0)

    def _offer_commands(self, point: QPoint) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for name in ROW_COMMANDS:
            if name in DECIDING:  # with the key that works here, where Return opens a video
                action = self._actions[name]
                entry = menu.addAction(f"{action.text()}\t{action.shortcuts()[-1].toString()}", action.trigger)
                entry.setEnabled(action.isEnabled())
            else:
                menu.addAction(self._actions[name]) if name else menu.addSeparator()
        menu.popup(self.table.viewport().mapToGlobal(point))

    def _show(self) -> None:
        if not (ranking := self._survey.ranking):
            return
        listing, root = ranking.listing, ranking.project.root
        facts = [counted(len(listing), "video")]
        if (cameras := len(set(listing.cameras))) > 1:
            facts.append(counted(cameras, "camera"))
        if seconds := sum(result.seconds for result in ranking.results if result):
            facts += [f"{duration(seconds)} analysed", f"{ranking.detected.sum():,} with a detection"]
        if listing.top:
            facts.append(f"part of the survey {root.name}")
        self.title.setText(listing.folder.name or str(listing.folder))
        self.facts.setText("  ·  ".join(facts))
        waiting = int((self._survey.shelves[Shelf.TO_REVIEW] & self._survey.in_camera()).sum())
        self._actions["review"].setIconText(f"Review {waiting:,}" if waiting else "Review")
