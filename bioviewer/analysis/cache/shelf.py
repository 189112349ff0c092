"""The cache's files: how much room they take, and which go when there is none left."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel, PositiveInt

from bioviewer.errors import SettingsError
from bioviewer.files import cache_folder, data_folder, read_document, write_text

BLOCK = 4096  # bytes: a file takes whole blocks of a disk
FULLNESS_AFTER_TRIMMING = 0.9
# Trajectories are most of the bytes and are only looked at, so they go long before the results of a night's work.
AGEING_OF_TRAJECTORIES = 50


class CacheSettings(BaseModel):
    format: Literal["bioviewer-cache"] = "bioviewer-cache"
    version: Literal[1] = 1
    limit: PositiveInt = 10 * 10**9
    """Bytes."""

    @staticmethod
    def path() -> Path:
        return data_folder() / "cache.json"

    @classmethod
    def load(cls) -> "CacheSettings":
        return read_document(cls.path(), cls, "cache setting", SettingsError) if cls.path().is_file() else cls()

    def save(self) -> None:
        self.path().parent.mkdir(parents=True, exist_ok=True)
        write_text(self.path(), self.model_dump_json(indent=2) + "\n")


class Entry(NamedTuple):
    age: float
    size: int
    path: str


class Shelf:
    """Any number of processes may share one.

    Listing a full cache takes seconds, so a tally file grows by a byte for each block stored, and the files are
    listed only when that says they may be over the limit.
    """

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or cache_folder() / "stages"
        self.limit = CacheSettings.load().limit
        self._tally = self.folder / "tally"

    def entries(self) -> Iterator[Entry]:
        now = time.time()
        for folder in self.folder.glob("??"):
            with suppress(OSError), os.scandir(folder) as files:
                for file in files:
                    with suppress(OSError):  # Another process may be trimming too.
                        facts = file.stat()
                        ageing = AGEING_OF_TRAJECTORIES if file.name.endswith("-tracked.npz") else 1
                        yield Entry((now - facts.st_mtime) * ageing, _blocks(facts.st_size) * BLOCK, file.path)

    def added(self, path: Path) -> None:
        was_counted = self._tally.exists()
        with self._tally.open("ab") as tally:
            tally.write(bytes(_blocks(path.stat().st_size)))
        if not was_counted or self._tally.stat().st_size * BLOCK > self.limit:
            self.trim(self.limit * FULLNESS_AFTER_TRIMMING)

    def trim(self, room: float) -> int:
        """Delete the entries unused for longest until the rest fit in `room` bytes. Returns the bytes freed."""
        # Emptied first, so that others neither trim meanwhile nor have their additions forgotten.
        self._tally.write_bytes(b"")
        entries = sorted(self.entries())
        size = before = sum(entry.size for entry in entries)
        while size > room and entries:
            oldest = entries.pop()
            with suppress(OSError):
                Path(oldest.path).unlink(missing_ok=True)
                size -= oldest.size
        with self._tally.open("ab") as tally:
            tally.write(bytes(size // BLOCK))
        return before - size


def _blocks(size: int) -> int:
    return -(-size // BLOCK)
