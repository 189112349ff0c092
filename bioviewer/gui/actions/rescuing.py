"""A way forward from each mishap that can befall a label file."""

import time
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from bioviewer.errors import LabelError, NewerFile
from bioviewer.files import write_bytes
from bioviewer.gui.actions import dialogs
from bioviewer.gui.actions.command import Command, Menu
from bioviewer.gui.dialogs.comparison import compare_with
from bioviewer.gui.models.session import Session
from bioviewer.labels.model import Labels
from bioviewer.labels.storage import SUFFIX, LabelWriter, read_labels


class Rescue(QObject):
    def __init__(self, session: Session, window: QWidget) -> None:
        super().__init__(window)
        self._session, self._window, self._labelling = session, window, session.labelling
        self._labelling.opened.connect(self._look_for_strays)
        self._labelling.unreadable.connect(self._offer_backup)
        self._labelling.unsavable.connect(self._offer_copy)
        self._labelling.set_aside.connect(self._offer_theirs)
        self._labelling.reloaded.connect(self._offer_ours)

    def commands(self) -> Menu:
        return [Command("backups", "Go back to a backup…", self._choose_backup, enabled=lambda: self._labelling.labels)]

    def _look_for_strays(self) -> None:
        store, labels = self._labelling.store, self._labelling.labels
        if not store or not labels or not labels.is_empty or store.path.exists():
            return
        if (found := store.recover()) and not found[1].is_empty:
            words = f"This video was labelled under another name or in another place, on {_date(found[0])}."
            self._session.offer.emit(words, {"Use those labels": partial(self._take, found[0])})
        elif store.namesake:
            words = f"{store.namesake.name} was made for another video of this name. It is left as it is,"
            words += " and new labels go to bioviewer's own folder."
            self._session.offer.emit(words, {"Use its labels anyway": partial(self._take, store.namesake)})

    def _offer_backup(self, error: LabelError) -> None:
        store, video, ways = self._labelling.store, self._session.video, {}
        assert store and video
        if not isinstance(error.__cause__, NewerFile) and (found := store.recover()):
            ways[f"Restore the backup of {_date(found[0])}"] = partial(self._begin_with, found[1])
        ways["Set it aside and start afresh"] = partial(self._begin_with, Labels.empty(video))
        self._session.offer.emit(f"{error} Labelling is off, so that the file stays as it is.", ways)

    def _begin_with(self, labels: Labels) -> None:
        assert self._labelling.store
        try:
            kept = self._labelling.store.set_aside_unreadable()
        except LabelError as error:
            self._session.problem.emit(str(error))
            return
        self._labelling.restore(labels)
        if kept:
            self._session.notice.emit(f"The old file is kept as {kept.name}.")

    def _offer_copy(self, words: str) -> None:
        words += " The labels are still here, and saving will be tried again."
        self._session.offer.emit(words, {"Save a copy elsewhere…": self._save_copy})

    def _save_copy(self) -> None:
        if not (labels := self._labelling.labels):
            return
        if path := dialogs.ask_to_save(self._window, "Save a copy", Path.home() / (labels.video.name + SUFFIX)):
            try:
                write_bytes(path, LabelWriter()(labels))
                self._session.notice.emit(f"Saved {path}")
            except OSError as cause:
                self._offer_copy(f"{path.name} cannot be saved: {cause.strerror}.")

    def _offer_theirs(self, path: Path) -> None:
        self._session.offer.emit(
            f"Someone else changed this video's labels meanwhile. Their version is kept as {path.name}.",
            {
                "Compare": partial(compare_with, self._session, self._window, path),
                "Use theirs": partial(self._take, path),
            },
        )

    def _offer_ours(self) -> None:
        words = "These labels were changed in another window or program, and now show as saved there."
        stack, index = self._labelling.undo_stack, self._labelling.undo_stack.index()
        self._session.offer.emit(words, {"Undo that": lambda: stack.setIndex(min(index - 1, stack.index()))})

    def _choose_backup(self) -> None:
        assert self._labelling.store
        ways = {f"{number}.  {_date(path)}": path for number, path in enumerate(self._labelling.store.backups(), 1)}
        if not ways:
            self._session.notice.emit("This video has no backups yet.")
        elif chosen := dialogs.ask_to_choose(self._window, "Backups", "Go back to the labels of:", list(ways)):
            self._take(ways[chosen])

    def _take(self, path: Path) -> None:
        try:
            if store := self._labelling.store:
                self._labelling.edit("take other labels", store.fitted(read_labels(path), path))
        except LabelError as error:
            self._session.problem.emit(str(error))


def _date(path: Path) -> str:
    return time.strftime("%d %b %Y, %H:%M", time.localtime(path.stat().st_mtime)).lstrip("0")
