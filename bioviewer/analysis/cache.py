"""Results of the slow stages on disk. Everything here can be deleted at any time."""

import hashlib
import json
import tempfile
import zipfile
import zlib
from contextlib import suppress
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from bioviewer.files import cache_folder, replacing

Record = TypeVar("Record")


class Cache:
    """Stores dataclasses of arrays by key. With `keep=False`, only for as long as it is in use."""

    def __init__(self, *, keep: bool = True) -> None:
        self._folder = cache_folder() / "stages"
        if not keep or not _is_writable(self._folder):
            self._temporary = tempfile.TemporaryDirectory(prefix="bioviewer-", ignore_cleanup_errors=True)
            self._folder = Path(self._temporary.name)

    def load(self, kind: type[Record], key: object, **types: type) -> Record | None:
        """The record, or None if it is missing or damaged. `types` says what its untyped fields hold."""
        try:
            with self._path(kind, key).open("rb") as file, np.load(file, allow_pickle=False) as arrays:
                return _build(kind, arrays, types)
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error):
            return None

    def store(self, record: object, key: object) -> None:
        path = self._path(type(record), key)
        # A full disk costs time later; it must not cost the result now.
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as draft:
                np.savez_compressed(draft, **_flatten(record))

    def _path(self, kind: type, key: object) -> Path:
        digest = hashlib.sha256(json.dumps(key, sort_keys=True).encode()).hexdigest()[:32]
        return self._folder / digest[:2] / f"{digest}-{kind.__name__.lower()}.npz"


class NoCache(Cache):
    """Keeps nothing, even for a moment."""

    def __init__(self) -> None:
        pass

    def load(self, kind: type[Record], key: object, **types: type) -> None:
        return None

    def store(self, record: object, key: object) -> None:
        pass


def _is_writable(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True


def _flatten(record: Any) -> dict[str, Any]:
    arrays: dict[str, Any] = {}
    for field in fields(record):
        value = getattr(record, field.name)
        arrays |= _flatten(value) if is_dataclass(value) else {field.name: value}
    return arrays


def _build(kind: Any, arrays: Any, types: dict[str, type]) -> Any:
    kinds = {field.name: field.type for field in fields(kind)} | types
    return kind(*(_build(of, arrays, {}) if is_dataclass(of) else arrays[name][()] for name, of in kinds.items()))
