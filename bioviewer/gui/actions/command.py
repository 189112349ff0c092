"""The description of an action, and making Qt's actions from it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtGui import QAction, QKeySequence, QUndoStack
from PySide6.QtWidgets import QMenu, QWidget

from bioviewer.gui import theme


@dataclass(frozen=True)
class Command:
    name: str
    title: str
    run: Callable[..., object]
    """Takes the new state if the command has `checked`, else nothing."""
    keys: tuple[str | QKeySequence.StandardKey, ...] = ()
    icon: str = ""
    short: str = ""
    """The title on a button."""
    tip: str = ""
    enabled: Callable[[], Any] = lambda: True
    checked: Callable[[], bool] | None = None
    checked_icon: str = ""


@dataclass(frozen=True)
class Submenu:
    title: str
    commands: Sequence[Command | None]


Menu = list[Command | Submenu | None]
"""None is a separator."""


def undo_commands(stack: QUndoStack, say: Callable[[str], object]) -> list[Command]:
    """They say what they did, since it may be out of sight."""

    def step(go: Callable[[], None], words: str) -> None:
        go()
        say(words)

    def undo() -> None:
        step(stack.undo, f"Undone: {stack.undoText()}.")

    def redo() -> None:
        step(stack.redo, f"Redone: {stack.redoText()}.")

    return [
        Command("undo", "Undo", undo, ("Ctrl+Z",), "undo", enabled=stack.canUndo),
        Command("redo", "Redo", redo, ("Ctrl+Shift+Z", "Ctrl+Y"), "redo", enabled=stack.canRedo),
    ]


class Actions(dict[str, QAction]):
    def __init__(self, window: QWidget) -> None:
        super().__init__()
        self._window = window
        self._commands: dict[str, Command] = {}
        self._icons: dict[str, tuple[str, theme.Theme]] = {}

    def fill(self, menu: QMenu, commands: Sequence[Command | Submenu | None]) -> None:
        for command in commands:
            if isinstance(command, Submenu):
                self.fill(menu.addMenu(command.title), command.commands)
            else:
                menu.addAction(self._make(command)) if command else menu.addSeparator()

    def refresh(self, *names: str) -> None:
        """Bring the named actions, or all, up to date."""
        for command in map(self._commands.__getitem__, names or self._commands):
            action = self[command.name]
            action.setEnabled(bool(command.enabled()))
            action.setChecked(bool(command.checked and command.checked()))
            icon = (action.isChecked() and command.checked_icon) or command.icon
            if icon and self._icons.get(command.name) != (icon, theme.current()):
                self._icons[command.name] = (icon, theme.current())
                action.setIcon(theme.icon(icon))

    def _make(self, command: Command) -> QAction:
        action = QAction(command.title, self._window, checkable=command.checked is not None)
        action.setShortcuts([QKeySequence(key) for key in command.keys])
        action.setIconText(command.short or action.iconText())
        action.setIconVisibleInMenu(command.checked is None)
        key = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip((command.tip or command.title.rstrip("…")) + f"  ({key})" * bool(key))

        def run() -> None:
            if command.enabled():  # the action's own state may lag a moment behind
                command.run(action.isChecked()) if command.checked else command.run()
            self.refresh()

        action.triggered.connect(run)
        self._commands[command.name] = command
        self[command.name] = action
        return action
