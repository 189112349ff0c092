"""Saving a value soon after each change, off the GUI thread."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from bioviewer.errors import LabelError

SOON_MS = 400
RETRY_MS = 5000

Save = Callable[[], Path | None]


class Autosave(QObject):
    saved = Signal(object)
    """With the path of someone else's version, if one had to be set aside."""
    failed = Signal(str)
    _finished = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._waiting: Save | None = None
        self._running: Future[Path | None] | None = None
        self._started: Save | None = None
        self._thread = ThreadPoolExecutor(1, "autosave")
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._start)
        self._finished.connect(self._collect_if_done, Qt.ConnectionType.QueuedConnection)

    @property
    def unsaved(self) -> bool:
        return self._waiting is not None

    def ask(self, save: Save) -> None:
        """`save` replaces any that has not begun. Steady editing does not put it off."""
        self._waiting = save
        if not self._running and not (self._timer.isActive() and self._timer.remainingTime() <= SOON_MS * 1.1):
            self._timer.start(SOON_MS)

    def drop(self) -> None:
        """What was asked for is on disk already."""
        self._timer.stop()
        self._waiting = None

    def flush(self) -> bool:
        """Save now. Returns whether everything is safe on disk."""
        self._collect()
        self._start()
        self._collect()
        return not self.unsaved

    def _start(self) -> None:
        self._timer.stop()
        if self._waiting and not self._running:
            self._started, self._running = self._waiting, self._thread.submit(self._waiting)
            self._running.add_done_callback(lambda _: self._finished.emit())

    def _collect_if_done(self) -> None:
        if self._running and self._running.done():
            self._collect()

    def _collect(self) -> None:
        if not (running := self._running):
            return
        self._running = None
        try:
            theirs = running.result()
        except LabelError as error:
            self._timer.start(RETRY_MS)
            self.failed.emit(str(error))
            return
        if self._waiting is self._started:
            self._waiting = None
        else:
            self._timer.start(SOON_MS)
        self.saved.emit(theirs)
