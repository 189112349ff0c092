"""The Help menu."""

from functools import partial
from html import escape
from importlib.metadata import version

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QHBoxLayout, QLabel, QMainWindow, QMenu, QMessageBox

from bioviewer.gui import theme
from bioviewer.gui.actions.command import Command, Menu


def commands(window: QMainWindow) -> Menu:
    return [
        Command("keys", "Keyboard shortcuts", partial(_show_keys, window), ("F1", "?"), "keyboard-outline"),
        Command("about", "About bioviewer", partial(_about, window)),
    ]


def _show_keys(window: QMainWindow) -> None:
    dialog = QDialog(window)
    dialog.setWindowTitle("Keyboard shortcuts")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    layout = QHBoxLayout(dialog)
    layout.setSpacing(28)
    tables = {menu.title()[1:]: _table(menu) for menu in window.menuBar().findChildren(QMenu) if menu.title()}
    for titles in (["Play", "File"], ["Label"], ["View", "Detect"]):
        layout.addWidget(QLabel("".join(tables[title] for title in titles), alignment=Qt.AlignmentFlag.AlignTop))
    dialog.show()


def _table(menu: QMenu) -> str:
    rows = ""
    for action in menu.actions():
        if keys := [key.toString(QKeySequence.SequenceFormat.NativeText) for key in action.shortcuts()[:2]]:
            cell = f"<td style='color:{theme.current().accent}'>{escape('  or  '.join(keys))}</td>"
            rows += f"<tr><td>{escape(action.text())}&nbsp;&nbsp;</td>{cell}</tr>"
    return f"<h3>{menu.title()[1:]}</h3><table cellspacing='3'>{rows}</table>"


def _about(window: QMainWindow) -> None:
    QMessageBox.about(
        window,
        "About bioviewer",
        f"<h3>bioviewer {version('bioviewer')}</h3>"
        "<p>Finds animals and people on the move, from motion alone.</p>"
        "<p>After Kang and Wildes, <i>Detecting Biological Locomotion in Video</i>.</p>",
    )
