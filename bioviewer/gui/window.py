"""The main window: menus and tool bar over the welcome screen or the workspace."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QEvent, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon
from PySide6.QtWidgets import (
    QMainWindow,
    QMenu,
    QMessageBox,
    QStackedWidget,
    QToolBar,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from bioviewer.files import bundled
from bioviewer.gui import theme
from bioviewer.gui.actions import analysing, files, helping, labelling, playing, tracks, viewing
from bioviewer.gui.actions.command import Actions
from bioviewer.gui.actions.rescuing import Rescue
from bioviewer.gui.behaviours import commands as behaving
from bioviewer.gui.behaviours.suite import BehaviourSuite
from bioviewer.gui.models.session import Session
from bioviewer.gui.panels.adjustments import AdjustmentsMenu
from bioviewer.gui.panels.status import Banner, StatusBar
from bioviewer.gui.panels.welcome import Welcome
from bioviewer.gui.picture.view import VideoView
from bioviewer.gui.survey.parts import SurveyParts
from bioviewer.gui.workspace import Workspace
from bioviewer.vocabulary import Category

USUAL_SIZE = QSize(1366, 768)
WORDED_TOOLS = (
    "trails",
    "ellipses",
    "boxes",
    "scores",
    "labels",
    "undetected",
    "background",
    "pruned",
    None,
    "stabilised",
)


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.setWindowIcon(QIcon(str(bundled("icons/bioviewer.svg"))))
        self.session = session = Session(self)
        remembered = str(session.preferences.value("theme"))
        theme.apply(remembered if remembered in theme.THEMES else theme.system_theme())
        self.view = VideoView(session)
        self.commands = Actions(self)
        self.adjustments = AdjustmentsMenu(session.playback, self)
        self.behaviours = BehaviourSuite(session, self)
        view_menu = self._build_menus()
        self._refresh()  # before any button is laid out: without its icon, one is as wide as its title
        self._tools = self._build_tools()
        self.welcome = Welcome(session, self.commands)
        self.workspace = Workspace(session, self.commands, self.view, self.behaviours)
        self.banner = Banner(session)
        self.status = StatusBar(session, self.commands)
        self.setStatusBar(self.status)
        self.survey = SurveyParts(session, self.commands, self, self.status)
        view_menu.addSeparator()
        view_menu.addActions([dock.toggleViewAction() for dock in self.workspace.docks.values()])
        view_menu.addActions(self.workspace.layout_actions)

        self._pages = QStackedWidget()
        self._pages.addWidget(self.welcome)
        self._pages.addWidget(self.workspace)
        self._pages.addWidget(self.survey.page)
        layout = QVBoxLayout(centre := QWidget())
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.survey.bar)
        layout.addWidget(self.banner)  # second, or it would move the bar's buttons from under the mouse
        layout.addWidget(self._pages, 1)
        self.setCentralWidget(centre)

        session.video_changed.connect(self._show_video)
        session.survey.opened.connect(self._show_video)
        session.rate_needed.connect(partial(files.ask_for_rate, session, self))
        for signal in (
            session.video_changed,
            session.busy_changed,
            session.playback.changed,
            session.display.changed,
            session.detections.scores_changed,
            session.detections.progress_changed,
            session.labelling.selection_changed,
            session.labelling.changed,
            session.masking.changed,
            session.labelling.undo_stack.indexChanged,
        ):
            signal.connect(self._refresh)
        session.playback.frame_shown.connect(self._refresh_frame)
        self.resize(USUAL_SIZE.boundedTo(self.screen().availableSize()))
        if isinstance(geometry := session.preferences.value("geometry"), QByteArray):
            self.restoreGeometry(geometry)
        elif self.height() == self.screen().availableSize().height():
            self.setWindowState(Qt.WindowState.WindowMaximized)  # else the title bar pushes it off the screen
        self._show_video()

    def _build_menus(self) -> QMenu:
        session, menus = self.session, {}
        for title, commands in {
            "&File": files.commands(session, self),
            "&Label": [*labelling.commands(session, self), *Rescue(session, self).commands()],
            "&Track": tracks.commands(session, self),
            "&Behaviour": behaving.commands(self.behaviours),
            "&Play": playing.commands(session, self),
            "&Detect": analysing.commands(session, self),
            "&View": viewing.commands(session, self.view),
            "&Help": helping.commands(self),
        }.items():
            menus[title] = self.menuBar().addMenu(title)
            self.commands.fill(menus[title], commands)
        self._recent = QMenu("Open recent", self)
        menus["&File"].insertMenu(self.commands["demo"], self._recent)
        return menus["&View"]

    def _build_tools(self) -> QToolBar:
        tools = QToolBar("Tools", movable=False, iconSize=QSize(18, 18))
        tools.toggleViewAction().setVisible(False)
        self.addToolBar(tools)
        for name in ("open", None, "undo", "redo", "new_box", "accept", "ignore", None, *WORDED_TOOLS, "fit"):
            tools.addAction(self.commands[name]) if name else tools.addSeparator()
            if (
                name in WORDED_TOOLS
                and name
                and isinstance(tool := tools.widgetForAction(self.commands[name]), QToolButton)
            ):
                tool.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._night = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        self._night.setToolTip(self.adjustments.title())
        self._night.setMenu(self.adjustments)
        tools.addWidget(self._night)
        self._night.setIcon(theme.icon("brightness-6"))
        return tools

    def _refresh(self) -> None:
        self.commands.refresh()

    def _refresh_frame(self) -> None:
        self.commands.refresh("checked", "remove_mask", *Category)

    def _show_video(self) -> None:
        video, folder = self.session.video, self.session.survey.folder
        shown = video.path if video else folder
        # "[*]" is Qt's placeholder in a title; doubled, it shows as itself.
        self.setWindowTitle(f"{shown.name.replace('[*]', '[*][*]')} – bioviewer" if shown else "bioviewer")
        self._pages.setCurrentWidget(self.workspace if video else self.survey.page if folder else self.welcome)
        self._tools.setVisible(bool(video))
        (self.view if video else self.survey.page.table).setFocus()
        self._recent.clear()
        for path in self.session.recent:
            self._recent.addAction(path.name.replace("&", "&&"), partial(self.session.open, path))
        self._recent.setEnabled(bool(self.session.recent))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and hasattr(self, "_night"):
            self._night.setIcon(theme.icon("brightness-6"))
        super().changeEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.session.open(Path(next(url for url in event.mimeData().urls() if url.isLocalFile()).toLocalFile()))

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.session.following.is_busy:
            event.ignore()
            return self.session.after_following(self.close)
        if not self.session.save() and not self._may_lose_labels():
            event.ignore()
            return
        self.session.preferences.setValue("geometry", self.saveGeometry())
        self.workspace.remember_layout()
        self.hide()  # Work that cannot be cancelled may take a while to end.
        self.behaviours.close()
        self.session.close()

    def _may_lose_labels(self) -> bool:
        choice = QMessageBox.StandardButton
        words = "The latest labels could not be saved. Cancel to free some space or export them."
        return (
            QMessageBox.warning(self, "Unsaved labels", words, choice.Discard | choice.Cancel, choice.Cancel)
            == choice.Discard
        )
