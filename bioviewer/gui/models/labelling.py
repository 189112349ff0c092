"""The open video's labels, with undo and autosave. Nothing here knows of thresholds."""

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QUndoStack

from bioviewer.errors import LabelError
from bioviewer.gui.models.undo import Change
from bioviewer.labels import edits
from bioviewer.labels.model import Keyframe, Labels, Track
from bioviewer.labels.storage import LabelStore
from bioviewer.video import Video
from bioviewer.vocabulary import Category

AUTOSAVE_MS = 400
RETRY_MS = 5000


class Labelling(QObject):
    changed = Signal()
    selection_changed = Signal()
    saved = Signal()
    problem = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.labels: Labels | None = None
        """None without a video, or while its label file cannot be read and so must not be replaced."""
        self.store: LabelStore | None = None
        self.unsaved = False
        self.category = Category.BIO_LOCOMOTION
        """For the next new box."""
        self.undo_stack = QUndoStack(self)
        self._selected: int | None = None
        self._autosave = QTimer(self, singleShot=True)
        self._autosave.timeout.connect(self.save)

    @property
    def selected(self) -> Track | None:
        return self.labels.track(self._selected) if self.labels else None

    def set_video(self, video: Video | None) -> None:
        self.undo_stack.clear()
        self.labels, self._selected, self.unsaved = None, None, False
        self.store = LabelStore(video) if video else None
        try:
            self.labels = self.store.load() if self.store else None
        except LabelError as error:
            self.problem.emit(f"{error} Labelling is off so that the file stays as it is: mend or move it, and reopen.")
        self.changed.emit()

    def select(self, identity: int | None) -> None:
        if identity != self._selected:
            self._selected = identity
            self.selection_changed.emit()

    def edit(self, title: str, labels: Labels) -> None:
        if self.labels and labels != self.labels:
            self.undo_stack.push(Change(title, self.restore, self.labels, labels))

    def add(self, title: str, category: Category, keyframes: list[Keyframe]) -> None:
        if self.labels:
            identity = edits.next_id(self.labels)
            self.edit(title, edits.add_track(self.labels, category, keyframes))
            self.select(identity)

    def choose_category(self, category: Category) -> None:
        self.category = category
        if self.labels and self.selected:
            self.edit("change category", edits.set_category(self.labels, self.selected, category))
        self.selection_changed.emit()

    def restore(self, labels: Labels) -> None:
        self.labels, self.unsaved = labels, True
        if not self._autosave.isActive():
            self._autosave.start(AUTOSAVE_MS)
        self.changed.emit()

    def save(self) -> bool:
        """Save now. Returns whether the labels are safe on disk."""
        self._autosave.stop()
        if self.unsaved and self.store and self.labels:
            try:
                theirs = self.store.save(self.labels)
            except LabelError as error:
                self._autosave.start(RETRY_MS)
                self.problem.emit(f"{error} They are still here, and saving will be tried again.")
                return False
            self.unsaved = False
            self.saved.emit()
            if theirs:
                self.problem.emit(f"Someone else changed this video's labels. Their version is kept as {theirs}.")
        return True
