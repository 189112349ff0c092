"""The panels around the video, and remembering where they are."""

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDockWidget, QMainWindow, QMenu, QSplitter, QTabWidget, QVBoxLayout, QWidget

from bioviewer.gui.actions.command import Actions, Command, Menu
from bioviewer.gui.behaviours.suite import BehaviourSuite
from bioviewer.gui.curves.panel import CurvesPanel
from bioviewer.gui.evaluation.panel import EvaluationPanel
from bioviewer.gui.models.session import Session
from bioviewer.gui.panels.labels import LabelsPanel
from bioviewer.gui.panels.objects import ObjectList
from bioviewer.gui.panels.thresholds import ThresholdsPanel
from bioviewer.gui.panels.trajectory import TrajectoryPanel
from bioviewer.gui.panels.transport import Transport
from bioviewer.gui.panels.verdict import Verdict
from bioviewer.gui.picture.view import VideoView
from bioviewer.gui.widgets import button

Area = Qt.DockWidgetArea
EXPLAINING = ("Trajectory", "Evaluation", "Objects", "Curves")  # the last of a group of tabs comes to the front


class Workspace(QMainWindow):
    """The video in the middle, with docks around it."""

    def __init__(self, session: Session, actions: Actions, view: VideoView, behaviours: BehaviourSuite) -> None:
        super().__init__()
        self.setWindowFlags(Qt.WindowType.Widget)
        self.setDockOptions(self.dockOptions() | QMainWindow.DockOption.GroupedDragging)
        self._session, self._preferences = session, session.preferences
        behaviours.make_widgets(actions)
        self.transport = Transport(session, actions, behaviours.lanes)
        self.thresholds = ThresholdsPanel(session, actions)
        self.labels = LabelsPanel(session, actions)
        self.objects, self.verdict = ObjectList(session), Verdict(session)
        self.curves = CurvesPanel(session)
        self.trajectory, self.evaluation = TrajectoryPanel(session), EvaluationPanel(session, actions)

        middle = QVBoxLayout(centre := QWidget())
        middle.setContentsMargins(0, 0, 0, 0)
        middle.setSpacing(0)
        middle.addWidget(view, 1)
        middle.addWidget(self.transport)
        self.setCentralWidget(centre)
        objects = QSplitter(childrenCollapsible=False)
        objects.addWidget(self.objects)
        objects.addWidget(self.verdict)
        objects.setSizes([320, 320])

        self.setCorner(Qt.Corner.BottomLeftCorner, Area.LeftDockWidgetArea)
        self.setCorner(Qt.Corner.BottomRightCorner, Area.RightDockWidgetArea)
        self.setTabPosition(Area.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        self.docks: dict[str, QDockWidget] = {}
        self._add("Thresholds", self.thresholds, Area.LeftDockWidgetArea)
        self._add("Labels", self.labels, Area.LeftDockWidgetArea)
        self._add("Behaviours", behaviours.panel, Area.LeftDockWidgetArea)
        behaviours.live_in(self.docks["Behaviours"])
        self._add("Objects", objects, Area.BottomDockWidgetArea)
        self._add("Curves", self.curves, Area.RightDockWidgetArea)
        self._add("Trajectory", self.trajectory, Area.BottomDockWidgetArea)
        self._add("Evaluation", self.evaluation, Area.RightDockWidgetArea)
        for front, back in (("Thresholds", "Labels"), ("Objects", "Trajectory"), ("Curves", "Evaluation")):
            self.tabifyDockWidget(self.docks[front], self.docks[back])
            self.docks[front].raise_()
        self.tabifyDockWidget(self.docks["Labels"], self.docks["Behaviours"])
        self.docks["Thresholds"].raise_()
        session.detections.trace_changed.connect(
            lambda: self._bring_forward("Trajectory" if session.detections.trace else "Objects")
        )
        self._usual: QByteArray | None = None
        for name in ("new_box", "accept", "accept_all", "first_mask", "polygon", "brush"):
            actions[name].triggered.connect(self.docks["Labels"].raise_)
        actions.fill(menu := QMenu(self), self._commands())
        self.layout_actions = menu.actions()
        actions.refresh("large_picture")
        self.transport.buttons.addWidget(button(actions["large_picture"]))

    def showEvent(self, event: QShowEvent) -> None:
        # Docks can be sized only once the workspace has a size of its own.
        if self._usual is None:
            sides = [self.docks["Thresholds"], self.docks["Curves"]]
            self.resizeDocks(sides, [270, round(0.27 * self.width())], Qt.Orientation.Horizontal)
            self.resizeDocks([self.docks["Objects"]], [172], Qt.Orientation.Vertical)
            self._usual = self.saveState()
            if isinstance(state := self._preferences.value("docks"), QByteArray):
                self.restoreState(state)
            self._hide_repeated_titles()

    def _bring_forward(self, title: str) -> None:
        if not self.docks[title].isHidden():
            self.docks[title].raise_()

    def _commands(self) -> Menu:
        return [
            Command(
                "large_picture",
                "Large picture",
                self._enlarge,
                ("F11",),
                "arrow-expand",
                tip="Give the picture the room of the curves and the objects",
                enabled=lambda: self._session.video,
                checked=lambda: not any(self.docks[title].toggleViewAction().isChecked() for title in EXPLAINING),
            ),
            Command("reset_layout", "Reset the layout", self.reset_layout),
        ]

    def _enlarge(self, on: bool) -> None:
        for dock in map(self.docks.__getitem__, EXPLAINING):
            dock.setVisible(not on)
            dock.raise_()

    def reset_layout(self) -> None:
        if self._usual:
            self.restoreState(self._usual)

    def remember_layout(self) -> None:
        if self._usual:
            self._preferences.setValue("docks", self.saveState())

    def _hide_repeated_titles(self) -> None:
        """A dock in a group of tabs already has its name on its tab."""
        for dock in self.docks.values():
            is_tab = any(not other.isHidden() for other in self.tabifiedDockWidgets(dock))
            if is_tab != bool(dock.titleBarWidget()):
                dock.setTitleBarWidget(QWidget() if is_tab else None)  # type: ignore[arg-type]

    def _add(self, title: str, panel: QWidget, area: Qt.DockWidgetArea) -> None:
        self.docks[title] = dock = QDockWidget(title, self)
        dock.setObjectName(title)
        dock.setWidget(panel)
        self.addDockWidget(area, dock)
        for signal in (dock.dockLocationChanged, dock.visibilityChanged):
            signal.connect(self._hide_repeated_titles, Qt.ConnectionType.QueuedConnection)
