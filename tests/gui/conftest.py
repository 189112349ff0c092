import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest

from bioviewer.gui.window import MainWindow

LEFT = Qt.MouseButton.LeftButton


class User:
    """Works the window with real key and mouse events."""

    def __init__(self, qtbot):
        self.qtbot = qtbot
        self.window = MainWindow()
        self.session, self.workspace = self.window.session, self.window.workspace
        qtbot.addWidget(self.window)
        self.window.showNormal()
        self.window.resize(1366, 768)
        self.window.activateWindow()
        qtbot.waitUntil(self.window.isActiveWindow)

    @property
    def labels(self):
        return self.session.labelling.labels

    @property
    def frame(self):
        return self.session.playback.frame

    def open(self, path):
        self.session.open(path)
        return self.settle()

    def settle(self):
        session, playback = self.session, self.session.playback

        def is_idle():
            is_shown = playback.request.playing or (playback.shown and playback.shown.request is playback.request)
            is_busy = session.busy or session.following.is_busy
            return not is_busy and session.detections.progress is None and bool(not session.video or is_shown)

        self.qtbot.waitUntil(is_idle, timeout=120_000)
        self.qtbot.wait(5)
        return self

    def press(self, *keys):
        for key in keys:
            QTest.keySequence(self.window.focusWidget() or self.window, QKeySequence(key))
            self.settle()

    def click(self, widget, point=None):
        QTest.mouseClick(widget, LEFT, pos=point or widget.rect().center())
        self.settle()

    def drag(self, widget, start, end, *, release=True):
        QTest.mouseMove(widget, start)
        self.qtbot.wait(20)
        QTest.mousePress(widget, LEFT, pos=start)
        for point in ((start + end) / 2, end):
            self.qtbot.wait(20)  # pyqtgraph drops moves that come too close together
            QTest.mouseMove(widget, point)
        if release:
            QTest.mouseRelease(widget, LEFT, pos=end)
        self.settle()

    def on_picture(self, x, y):
        return self.window.view.to_screen.map(QPointF(x, y)).toPoint()

    def drag_on_picture(self, start, end):
        self.drag(self.window.view, self.on_picture(*start), self.on_picture(*end))

    def on_plot(self, measure, time, value):
        curves = self.workspace.curves
        return curves.mapFromScene(curves.plots[measure].vb.mapViewToScene(QPointF(time, value)))


@pytest.fixture
def new_user(qtbot):
    return lambda: User(qtbot)


@pytest.fixture
def user(new_user, walk_file):
    return new_user().open(walk_file)


@pytest.fixture
def file_dialog(monkeypatch):
    """Call it with the path that the next file dialog should answer."""

    def answer(path):
        for name in ("ask_to_open", "ask_to_save", "ask_for_folder"):
            monkeypatch.setattr(f"bioviewer.gui.actions.dialogs.{name}", lambda *_: path)
        return path

    return answer
