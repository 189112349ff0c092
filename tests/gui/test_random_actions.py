"""Thousands of seeded actions at the window while it analyses. MONKEY_SEEDS=1,2,3 tries others."""

import logging
import os
import random
from functools import partial

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QColorDialog, QInputDialog, QMessageBox, QWidget
from shiboken6 import isValid

from bioviewer.gui.actions import dialogs
from bioviewer.labels.model import Labels
from bioviewer.labels.storage import read_labels

ACTIONS = 2000
LEFT_OUT = {"quit", "demo", "dark"}  # the last two are only slow
# These end what the others work on, so they come seldom.
RARE = ("open", "close", "export", "import", "reset_layout", "keys", "about", "legend")
KEYS = [*"ab =<'1", Qt.Key.Key_Return, Qt.Key.Key_Down, Qt.Key.Key_Up, Qt.Key.Key_Tab, Qt.Key.Key_Delete]


class Monkey:
    def __init__(self, user, folder, seed):
        self.user, self.window, self.session = user, user.window, user.session
        self.videos, self.folder, self.random = sorted(folder.glob("*.mp4")), folder, random.Random(seed)
        self.left_with = {}
        self.session.video_changed.connect(self.check_the_last_video)
        self.session.labelling.changed.connect(self.note_labels)

    def note_labels(self):
        if labels := self.user.labels:
            self.left_with = {self.session.labelling.store: labels}

    def check_the_last_video(self):
        for store, labels in self.left_with.items():
            assert (read_labels(store.path).tracks if store.path.exists() else ()) == labels.tracks
        self.left_with = {}

    def act(self):
        others = [w for w in filter(isValid, QApplication.topLevelWidgets()) if w.isVisible() and w is not self.window]
        if front := QApplication.activePopupWidget() or QApplication.activeModalWidget():
            front.close() if self.random.random() < 0.25 else self.poke(front)
        elif others and self.random.random() < 0.3:
            other = self.random.choice(sorted(others, key=lambda widget: widget.windowTitle()))
            other.close() if self.random.random() < 0.1 else self.poke(other)
        else:
            moves = (self.command, partial(self.poke, self.window), partial(self.drag, self.window.view), self.open)
            self.random.choices(moves, (60, 25, 14, 1 if self.session.video else 15))[0]()
        QApplication.processEvents()

    def open(self):
        self.session.open(self.random.choice([self.folder, *self.videos]))

    def command(self):
        names = [name for name, action in self.window.commands.items() if action.isEnabled() and name not in LEFT_OUT]
        weights = [0.1 if name.startswith(RARE) else 1 for name in names]
        self.window.commands[self.random.choices(names, weights)[0]].trigger()

    def poke(self, window):
        point = self.point_in(window)
        widget = window.childAt(point) or window
        if widget.inherits("QMenuBar") or widget.inherits("QTabBar") or not widget.isEnabled():
            return QTest.mouseClick(widget, Qt.MouseButton.LeftButton, pos=widget.mapFrom(window, point))
        choice = self.random.random()
        if choice < 0.25:
            QTest.keyClick(window.focusWidget() or widget, self.random.choice(KEYS))
        elif choice < 0.5 and widget is not self.window.workspace and type(widget) is not QWidget:
            self.drag(widget)
        else:
            click = QTest.mouseDClick if choice < 0.6 else QTest.mouseClick
            click(widget, Qt.MouseButton.LeftButton, pos=widget.mapFrom(window, point))

    def drag(self, widget):
        if widget.isVisible():
            button = self.random.choices((Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton), (9, 1))[0]
            QTest.mousePress(widget, button, pos=self.point_in(widget))
            QTest.mouseMove(widget, end := self.point_in(widget))
            if self.random.random() < 0.1 and widget is self.window.view:
                self.command()  # a key in mid-drag
            QTest.mouseRelease(widget, button, pos=end)

    def point_in(self, widget):
        return QPoint(*(self.random.randint(1, max(side - 1, 1)) for side in widget.size().toTuple()))


@pytest.mark.parametrize("seed", [int(seed) for seed in os.environ.get("MONKEY_SEEDS", "0").split(",")])
def test_random_actions_raise_nothing_and_leave_the_labels_whole(
    new_user, labelled_folder, cold_cache, tmp_path, monkeypatch, caplog, seed
):
    user = new_user()
    monkey = Monkey(user, labelled_folder, seed)
    (out := tmp_path / "out").mkdir()
    files = [*monkey.videos, *sorted(labelled_folder.glob("*.json"))]
    monkeypatch.setattr(dialogs, "ask_to_open", lambda *_: monkey.random.choice([*files, *sorted(out.iterdir())]))
    monkeypatch.setattr(dialogs, "ask_to_save", lambda parent, title, suggestion: out / suggestion.name)
    monkeypatch.setattr(dialogs, "ask_for_folder", lambda *_: out)
    monkeypatch.setattr(QInputDialog, "getItem", lambda *arguments, **_: (arguments[3][-1], True))
    monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: (monkey.random.choice(["7", "=x", "", "1 s"]), True))
    monkeypatch.setattr(QInputDialog, "getDouble", lambda *_, **__: (25, True))
    monkeypatch.setattr(QColorDialog, "getColor", lambda **_: QColor("red"))
    monkeypatch.setattr(QMessageBox, "about", lambda *_: None)

    user.session.open(monkey.videos[0])
    edited = set()
    for number in range(ACTIONS):
        monkey.act()
        if number % 10 == 0 and (labels := user.labels):
            edited.add(text := labels.model_dump_json())
            assert Labels.model_validate_json(text) == labels

    while front := QApplication.activePopupWidget() or QApplication.activeModalWidget():
        front.close()
    user.session.set_video(None)
    user.qtbot.waitUntil(lambda: not user.session.following.is_busy, timeout=60_000)
    assert user.window.close() and len(edited) > 50
    assert [record.getMessage() for record in caplog.records if record.levelno >= logging.ERROR] == []
    assert all(read_labels(path) for path in labelled_folder.glob("*.bioviewer.json"))
    assert not list(labelled_folder.glob("*conflict*"))
