"""Keeping a precious file: a second home, backups, and never overwriting what has not been seen."""

import errno
import time
from contextlib import suppress
from pathlib import Path

from bioviewer.errors import LabelError
from bioviewer.files import data_folder, write_bytes

NO_ROOM = (errno.EACCES, errno.EPERM, errno.EROFS, errno.ENAMETOOLONG, errno.ENOENT, errno.ENOSPC, errno.EDQUOT)
BACKUPS = 12
BACKUP_SECONDS = 300


class Keeper:
    """One file, in the first of its `homes` that can be written. `key` names its folder of backups."""

    def __init__(self, homes: list[Path], key: str) -> None:
        self.homes = homes
        self.path = homes[0]
        """Where it was last read or saved."""
        self._backup_folder = data_folder() / "backups" / key
        self._backup_began = 0
        self._seen: dict[Path, tuple[int, ...] | None] = {}

    def find(self) -> Path | None:
        """The newest copy. Once it has been read, `save` may replace it: say so with `mark_seen`."""
        stamps = {path: stamp for path in self.homes if (stamp := stamp_of(path))}
        return max(stamps, key=stamps.__getitem__, default=None)

    def mark_seen(self, path: Path, stamp: tuple[int, ...] | None) -> None:
        """Take the stamp before reading, so that a change meanwhile is still noticed."""
        self.path, self._seen[path] = path, stamp

    def is_changed(self) -> bool:
        """Whether someone else has saved since this was last read or saved."""
        newest = self.find()
        return bool(newest and stamp_of(newest) != self._seen.get(newest))

    def save(self, content: bytes) -> Path | None:
        """Write atomically. A version that has not been seen is kept beside it, and its path returned."""
        for path in self.homes:
            try:
                return self._write(path, content)
            except OSError as cause:
                if cause.errno not in NO_ROOM or path == self.homes[-1]:
                    raise LabelError(f"{self.homes[0].name} cannot be saved: {cause.strerror}.") from cause
        raise AssertionError("a keeper has a home")

    def set_aside(self, path: Path) -> Path:
        """Rename a file that cannot be read. Where that is refused, as on a locked card, save elsewhere instead."""
        try:
            return path.rename(path.with_suffix(f".unreadable-{time.time_ns()}.json"))
        except OSError as cause:
            if path == self.homes[-1]:
                raise LabelError(f"{path.name} cannot be renamed: {cause.strerror}.") from cause
        self.homes = [home for home in self.homes if home != path]
        return path

    def backups(self) -> list[Path]:
        """Newest first."""
        return sorted(self._backup_folder.glob("[0-9]*.json"), reverse=True)

    def _write(self, path: Path, content: bytes) -> Path | None:
        if path == self.homes[-1]:
            path.parent.mkdir(parents=True, exist_ok=True)
        theirs, stamp = None, stamp_of(path)
        if stamp and stamp != self._seen.get(path):
            theirs = path.with_suffix(f".conflict-{time.time_ns()}.json")
            write_bytes(theirs, path.read_bytes())
        elif stamp and not self._backup_began:
            self._back_up(path.read_bytes(), time.time_ns())
        write_bytes(path, content)
        self.mark_seen(path, stamp_of(path))
        # The newest backup follows every save, until it is old enough to be left behind.
        if time.time_ns() - self._backup_began > BACKUP_SECONDS * 10**9:
            self._backup_began = time.time_ns() + 1
        self._back_up(content, self._backup_began)
        return theirs

    def _back_up(self, content: bytes, number: int) -> None:
        with suppress(OSError):  # the file itself matters more
            self._backup_folder.mkdir(parents=True, exist_ok=True)
            write_bytes(self._backup_folder / f"{number}.json", content)
            for old in self.backups()[BACKUPS:]:
                old.unlink()


def stamp_of(path: Path) -> tuple[int, ...] | None:
    """Changes whenever the file does; None if there is no such file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
