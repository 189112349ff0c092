"""The project of the open survey or video, with undo and autosave."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QUndoStack

from bioviewer.errors import LabelError, NewerFile
from bioviewer.gui.background import Background
from bioviewer.gui.models.autosave import Autosave
from bioviewer.gui.models.undo import Change
from bioviewer.labels.project import Project, ProjectFile
from bioviewer.labels.project.merging import carried
from bioviewer.labels.project.storage import DamagedProject, Loaded, find_project

WATCH_MS = 3000
UNHURRIED_MS = 5000


class OpenProject(QObject):
    changed = Signal()
    problem = Signal(str)
    offer = Signal(str, object)

    def __init__(self, undo_stack: QUndoStack, parent: QObject) -> None:
        super().__init__(parent)
        self.value = Project()
        self.file: ProjectFile | None = None
        """None while nothing is open, or while the file cannot be read and so must not be replaced."""
        self.folder = ""
        """The one in view, as the project names it: the video's, or the one chosen in the survey."""
        self._stored = self.value
        """What the file held when it was last read or saved; the value differs from it by what is unsaved."""
        self._undo_stack = undo_stack
        self._autosave = Autosave(self)
        self._autosave.failed.connect(lambda why: self.problem.emit(f"{why} Saving will be tried again."))
        self._autosave.saved.connect(self._tell_of_conflict)
        self._unhurried = QTimer(self, singleShot=True, interval=UNHURRIED_MS)
        self._unhurried.timeout.connect(self._save_soon)
        self._reading = Background(self)
        self._watch = QTimer(self, interval=WATCH_MS)
        self._watch.timeout.connect(self.catch_up)
        self._watch.start()

    def open(self, folder: Path | None) -> None:
        """Take the project that speaks for a folder. Call `save` first."""
        try:
            self.take(find_project(folder) if folder else None, folder)
        except DamagedProject as error:
            self.take(None, None)
            # Once the video is on screen, since its arrival clears the banner.
            QTimer.singleShot(0, self, partial(self.offer_repair, error, partial(self.open, folder)))

    def take(self, loaded: Loaded | None, folder: Path | None) -> None:
        """What the project holds beyond its file, such as the projects of subfolders, is saved with any edit."""
        self._reading.cancel()
        self._unhurried.stop()
        self.value, self._stored = loaded or (Project(), Project())
        self.file = ProjectFile(self.value.root) if loaded else None
        self.folder = self.value.name_of(folder) if folder else ""
        self.changed.emit()

    def look_at(self, folder: str) -> None:
        if folder != self.folder:
            self.folder = folder
            self.changed.emit()

    def offer_repair(self, error: DamagedProject, then: Callable[[], None]) -> None:
        def repair(project: Project) -> None:
            try:
                error.file.replace(project)
            except LabelError as failure:
                return self.problem.emit(str(failure))
            then()

        if isinstance(error.__cause__, NewerFile):
            return self.problem.emit(str(error))
        backup = error.file.recover()
        ways = {"Restore the backup": partial(repair, backup)} if backup else {}
        ways["Start afresh"] = partial(repair, Project(root=error.file.root))
        self.offer.emit(f"{error} Either way, the damaged file is kept beside the new one.", ways)

    def offer_backup(self) -> None:
        """If the file has gone, though it held someone's decisions."""
        if self.file and not self.file.find() and (backup := self.file.recover()) and backup.reviews:
            ways = {"Restore the backup": lambda: self.update(carried(Project(), backup, self.value))}
            self.offer.emit("This folder's project file is missing. Its review decisions are in a backup.", ways)

    def edit(self, title: str, project: Project) -> None:
        """One step on the undo stack. Undoing it leaves alone whatever else has changed since."""

        def restore(step: tuple[Project, Project]) -> None:
            self.update(carried(*step, self.value))

        if self.file and project != self.value:
            self._undo_stack.push(Change(title, restore, (project, self.value), (self.value, project)))

    def update(self, project: Project, *, hurry: bool = True) -> None:
        """A change without undo. What can be computed again need not hurry to the disk."""
        if self.file:
            self.value = project
            if hurry:
                self._save_soon()
            elif not self._unhurried.isActive():
                self._unhurried.start()
            self.changed.emit()

    def save(self) -> bool:
        """Save now. Returns whether the project is safe on disk."""
        if self._unhurried.isActive():
            self._save_soon()
        return self._autosave.flush()

    def close(self) -> None:
        self._watch.stop()
        self._reading.cancel()
        self._reading.wait()

    def catch_up(self) -> None:
        """Take in what another window or a command has saved."""

        def take(found: Project) -> None:
            if found is not stored and stored is self._stored and not self._autosave.unsaved:
                self.value, self._stored = carried(stored, self.value, found), found
                self.changed.emit()

        stored = self._stored
        if self.file and not self._autosave.unsaved:
            file = ProjectFile(self.file.root)
            self._reading.start(lambda *_: file.load() if file.find() else stored, take, lambda _: None)

    def _save_soon(self) -> None:
        def save() -> Path | None:
            theirs = file.save(self._stored, project)
            self._stored = project
            return theirs

        self._unhurried.stop()
        if self.file:
            file, project = self.file, self.value
            self._autosave.ask(save)

    def _tell_of_conflict(self, theirs: Path | None) -> None:
        if theirs:
            self.problem.emit(f"Someone else saved this project at the same moment. Their version is kept as {theirs}.")
