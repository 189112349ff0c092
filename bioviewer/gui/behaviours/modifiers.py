"""Asking for an event's modifiers."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog, QHBoxLayout, QLineEdit, QListWidget, QVBoxLayout, QWidget

from bioviewer.ethogram.observations import modifiers_from
from bioviewer.gui.behaviours.parts import dialog_buttons
from bioviewer.gui.widgets import text
from bioviewer.labels.ethogram import Behaviour, ModifierSet

DIGITS = "123456789"
ASIDE = QPoint(12, 240)  # in the middle, it would cover the animal that it asks about


class Choices(QListWidget):
    def __init__(self, modifiers: ModifierSet, answer: str) -> None:
        super().__init__()
        self.several = modifiers.several
        chosen = [value for value in (answer.split(",") if self.several else [answer]) if value]
        self.values = list(dict.fromkeys([*modifiers.values, *chosen]))
        modes = QListWidget.SelectionMode
        self.setSelectionMode(modes.MultiSelection if self.several else modes.SingleSelection)
        self.setFixedSize(140, min(max(len(self.values), 4), 10) * 26 + 8)
        for row, value in enumerate(self.values):
            self.addItem(f"{DIGITS[row : row + 1] or ' '}    {value}")
            self.item(row).setSelected(value in chosen)

    def text(self) -> str:
        return ",".join(value for row, value in enumerate(self.values) if self.item(row).isSelected())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not event.text() or not 0 <= (row := DIGITS.find(event.text())) < self.count():
            return super().keyPressEvent(event)
        self.item(row).setSelected(not (self.several and self.item(row).isSelected()))
        if not self.several and isinstance(dialog := self.window(), ModifiersDialog):
            dialog.move_on(self)


class ModifiersDialog(QDialog):
    """A digit answers a question and moves on, so that the hands stay on the keys."""

    def __init__(self, parent: QWidget, behaviour: Behaviour, answers: tuple[str, ...]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Modifiers")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.fields: list[Choices | QLineEdit] = []
        layout, columns = QVBoxLayout(self), QHBoxLayout()
        for number, modifiers in enumerate(behaviour.modifiers):
            answer = answers[number] if number < len(answers) else ""
            self.fields.append(Choices(modifiers, answer) if modifiers.values else QLineEdit(answer))
            columns.addLayout(column := QVBoxLayout())
            column.addWidget(text(modifiers.name or f"Modifier {number + 1}", "muted"))
            column.addWidget(self.fields[-1])
            column.addStretch()
        layout.addWidget(text(behaviour.name, "heading"))
        layout.addLayout(columns)
        layout.addWidget(dialog_buttons(self, "Done"))
        self.fields[0].setFocus()
        self.move(parent.mapToGlobal(ASIDE))

    @property
    def answers(self) -> tuple[str, ...]:
        return modifiers_from(field.text() for field in self.fields)

    def move_on(self, field: Choices) -> None:
        later = self.fields[self.fields.index(field) + 1 :]
        later[0].setFocus() if later else self.accept()
