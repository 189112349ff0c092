"""Storing and loading the cache's records."""

import hashlib
import io
import json
import os
import tempfile
import zipfile
from contextlib import suppress
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from bioviewer.analysis.cache.shelf import Shelf
from bioviewer.files import replacing

Record = TypeVar("Record")


class Cache:
    """Stores dataclasses of arrays by key. With `keep=False`, only for as long as it is in use."""

    def __init__(self, *, keep: bool = True) -> None:
        self._shelf = Shelf()
        if not keep or not _is_writable(self._shelf.folder):
            self._temporary = tempfile.TemporaryDirectory(prefix="bioviewer-", ignore_cleanup_errors=True)
            self._shelf = Shelf(Path(self._temporary.name))

    def load(self, kind: type[Record], key: object, **types: type) -> Record | None:
        """The record, or None if it is missing or damaged. `types` says what its untyped fields hold."""
        path = self._path(kind, key)
        try:
            with zipfile.ZipFile(path) as archive:
                record = _build(kind, archive, types)
        except Exception:  # One wrong byte can raise nearly anything.
            return None
        with suppress(OSError):
            os.utime(path)  # What is in use is deleted last.
        return record

    def store(self, record: object, key: object) -> None:
        path = self._path(type(record), key)
        # A full disk costs time later; it must not cost the result now.
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as draft:
                np.savez_compressed(draft, **_flatten(record))
            self._shelf.added(path)

    def _path(self, kind: type, key: object) -> Path:
        digest = hashlib.sha256(json.dumps(key, sort_keys=True).encode()).hexdigest()[:32]
        return self._shelf.folder / digest[:2] / f"{digest}-{kind.__name__.lower()}.npz"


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


def _build(kind: Any, archive: zipfile.ZipFile, types: dict[str, type]) -> Any:
    kinds = {field.name: field.type for field in fields(kind)} | types
    return kind(*(_build(of, archive, {}) if is_dataclass(of) else _array(archive, name) for name, of in kinds.items()))


def _array(archive: zipfile.ZipFile, name: str) -> Any:
    # Read whole first, so that its checksum has passed before its header is believed.
    return np.load(io.BytesIO(archive.read(f"{name}.npy")), allow_pickle=False)[()]
