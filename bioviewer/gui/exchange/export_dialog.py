"""Choosing a format, with what it would leave out in view."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QHBoxLayout,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from bioviewer.gui.background import Background
from bioviewer.gui.widgets import row, text


class Offer(NamedTuple):
    title: str
    about: str
    has_keyframes: bool = False


class ExportDialog(QDialog):
    chosen = Signal(str, bool)
    """The offer's name, and whether only keyframes are wanted."""

    def __init__(
        self,
        window: QWidget,
        title: str,
        offers: Mapping[str, Offer],
        remarks: Callable[[str, bool], list[str]] | None = None,
        first: str = "",
    ) -> None:
        super().__init__(window)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._offers, self._remarks_of, self._background = offers, remarks, Background(window)
        self.formats = QListWidget()
        for offer in offers.values():
            QListWidgetItem(offer.title, self.formats).setSizeHint(QSize(0, 2 * self.fontMetrics().height()))
        self.formats.setFixedWidth(180)
        self._title, self._about = text(role="heading"), text(role="muted", wrap=True)
        self.keyframes = QCheckBox("&Keyframes only")
        self.remarks = text(wrap=True)
        self.remarks.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.export, cancel = QPushButton("Export…", default=True), QPushButton("Cancel", autoDefault=False)

        details = QVBoxLayout()
        details.setSpacing(10)
        for widget in (self._title, self._about, self.keyframes):
            details.addWidget(widget)
        details.addWidget(self.remarks, 1)
        details.addLayout(row(None, cancel, self.export))
        layout = QHBoxLayout(self)
        layout.setContentsMargins(14, 14, 16, 14)
        layout.setSpacing(18)
        layout.addWidget(self.formats)
        layout.addLayout(details, 1)
        self.resize(660, 370 if remarks else 190)

        self.formats.currentRowChanged.connect(self._show)
        self.formats.itemDoubleClicked.connect(self._choose)
        self.keyframes.toggled.connect(self._show)
        self.export.clicked.connect(self._choose)
        cancel.clicked.connect(self.reject)
        self.finished.connect(self._background.cancel)
        self.formats.setCurrentRow(list(offers).index(first) if first in offers else 0)

    @property
    def _choice(self) -> tuple[str, bool]:
        name = list(self._offers)[self.formats.currentRow()]
        return name, self._offers[name].has_keyframes and self.keyframes.isChecked()

    def _show(self) -> None:
        name, keyframes = self._choice
        self._title.setText(self._offers[name].title)
        self._about.setText(self._offers[name].about)
        self.keyframes.setVisible(self._offers[name].has_keyframes)
        self.remarks.clear()
        if remarks_of := self._remarks_of:
            self._background.start(lambda *_: remarks_of(name, keyframes), self._show_remarks, self._refuse)

    def _show_remarks(self, remarks: list[str]) -> None:
        self.export.setEnabled(True)
        self.remarks.setText("\n\n".join(remarks) or "It carries everything in these labels.")

    def _refuse(self, error: Exception) -> None:
        self.export.setEnabled(False)
        self.remarks.setText(str(error))

    def _choose(self) -> None:
        if self.export.isEnabled():
            choice = self._choice
            self.accept()
            self.chosen.emit(*choice)
