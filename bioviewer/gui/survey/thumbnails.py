"""Thumbnails for the rows that are in view, made by a worker process."""

from collections import OrderedDict
from functools import partial
from pathlib import Path
from threading import Event

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from bioviewer.analysis.parallel.processes import Worker
from bioviewer.errors import Cancelled
from bioviewer.gui.background import Background, Post
from bioviewer.survey.thumbnails import Moment, thumbnail

MOST_KEPT = 1000
MOST_WANTED = 40  # rows that were scrolled past are forgotten
PATIENCE = 20.0  # seconds


class Thumbnails(QObject):
    arrived = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._kept: OrderedDict[Path, tuple[Moment | None, QImage]] = OrderedDict()
        self._wanted: OrderedDict[Path, Moment | None] = OrderedDict()
        self._is_busy = False
        self._worker = Worker(PATIENCE)
        self._background = Background(self)

    @property
    def is_idle(self) -> bool:
        return not self._is_busy

    def get(self, path: Path, moment: Moment | None) -> QImage:
        """What there is for now: that of another moment, or a null image."""
        kept = self._kept.get(path)
        if kept and kept[0] == moment:
            self._kept.move_to_end(path)
        else:
            self._wanted[path] = moment
            self._wanted.move_to_end(path)
            if len(self._wanted) > MOST_WANTED:
                self._wanted.popitem(last=False)
            self._make_next()
        return kept[1] if kept else QImage()

    def clear(self) -> None:
        self._wanted.clear()
        self._kept.clear()
        self._background.cancel()
        self._background.wait()
        self._worker.stop()
        self._is_busy = False

    def _make_next(self) -> None:
        def work(_: Post, cancel: Event) -> QImage:
            def check(_: int) -> None:
                if cancel.is_set():
                    raise Cancelled("No thumbnail is needed.")

            return QImage.fromData(self._worker.run(partial(thumbnail, path, moment), check))

        def keep(image: QImage | Exception) -> None:
            self._kept[path] = moment, image if isinstance(image, QImage) else QImage()
            if path in self._wanted and self._wanted[path] == moment:
                del self._wanted[path]
            if len(self._kept) > MOST_KEPT:
                self._kept.popitem(last=False)
            self._is_busy = False
            self._make_next()
            self.arrived.emit()

        if self._wanted and not self._is_busy:
            (path, moment), self._is_busy = self._wanted.popitem(), True
            self._background.start(work, keep, keep)
