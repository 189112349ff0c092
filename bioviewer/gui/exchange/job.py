"""Slow work behind a dialog with its progress and a way to cancel."""

from collections.abc import Callable
from threading import Event
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QProgressBar, QPushButton, QVBoxLayout, QWidget

from bioviewer.gui.background import Background, Post
from bioviewer.gui.models.session import Session
from bioviewer.gui.widgets import row, text

Work = Callable[[Callable[[float], object], Event], Any]
"""Takes a function to tell the share done, and an event that says to stop."""

STEPS = 200


class Job(QDialog):
    """The work must not read the session: analysis, following and other windows change that even behind a dialog."""

    def __init__(
        self, session: Session, window: QWidget, doing: str, work: Work, done: Callable[[Any], object]
    ) -> None:
        super().__init__(window)
        self.setWindowTitle("bioviewer")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.bar = QProgressBar(maximum=0, textVisible=False)
        self.bar.setFixedSize(360, 6)
        self.cancel = QPushButton("Cancel", autoDefault=False)
        self.cancel.clicked.connect(self.reject)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(18, 16, 18, 14)
        layout.setSpacing(12)
        layout.addWidget(text(doing, wrap=True))
        layout.addWidget(self.bar)
        layout.addLayout(row(None, self.cancel))
        # The window owns the thread, so that a cancelled one can end after the dialog has gone.
        background = Background(window)
        self.rejected.connect(background.cancel)
        self.destroyed.connect(background.cancel)

        def run(post: Post, cancel: Event) -> Any:
            shown = 0

            def tell(share: float) -> None:
                nonlocal shown
                if (step := int(STEPS * share)) != shown:
                    post(self._show, shown := step)

            return work(tell, cancel)

        def finish(result: Any) -> None:
            self.accept()
            done(result)

        def fail(error: Exception) -> None:
            self.accept()
            session.problem.emit(str(error))

        background.start(run, finish, fail)
        self.open()

    def _show(self, step: int) -> None:
        self.bar.setMaximum(STEPS)
        self.bar.setValue(step)
