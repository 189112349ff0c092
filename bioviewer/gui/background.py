"""Run slow work off the GUI thread."""

import logging
from collections.abc import Callable
from threading import Event, Thread
from typing import Any

from PySide6.QtCore import QObject, Signal

from bioviewer.errors import BioviewerError

Post = Callable[[Callable[[Any], object], Any], None]


class Background(QObject):
    """Runs one piece of work at a time; starting another cancels it, and drops whatever it still says."""

    _posted = Signal(object, object, object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._cancel = Event()
        self._threads: list[Thread] = []
        self._posted.connect(self._deliver)

    def start(
        self,
        work: Callable[[Post, Event], Any],
        done: Callable[[Any], object],
        failed: Callable[[Any], object],
    ) -> None:
        """Call `work(post, cancel)` on a thread. `post(f, value)` calls `f(value)` on the GUI thread."""
        self.cancel()
        self._cancel = cancel = Event()

        def post(receiver: Callable[[Any], object], value: Any) -> None:
            if not cancel.is_set():
                self._posted.emit(cancel, receiver, (value,))

        def run() -> None:
            try:
                post(done, work(post, cancel))
            except BioviewerError as error:
                post(failed, error)
            except Exception as error:
                logging.exception("Background work failed")
                post(failed, BioviewerError(f"Something went wrong: {error}"))

        self._threads = [thread for thread in self._threads if thread.is_alive()] + [Thread(target=run)]
        self._threads[-1].start()

    @property
    def is_running(self) -> bool:
        return any(thread.is_alive() for thread in self._threads)

    def cancel(self) -> None:
        self._cancel.set()

    def wait(self) -> None:
        for thread in self._threads:
            thread.join()

    def _deliver(self, cancel: Event, receiver: Callable[[Any], object], values: tuple[Any]) -> None:
        if not cancel.is_set():
            receiver(*values)
