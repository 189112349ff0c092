"""One step of Qt's undo stack, for values that are immutable."""

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtGui import QUndoCommand

State = TypeVar("State")


class Change(QUndoCommand, Generic[State]):
    def __init__(self, title: str, restore: Callable[[State], None], before: State, after: State) -> None:
        super().__init__(title)
        self._restore, self._before, self._after = restore, before, after

    def redo(self) -> None:
        self._restore(self._after)

    def undo(self) -> None:
        self._restore(self._before)
