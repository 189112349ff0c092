"""Scoring with keys: while it is on, the ethogram's keys win over the window's shortcuts."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractSpinBox, QApplication, QDockWidget, QLineEdit, QWidget

from bioviewer.gui.behaviours.scoring import Scoring
from bioviewer.labels.ethogram import Behaviour

COMMAND_KEYS = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier | Qt.KeyboardModifier.MetaModifier


class ScoringKeys(QObject):
    """Watches whichever of the window's widgets has the focus, since that one is asked before any shortcut."""

    def __init__(self, scoring: Scoring, window: QWidget, score: Callable[[Behaviour], None]) -> None:
        super().__init__(window)
        self._scoring, self._window, self._score = scoring, window, score
        window.installEventFilter(self)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._follow_focus)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.type() == QEvent.Type.KeyRelease or not self._scoring.with_keys:
            return False
        if (
            not self._scoring.is_possible
            or _takes_text(QApplication.focusWidget())
            or not (act := self._meaning(event))
        ):
            return False
        event.accept()
        if event.type() == QEvent.Type.KeyPress and not event.isAutoRepeat():
            act()
        return True

    def _follow_focus(self, old: QWidget | None, new: QWidget | None) -> None:
        if old and old is not self._window:
            old.removeEventFilter(self)
        if new and (new.window() is self._window or isinstance(new.window(), QDockWidget)):
            new.installEventFilter(self)

    def _meaning(self, event: QKeyEvent) -> Callable[[], object] | None:
        scoring = self._scoring
        if event.modifiers() & COMMAND_KEYS:
            return None
        if event.key() == Qt.Key.Key_Escape:
            return partial(scoring.use_keys, False)
        typed = event.text() or QKeySequence(event.key()).toString()
        # Small and capital letters can be two keys; where they are not, Caps Lock does no harm.
        entries = [entry for entry in scoring.ethogram.entries if entry.key and entry.key.lower() == typed.lower()]
        if not (entry := max(entries, key=lambda entry: entry.key == typed, default=None)):
            return None
        if isinstance(entry, Behaviour):
            return partial(self._score, entry)
        return partial(scoring.choose, subject="" if scoring.subject == entry.name else entry.name)


def _takes_text(widget: QWidget | None) -> bool:
    return isinstance(widget, QLineEdit | QAbstractSpinBox)
