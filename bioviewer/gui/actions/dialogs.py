"""Asking for a file or a choice."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QInputDialog, QWidget


def ask_to_open(parent: QWidget, title: str, folder: Path, kinds: str) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, str(folder), f"{kinds};;All files (*)")
    return Path(name) if name else None


def ask_for_folder(parent: QWidget, title: str, start: Path) -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title, str(start))
    return Path(name) if name else None


def ask_to_choose(parent: QWidget, title: str, question: str, options: list[str]) -> str | None:
    option, given = QInputDialog.getItem(parent, title, question, options, editable=False)
    return option if given else None


def ask_to_save(parent: QWidget, title: str, suggestion: Path) -> Path | None:
    dialog = QFileDialog(parent, title, str(suggestion), f"{suggestion.suffix[1:].upper()} (*{suggestion.suffix})")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suggestion.suffix)
    return Path(dialog.selectedFiles()[0]) if dialog.exec() else None
