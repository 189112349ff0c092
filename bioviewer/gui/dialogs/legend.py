"""What the six categories and the five camera labels mean."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QDialog, QGridLayout, QLabel, QWidget

from bioviewer.gui import theme
from bioviewer.gui.widgets import badge, text
from bioviewer.gui.wording import CAMERA_MOTIONS, CATEGORIES

TRAVELLING = (
    "Travelling means getting somewhere in the real world. A cat on a treadmill gets nowhere, so it is 2. "
    "A runner whom the camera keeps in the middle of the picture is 1."
)


class Legend(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("What the labels mean")
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(20, 14, 20, 18)
        self._grid.setHorizontalSpacing(14)
        self._add_line(text("Objects", "heading"))
        for category, term in CATEGORIES.items():
            mark = QLabel(pixmap=badge(QColor(theme.CATEGORY_COLOURS[category]), term.symbol).pixmap(18, 18))
            self._add_term(mark, term.name, term.meaning)
        self._add_line(text(TRAVELLING, wrap=True))
        self._grid.setRowMinimumHeight(self._grid.rowCount(), 10)
        self._add_line(text("Camera motion", "heading"))
        for term in CAMERA_MOTIONS.values():
            self._add_term(text(term.symbol, "muted"), term.name, term.meaning)

    def _add_line(self, widget: QWidget) -> None:
        self._grid.addWidget(widget, self._grid.rowCount(), 0, 1, 3)

    def _add_term(self, mark: QWidget, name: str, meaning: str) -> None:
        row = self._grid.rowCount()
        for column, widget in enumerate((mark, text(name), text(meaning, "muted"))):
            self._grid.addWidget(widget, row, column)
