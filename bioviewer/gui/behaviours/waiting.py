"""What the gallery shows while there is nothing to browse."""

from collections.abc import Callable

from PySide6.QtWidgets import QProgressBar, QVBoxLayout, QWidget

from bioviewer.gui.behaviours.parts import Tool
from bioviewer.gui.widgets import row, text


class Waiting(QWidget):
    def __init__(self, stop: Callable[[], None], start: Callable[[], None]) -> None:
        super().__init__()
        self.title, self.words = text(role="heading"), text(role="muted")
        self.bar = QProgressBar(maximum=1000, textVisible=False)
        self.bar.setFixedSize(360, 6)
        self.cancel, self.again = Tool("Cancel", run=stop), Tool("Discover behaviours", "creation", start)
        layout = QVBoxLayout(self)
        layout.setSpacing(12)
        layout.addStretch(4)
        for widget in (self.title, self.bar, self.words, self.cancel, self.again):
            layout.addLayout(row(None, widget, None))
        layout.addStretch(5)

    def show_state(self, progress: float | None, has_run: bool) -> None:
        title, words = "Watching the videos", "The first time is the slowest. You can go on working in the main window."
        if progress is None and has_run:
            title, words = "No behaviours found", "No animal moves for long enough in these videos."
        elif progress is None:
            title, words = "Nothing discovered yet", "What has been analysed so far is kept."
        self.title.setText(title + ("" if progress is None else f"… {progress:.0%}"))
        self.words.setText(words)
        self.bar.setValue(round(1000 * (progress or 0)))
        for widget in (self.bar, self.cancel, self.again):
            widget.setVisible((progress is None) == (widget is self.again))
