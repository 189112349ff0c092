"""Every key, read off the menus."""

from html import escape

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import (
    QDialog,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QMainWindow,
    QMenu,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from bioviewer.gui import theme

COLUMNS = 3


class Shortcuts(QDialog):
    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Keyboard shortcuts")
        menus = _submenus(window.menuBar()).values()
        self._rows = {menu.title().replace("&", ""): _rows(menu) for menu in menus}
        self.search = QLineEdit(placeholderText="Search")
        self.columns = [QLabel(alignment=Qt.AlignmentFlag.AlignTop) for _ in range(COLUMNS)]
        side_by_side = QHBoxLayout(sheet := QWidget())
        side_by_side.setSpacing(28)
        for column in self.columns:
            side_by_side.addWidget(column, 1)
        scroll = QScrollArea(widgetResizable=True)
        scroll.setWidget(sheet)
        layout = QVBoxLayout(self)
        layout.addWidget(self.search)
        layout.addWidget(scroll)
        self.search.textChanged.connect(self._show)
        self._show("")
        self.resize(sheet.sizeHint().boundedTo(window.size() * 0.9).width() + 60, round(window.height() * 0.9))

    def _show(self, sought: str) -> None:
        columns, accent = [""] * COLUMNS, theme.current().accent
        for title, rows in sorted(self._rows.items(), key=lambda menu: -len(menu[1])):
            cells = "".join(
                f"<tr><td>{escape(name)}&nbsp;&nbsp;</td><td style='color:{accent}'>{escape(keys)}</td></tr>"
                for name, keys in rows
                if sought.lower() in f"{title} {name} {keys}".lower()
            )
            shortest = min(range(COLUMNS), key=lambda number: columns[number].count("<tr>"))
            columns[shortest] += f"<h3>{title}</h3><table cellspacing='2'>{cells}</table>" * bool(cells)
        for label, content in zip(self.columns, columns, strict=True):
            label.setText(content)


def _rows(menu: QMenu, prefix: str = "") -> list[tuple[str, str]]:
    rows, submenus = [], _submenus(menu)
    for action in menu.actions():
        if submenu := submenus.get(action):
            rows += _rows(submenu, f"{submenu.title()}: ")
        elif action.shortcuts():
            rows.append((prefix + action.text().rstrip("…"), _keys(action)))
    return rows


def _submenus(parent: QWidget) -> dict[QAction, QMenu]:
    # Not by QAction.menu(): PySide then ties the menu's life to that action's wrapper.
    menus = parent.findChildren(QMenu, options=Qt.FindChildOption.FindDirectChildrenOnly)
    return {menu.menuAction(): menu for menu in menus if menu.title()}


def _keys(action: QAction) -> str:
    return "  or  ".join(key.toString(QKeySequence.SequenceFormat.NativeText) for key in action.shortcuts()[:2])
