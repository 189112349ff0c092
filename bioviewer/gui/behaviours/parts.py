"""Small widgets that the behaviour windows share."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLineEdit, QToolButton, QTreeWidget, QTreeWidgetItem

from bioviewer.gui import theme


class Tool(QToolButton):
    """A framed button whose icon follows the theme."""

    def __init__(self, title: str, icon: str = "", run: Callable[[], object] | None = None, tip: str = "") -> None:
        self._icon = icon
        super().__init__()
        self.setText(title)
        self.setToolTip(tip)
        self.setProperty("role", "framed")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        if icon:
            self.setIcon(theme.icon(icon))
            self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        if run:
            self.clicked.connect(lambda: run())

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self._icon:
            self.setIcon(theme.icon(self._icon))
        super().changeEvent(event)


class NameField(QLineEdit):
    def event(self, event: QEvent) -> bool:
        """While it is empty, Ctrl+Z is the window's: it takes back the naming, not the typing."""
        if event.type() == QEvent.Type.ShortcutOverride and not self.text():
            event.ignore()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.setText("")
        else:
            super().keyPressEvent(event)


def table_of(columns: list[str]) -> QTreeWidget:
    table = QTreeWidget()
    table.setHeaderLabels(columns)
    table.setRootIsDecorated(False)
    table.setUniformRowHeights(True)
    table.setIconSize(QSize(18, 18))
    return table


def align_figures(item: QTreeWidgetItem, first_column: int) -> None:
    for column in range(first_column, item.columnCount()):
        item.setTextAlignment(column, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)


def dialog_buttons(dialog: QDialog, accept: str) -> QDialogButtonBox:
    buttons, roles = QDialogButtonBox(), QDialogButtonBox.ButtonRole
    buttons.addButton(accept, roles.AcceptRole).setDefault(True)
    buttons.addButton("Cancel", roles.RejectRole)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    return buttons


def is_typing(event: QKeyEvent) -> bool:
    return event.text().isalnum() and event.modifiers() != Qt.KeyboardModifier.ControlModifier
