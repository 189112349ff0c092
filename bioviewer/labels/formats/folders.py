"""Replace an earlier export's folder whole, and nothing that the user put there or changed."""

import hashlib
import json
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from bioviewer.errors import LabelError
from bioviewer.files import read_json, write_text

LIST = ".bioviewer-export"


@contextmanager
def replacing_folder(folder: Path, ours: Collection[str] = ()) -> Iterator[Path]:
    """Yield a draft folder to fill. `ours` names files of an earlier export that left no list of them."""
    earlier = _earlier_files(folder, ours)
    with tempfile.TemporaryDirectory(prefix=".", suffix=".part", dir=folder.resolve().parent) as name:
        yield (draft := Path(name))
        new = {key: _digest(path) for key, path in _files(draft).items()}
        if taken := [key for key in new if key not in earlier and (folder / key).exists()]:
            raise LabelError(
                f"{folder / taken[0]} is not from an export and will not be replaced; choose another folder."
            )
        folder.mkdir(exist_ok=True)
        # Listing both sets first lets the next export clear up after a crash midway.
        _write_list(folder, [*earlier.items(), *new.items()])
        for key in earlier:
            (folder / key).unlink()
        for parent in {(folder / key).parent for key in earlier} - {folder}:
            if not any(parent.iterdir()):
                parent.rmdir()
        for key in new:
            (folder / key).parent.mkdir(parents=True, exist_ok=True)
            (draft / key).replace(folder / key)
        _write_list(folder, list(new.items()))


def _earlier_files(folder: Path, ours: Collection[str]) -> dict[str, str]:
    if folder.exists() and not folder.is_dir():
        raise LabelError(f"{folder} is a file, but this format needs a folder.")
    if not (folder / LIST).exists():
        stranger = next((path for path in folder.glob("[!.]*") if path.name not in ours), None)
        if stranger:
            raise LabelError(f"{folder} holds other files, such as {stranger.name}; choose a new or empty folder.")
        return {name: _digest(path) for name, path in _files(folder).items() if name in ours}
    listed = read_json(folder / LIST, "list of exported files", LabelError)
    if not isinstance(listed, list) or not all(isinstance(line, str) for line in listed):
        raise LabelError(f"{folder / LIST} is damaged; choose a new or empty folder.")
    names, lines = {line.partition(" ")[2] for line in listed}, set(listed)
    earlier = {key: _digest(path) for key, path in _files(folder).items() if key in names}
    if changed := [key for key, digest in earlier.items() if f"{digest} {key}" not in lines]:
        raise LabelError(
            f"{folder / changed[0]} was changed after its export and will not be replaced; choose another folder."
        )
    return earlier


def _write_list(folder: Path, files: list[tuple[str, str]]) -> None:
    write_text(folder / LIST, json.dumps([f"{digest} {key}" for key, digest in files], indent=0))


def _files(folder: Path) -> dict[str, Path]:
    return {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]
