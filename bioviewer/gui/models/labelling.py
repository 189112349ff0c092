"""The open video's labels, with undo and autosave. Nothing here knows of thresholds."""

import gc
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QUndoStack

from bioviewer.errors import LabelError
from bioviewer.gui.models.autosave import Autosave
from bioviewer.gui.models.undo import Change
from bioviewer.labels import edits
from bioviewer.labels.model import Labels
from bioviewer.labels.storage import LabelStore
from bioviewer.labels.track import Keyframe, Track
from bioviewer.labels.values import in_bulk
from bioviewer.video import Video
from bioviewer.vocabulary import Category

WATCH_MS = 1000
MANY_KEYFRAMES = 10_000


@dataclass(eq=False)
class Version:
    """The labels at one step of the undo stack. Slow work that belongs to an edit amends them later."""

    labels: Labels


class ReadAhead(NamedTuple):
    store: LabelStore
    labels: Labels


def read_ahead(video: Video) -> ReadAhead | None:
    """For another thread, since a large file would stall the window. `set_video` reports one that cannot be read."""
    try:
        return ReadAhead(store := LabelStore(video), _load_uncollected(store))
    except LabelError:
        return None


class Labelling(QObject):
    changed = Signal()
    selection_changed = Signal()
    saved = Signal()
    opened = Signal()
    unreadable = Signal(object)
    """With the `LabelError`."""
    unsavable = Signal(str)
    set_aside = Signal(Path)
    """Saving found a version that it had not read, and kept it there."""
    reloaded = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.store: LabelStore | None = None
        self.category = Category.BIO_LOCOMOTION
        """For the next new box."""
        self.undo_stack = QUndoStack(self)
        self._versions: list[Version] = []
        self._current: Version | None = None
        self._selected: int | None = None
        self._autosave = Autosave(self)
        self._autosave.failed.connect(self.unsavable)
        self._autosave.saved.connect(self._note_saving)
        self._watch = QTimer(self, interval=WATCH_MS)
        self._watch.timeout.connect(self.reload_if_changed)

    @property
    def labels(self) -> Labels | None:
        """None without a video, or while its label file cannot be read and so must not be replaced."""
        return self._current.labels if self._current else None

    @property
    def selected(self) -> Track | None:
        return self.labels.track(self._selected) if self.labels and self._selected else None

    @property
    def unsaved(self) -> bool:
        return self._autosave.unsaved

    def set_video(self, video: Video | None, ahead: ReadAhead | None = None) -> None:
        if ahead and ahead.store.is_changed():  # as by saving this same video on leaving it
            ahead = None
        self.undo_stack.clear()
        self._watch.stop()
        self._versions, self._current, self._selected = [], None, None
        self.store = ahead.store if ahead else LabelStore(video) if video else None
        try:
            if self.store:
                self._current = self._remember(ahead.labels if ahead else _load_uncollected(self.store))
                self._watch.start()
                self.opened.emit()
        except LabelError as error:
            self.unreadable.emit(error)
        self.changed.emit()

    def select(self, identity: int | None) -> None:
        if identity != self._selected:
            self._selected = identity
            self.selection_changed.emit()

    def edit(self, title: str, labels: Labels) -> None:
        if self._current and labels != self._current.labels:
            self.step(title, labels)

    def step(self, title: str, labels: Labels) -> None:
        """An edit even if it changes nothing yet, for slow work to amend."""
        assert self._current
        self.undo_stack.push(Change(title, self._show, self._current, self._remember(labels)))

    def add(self, title: str, category: Category, keyframes: list[Keyframe]) -> None:
        if self.labels:
            identity = edits.next_id(self.labels)
            self.edit(title, edits.add_track(self.labels, category, keyframes))
            self.select(identity)

    def choose_category(self, category: Category, frame: int, *, onward: bool = False) -> None:
        self.category = category
        if self.labels and self.selected:
            self.edit("change category", edits.set_category(self.labels, self.selected, category, frame, onward=onward))
        self.selection_changed.emit()

    def restore(self, labels: Labels) -> None:
        """Take these labels and save them, with no step of its own on the undo stack."""
        self._show(self._remember(labels))
        self._watch.start()

    def amender(self) -> Callable[[Callable[[Labels], Labels]], None]:
        """Gives a function that later changes the labels as if within the latest edit, whatever was done since."""
        versions, since = self._versions, len(self._versions) - 1

        def amend(change: Callable[[Labels], Labels]) -> None:
            shown = self.labels
            for version in versions[since:]:
                version.labels = change(version.labels)
            if self._current and self.labels is not shown:
                self._show(self._current)

        return amend

    def save(self) -> bool:
        """Save now. Returns whether the labels are safe on disk."""
        return self._autosave.flush()

    def reload_if_changed(self) -> None:
        """Show what another window or program has saved, as a step that can be undone."""
        if not self.store or not self._current or self.unsaved or not self.store.is_changed():
            return
        namesake = self.store.namesake
        try:
            theirs = self.store.load()
        except LabelError:
            return  # perhaps half written; if it stays so, the next save sets it aside
        if self.store.namesake != namesake:
            self._show(self._current)  # another video's labels have taken the file's place
        elif theirs != self._current.labels:
            self.edit("load changes made elsewhere", theirs)
            self._autosave.drop()
            self.saved.emit()
            self.reloaded.emit()

    def _remember(self, labels: Labels) -> Version:
        self._versions.append(Version(labels))
        return self._versions[-1]

    def _show(self, version: Version) -> None:
        self._current, store, labels = version, self.store, version.labels
        assert store
        self._autosave.ask(lambda: store.save(labels))
        self.changed.emit()

    def _note_saving(self, theirs: Path | None) -> None:
        self.saved.emit()
        if theirs:
            self.set_aside.emit(theirs)


def _load_uncollected(store: LabelStore) -> Labels:
    """Labels hold no cycles, yet searching 100,000 keyframes for some would triple the load, and stall edits later."""
    gc.unfreeze()
    with in_bulk():
        labels = store.load()
        if sum(len(track.keyframes) for track in labels.tracks) > MANY_KEYFRAMES:
            gc.freeze()
        return labels
