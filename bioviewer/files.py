"""Where files live, and how they are read and written safely."""

import csv
import json
import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import platformdirs

from bioviewer.errors import BioviewerError, NewerFile

if TYPE_CHECKING:
    from pydantic import BaseModel, ValidationError

Document = TypeVar("Document", bound="BaseModel")

MOST_BYTES = 256 * 2**20


def cache_folder() -> Path:
    """Holds only what can be computed again."""
    return Path(os.environ.get("BIOVIEWER_CACHE") or platformdirs.user_cache_dir("bioviewer", False))


def data_folder() -> Path:
    """Holds preferences, and the labels of videos in read-only places."""
    return Path(os.environ.get("BIOVIEWER_DATA") or platformdirs.user_data_dir("bioviewer", False))


def bundled(relative: str) -> Path:
    """A file of `resources/` or `icons/`: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parent
    return package / relative if (package / relative).exists() else package.parent / relative


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft to write; `path` becomes that draft in one step, or stays as it was."""
    draft = path.with_name(f".{uuid.uuid4().hex[:12]}.part{path.suffix}")
    try:
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        if draft.exists():
            draft.unlink()


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)


def write_csv(path: Path, header: list[str], rows: Iterable[Iterable[object]], encoding: str = "utf-8") -> None:
    with replacing(path) as draft, draft.open("w", newline="", encoding=encoding, errors="replace") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        writer.writerows(rows)


def spreadsheet_text(text: str) -> str:
    """A CSV cell that a spreadsheet will not run as a formula."""
    return "'" + text if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text


def read_bytes(path: Path, error: type[BioviewerError]) -> bytes:
    """A whole file of labels or settings; one past the limit is refused unread."""
    try:
        if path.stat().st_size > MOST_BYTES:
            raise error(f"{path.name} is larger than the limit of {MOST_BYTES // 2**20} MB.")
        return path.read_bytes()
    except OSError as cause:
        raise error(f"{path.name} cannot be read: {cause.strerror}.") from cause


def read_json(path: Path, what: str, error: type[BioviewerError]) -> Any:
    """The parser refuses nesting past 200 levels."""
    from pydantic_core import from_json

    content = read_bytes(path, error)
    try:
        return from_json(content.decode(json.detect_encoding(content)))
    except ValueError as cause:
        raise error(f"{path.name} is not a valid {what}: {cause}.") from cause


def read_document(path: Path, model: type[Document], what: str, error: type[BioviewerError]) -> Document:
    """Read a versioned JSON file, or raise `error` naming what is wrong with it."""
    from pydantic import ValidationError

    content = read_json(path, what, error)
    version = content.get("version") if isinstance(content, dict) else None
    if isinstance(version, int) and version > model.model_fields["version"].default:
        raise error(f"{path.name} was written by a newer bioviewer; upgrade to open it.") from NewerFile()
    try:
        return model.model_validate(content)
    except ValidationError as cause:
        raise error(f"{path.name} is not a valid {what}: {first_problem(cause)}.") from cause


def first_problem(error: "ValidationError") -> str:
    problem = error.errors()[0]
    place = ".".join(map(str, problem["loc"]))
    return f"{place}: {problem['msg']}" if place else problem["msg"]
