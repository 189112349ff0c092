"""Giving another tool's classes their categories."""

from collections import Counter

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QWheelEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QDialog, QGridLayout, QPushButton, QScrollArea, QVBoxLayout, QWidget

from bioviewer.gui import theme
from bioviewer.gui.widgets import badge, plain_tip, row, text
from bioviewer.gui.wording import CATEGORIES
from bioviewer.labels.formats.importing import guess_category, skipped_remarks
from bioviewer.labels.formats.reading import Reading

CHOICES = [*CATEGORIES, None]
MOST_CLASSES = 100  # the rarer ones share one row
NAME_WIDTH = 220


class _Choice(QComboBox):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling the list must not change a category on the way


class ImportDialog(QDialog):
    chosen = Signal(object, object)
    """The `classes` and `checked` of `to_labels`."""

    def __init__(self, window: QWidget, reading: Reading, classes: Counter[str]) -> None:
        super().__init__(window)
        self.setWindowTitle("Import labels")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.categories: dict[str, QComboBox] = {}
        self._is_vouched = bool(reading.checked or (reading.whole and reading.whole.checked))
        self.checked = QCheckBox(
            "Mark as &checked the frames that it gives as complete"
            if self._is_vouched
            else "Mark every frame as &checked: the file has all that is in the video"
        )
        self.checked.setChecked(self._is_vouched)
        self.remarks = text("\n".join([*reading.remarks, *skipped_remarks(reading.skipped)]), "muted", wrap=True)
        self.go, cancel = QPushButton("Import", default=True), QPushButton("Cancel", autoDefault=False)
        self.go.clicked.connect(self._choose)
        cancel.clicked.connect(self.reject)

        layout = QVBoxLayout(self)
        layout.setContentsMargins(18, 16, 18, 14)
        layout.setSpacing(10)
        layout.addWidget(text(reading.source.name, "heading", wrap=True))
        if classes:
            layout.addWidget(text("Choose a category for each class. Its name stays with the track.", "muted"))
            layout.addWidget(self._table(classes), 1)
        for widget in (self.checked, self.remarks):
            layout.addWidget(widget)
        self.remarks.setVisible(bool(self.remarks.text()))
        layout.addLayout(row(None, cancel, self.go))
        self.setMinimumWidth(540)

    def _table(self, classes: Counter[str]) -> QScrollArea:
        listed = dict(classes.most_common(MOST_CLASSES))
        if rest := classes.total() - sum(listed.values()):
            listed["*"] = rest
        grid = QGridLayout(content := QWidget())
        grid.setContentsMargins(0, 4, 6, 4)
        grid.setHorizontalSpacing(14)
        grid.setColumnStretch(0, 1)
        grid.setRowStretch(len(listed), 1)
        icons = [badge(QColor(theme.CATEGORY_COLOURS[category]), term.symbol) for category, term in CATEGORIES.items()]
        for line, (name, count) in enumerate(listed.items()):
            words = {"": "No class", "*": "Every other class"}.get(name, " ".join(name.split()))
            title = text(self.fontMetrics().elidedText(words, Qt.TextElideMode.ElideRight, NAME_WIDTH))
            title.setToolTip(plain_tip(name[:500]))
            self.categories[name] = box = _Choice()
            for icon, term in zip(icons, CATEGORIES.values(), strict=True):
                box.addItem(icon, term.name)
            box.addItem("Leave out")
            box.setAccessibleName(words)
            box.setCurrentIndex(CHOICES.index(guess_category(name)))
            grid.addWidget(title, line, 0)
            grid.addWidget(text(f"{count:,} box{'es' * (count != 1)}", "muted"), line, 1, Qt.AlignmentFlag.AlignRight)
            grid.addWidget(box, line, 2)
        area = QScrollArea(widgetResizable=True)
        area.setWidget(content)
        area.setMinimumHeight(min(content.sizeHint().height(), 300))
        return area

    def _choose(self) -> None:
        classes = {name: CHOICES[box.currentIndex()] for name, box in self.categories.items()}
        wanted = self.checked.isChecked()
        self.accept()
        self.chosen.emit(classes, None if wanted and self._is_vouched else wanted)
