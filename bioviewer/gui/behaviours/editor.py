"""The dialog in which behaviours and subjects are defined."""

from typing import Any

from PySide6.QtCore import QRegularExpression, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QColor, QRegularExpressionValidator
from PySide6.QtWidgets import (
    QColorDialog,
    QDialog,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QPlainTextEdit,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from bioviewer.ethogram.drafting import Draft, modifiers_as_text, modifiers_from_text
from bioviewer.gui import theme
from bioviewer.gui.behaviours.parts import Tool, dialog_buttons
from bioviewer.gui.widgets import badge, choice, row, text
from bioviewer.labels.ethogram import Behaviour, Subject

Check = Qt.CheckState
MODIFIERS_HINT = "One question a line, such as\ndirection: left, right\nfood (several): seed, leaf, insect"


class Page(QWidget):
    """A list of subjects or behaviours, and a form for the chosen one."""

    def __init__(self, draft: Draft, kind: type[Subject | Behaviour]) -> None:
        super().__init__()
        self._draft, self._kind = draft, kind
        self.list = QListWidget()
        self.list.setIconSize(QSize(18, 18))
        self.list.setFixedWidth(220)
        self.name, self.key = QLineEdit(), QLineEdit()
        self.key.setValidator(QRegularExpressionValidator(QRegularExpression(r"\S?|F\d\d?")))
        self.key.setFixedWidth(48)
        self.add, self.remove = Tool("Add", "plus", self.add_entry), Tool("Remove", "minus", self._remove)
        self._fields = QWidget()
        self.form = QFormLayout(self._fields)
        self.form.setContentsMargins(10, 0, 0, 0)
        self.form.addRow("Name", self.name)
        self.form.addRow("Key", self.key)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 10, 0, 0)
        layout.addLayout(left := QVBoxLayout())
        left.addWidget(self.list)
        left.addLayout(row(self.add, self.remove, None))
        layout.addWidget(self._fields, 1)
        self.list.currentRowChanged.connect(lambda: self.show_entry())
        self.name.textEdited.connect(self._rename)
        self.key.textEdited.connect(lambda key: self.change(key=key))

    @property
    def number(self) -> int | None:
        """Of the chosen entry, in the draft."""
        numbers, chosen = self._draft.numbers(self._kind), self.list.currentRow()
        return numbers[chosen] if 0 <= chosen < len(numbers) else None

    def change(self, **changes: Any) -> None:
        if self.number is not None:
            self._draft.change(self.number, **changes)
            self.show_list(self.list.currentRow())

    def show_list(self, chosen: int) -> None:
        with QSignalBlocker(self.list):
            self.list.clear()
            for entry in map(self._draft.entries.__getitem__, self._draft.numbers(self._kind)):
                colour = QColor(entry.colour if isinstance(entry, Behaviour) else "#8fa3b8")
                QListWidgetItem(badge(colour, entry.key[:1] or " "), entry.name, self.list)
            self.list.setCurrentRow(min(chosen, self.list.count() - 1))

    def show_entry(self) -> None:
        entry = None if self.number is None else self._draft.entries[self.number]
        self._fields.setEnabled(bool(entry))
        self.remove.setEnabled(bool(entry))
        self.name.setText(entry.name if entry else "")
        self.key.setText(entry.key if entry else "")

    def _rename(self, name: str) -> None:
        if self.number is not None:
            self._draft.rename(self.number, name)
            self.key.setText(self._draft.entries[self.number].key)
            self.show_list(self.list.currentRow())

    def add_entry(self) -> None:
        self._draft.add(self._kind)
        self.show_list(self.list.count())
        self.show_entry()
        self.name.setFocus()
        self.name.selectAll()

    def _remove(self) -> None:
        if self.number is not None:
            del self._draft.entries[self.number]
            self.show_list(self.list.currentRow())
            self.show_entry()


class BehavioursPage(Page):
    def __init__(self, draft: Draft) -> None:
        super().__init__(draft, Behaviour)
        self.kind = choice(["A state, which lasts", "A point event"], "Whether it has a duration")
        self.kind.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.colour = Tool("", run=self._pick_colour, tip="Colour")
        self.description, self.excludes = QLineEdit(), QListWidget()
        self.excludes.setToolTip("Starting one of these stops the other, for the same subject")
        self.modifiers = QPlainTextEdit(placeholderText=MODIFIERS_HINT, tabChangesFocus=True)
        self.modifiers.setFixedHeight(72)
        self.exclude_all = Tool("Make all states exclude each other", run=self._exclude_all)
        self.form.addRow("Kind", row(self.kind, self.colour, None))
        self.form.addRow("Description", self.description)
        self.form.addRow("Modifiers", self.modifiers)
        self.form.addRow("Excludes", self.excludes)
        self.form.addRow("", row(self.exclude_all, None))
        self.kind.activated.connect(lambda index: self.change(point=bool(index)))
        self.description.textEdited.connect(lambda words: self.change(description=words))
        self.modifiers.textChanged.connect(
            lambda: self.change(modifiers=modifiers_from_text(self.modifiers.toPlainText()))
        )
        self.excludes.itemChanged.connect(self._exclude)

    def show_entry(self) -> None:
        super().show_entry()
        draft, number = self._draft, self.number
        entry = Behaviour(name="?") if number is None else draft.entries[number]
        assert isinstance(entry, Behaviour)
        self.kind.setCurrentIndex(entry.point)
        self.colour.setIcon(badge(QColor(entry.colour), " "))
        self.description.setText(entry.description)
        with QSignalBlocker(self.modifiers), QSignalBlocker(self.excludes):
            self.modifiers.setPlainText(modifiers_as_text(entry.modifiers))
            self.excludes.clear()
            for other in draft.states():
                if other != number:
                    item = QListWidgetItem(draft.entries[other].name, self.excludes)
                    item.setData(Qt.ItemDataRole.UserRole, other)
                    item.setCheckState(Check.Checked if {number, other} in draft.exclusions else Check.Unchecked)

    def _exclude(self, item: QListWidgetItem) -> None:
        if self.number is not None:
            self._draft.exclude(self.number, item.data(Qt.ItemDataRole.UserRole), item.checkState() == Check.Checked)

    def _exclude_all(self) -> None:
        self._draft.exclude_all()
        self.show_entry()

    def _pick_colour(self) -> None:
        if (colour := QColorDialog.getColor(parent=self, title="Colour")).isValid():
            self.change(colour=colour.name())
            self.show_entry()


class EthogramEditor(QDialog):
    def __init__(self, parent: QWidget, draft: Draft) -> None:
        super().__init__(parent)
        self.setWindowTitle("Ethogram")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(680, 500)
        self._draft = draft
        self.behaviours, self.subjects, self.tabs = BehavioursPage(draft), Page(draft, Subject), QTabWidget()
        self.tabs.setDocumentMode(True)
        for page, title in ((self.behaviours, "Behaviours"), (self.subjects, "Subjects")):
            self.tabs.addTab(page, title)
            page.show_list(0)
            page.show_entry()
        self.note = text("For the whole folder. Renaming also renames the events.", "muted", wrap=True)
        layout = QVBoxLayout(self)
        layout.addWidget(self.tabs, 1)
        layout.addLayout(footer := row(self.note, dialog_buttons(self, "Save")))
        footer.setStretch(0, 1)
        if not draft.entries:
            self.behaviours.add_entry()

    def accept(self) -> None:
        if problem := self._draft.problem():
            self.note.setText(problem)
            self.note.setStyleSheet(f"color: {theme.DOUBT}")
        else:
            super().accept()
