"""The Help menu."""

from functools import partial
from importlib.metadata import version

from PySide6.QtWidgets import QMainWindow, QMessageBox

from bioviewer.gui.actions.command import Command, Menu
from bioviewer.gui.dialogs.shortcuts import Shortcuts


def commands(window: QMainWindow) -> Menu:
    return [
        Command("keys", "Keyboard shortcuts", lambda: Shortcuts(window).show(), ("F1", "?"), "keyboard-outline"),
        Command("about", "About bioviewer", partial(_about, window)),
    ]


def _about(window: QMainWindow) -> None:
    QMessageBox.about(
        window,
        "About bioviewer",
        f"<h3>bioviewer {version('bioviewer')}</h3>"
        "<p>Finds animals and people on the move, from motion alone.</p>"
        "<p>After Kang and Wildes, <i>Detecting Biological Locomotion in Video</i>.</p>",
    )
