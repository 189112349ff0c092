"""The project file: finding the one that speaks for a folder, and saving to it beside other writers."""

import json
from bisect import bisect
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from functools import lru_cache
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from bioviewer.errors import LabelError, NewerFile
from bioviewer.files import MOST_BYTES, data_folder, read_bytes, read_document
from bioviewer.labels.keeping import Keeper, stamp_of
from bioviewer.labels.project.merging import adopting, carried, digest_of
from bioviewer.labels.project.model import Project
from bioviewer.labels.values import Value

NAME = "bioviewer-project.json"
LOCK_SECONDS = 20
LONG_FIELDS = ("splits", "reviews", "results")

Stamp = tuple[int, ...] | None

_latest: dict[Path, tuple[Stamp, Project]] = {}
MOST_REMEMBERED = 64


class DamagedProject(LabelError):
    def __init__(self, message: str, file: "ProjectFile") -> None:
        super().__init__(message)
        self.file = file

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return LabelError, (str(self),)  # as it leaves a worker process


class Loaded(NamedTuple):
    project: Project
    stored: Project
    """What its file held at that moment, which is what saving must start from."""


def load_project(folder: Path) -> Project:
    """The project that speaks for the videos in a folder: the outermost survey around it, or else its own.

    A file is parsed only when it has changed.
    """
    return find_project(folder).project


def find_project(folder: Path, below: Iterable[Path] = ()) -> Loaded:
    """Projects that lie between the survey and the folder, or in the folders `below`, are taken into it."""
    folder = folder.resolve()
    around = (ProjectFile(above).load() for above in reversed(folder.parents))
    project = stored = next((each for each in around if each.survey), None) or ProjectFile(folder).load()
    inner = {folder, *folder.parents, *below} - {project.root, *project.root.parents}
    for file in map(ProjectFile, sorted(inner)):
        if path := file.find():
            project = adopting(project, file.load(), _digest(path, stamp_of(path)))
    return Loaded(project, stored)


class ProjectFile:
    """In its folder or, if that cannot be written, in the user's data folder."""

    def __init__(self, root: Path) -> None:
        self.root = root
        key = digest_of(bytes(root))
        self._keeper = Keeper([root / NAME, data_folder() / "projects" / f"{key}.json"], key)
        self._lines: dict[str, tuple[object, bytes]] = {}

    def find(self) -> Path | None:
        return self._keeper.find()

    def load(self) -> Project:
        """Just what this file holds."""
        if not (path := self.find()):
            return Project(root=self.root)
        stamp, known = stamp_of(path), _latest.get(path)
        try:
            project = known[1] if known and known[0] == stamp else self._read(path)
        except LabelError as error:
            raise DamagedProject(f"In {path.parent}, {error}", self) from error.__cause__
        self._note(path, stamp, project)
        return project

    def recover(self) -> Project | None:
        """The latest backup that can be read."""
        for path in self._keeper.backups():
            with suppress(LabelError):
                return self._read(path)
        return None

    def save(self, before: Project, after: Project) -> Path | None:
        """Make the changes from `before` to `after` in the file as it now is, whoever else has saved since.

        The lock holds only on this machine. If another machine saves at the same moment, its version is kept
        beside the file, and its path returned.
        """
        from filelock import FileLock, Timeout

        with ExitStack() as stack:
            lock = self._keeper.homes[-1].with_suffix(".lock")
            with suppress(OSError):  # a data folder that cannot be written must not stop the saving
                try:
                    stack.enter_context(FileLock(lock, timeout=LOCK_SECONDS))
                except Timeout as cause:
                    raise LabelError(f"{NAME} cannot be saved: another bioviewer does not let go of it.") from cause
            try:
                found = self.load() if self.find() else before
            except DamagedProject as error:
                if isinstance(error.__cause__, NewerFile):
                    raise
                found = before
            return self.replace(after if found is before else carried(before, after, found))

    def replace(self, project: Project) -> Path | None:
        """Write it whole. A file that has not been loaded, such as a damaged one, is kept, and its path returned."""
        theirs = self._keeper.save(self._content(project))
        self._note(self._keeper.path, stamp_of(self._keeper.path), project)
        return theirs

    def _read(self, path: Path) -> Project:
        return read_document(path, Project, "project file", LabelError).changed(root=self.root)

    def _note(self, path: Path, stamp: Stamp, project: Project) -> None:
        self._keeper.mark_seen(path, stamp)
        if len(_latest) > MOST_REMEMBERED:
            _latest.clear()
        _latest[path] = stamp, project

    def _content(self, project: Project) -> bytes:
        """A video a line, redoing only the lines that changed since last time.

        Results that would make the file too large to open are left out: they can be computed again.
        """
        parts = [project.model_dump_json(exclude=set(LONG_FIELDS), indent=1).removesuffix("\n}").encode()]
        for field in LONG_FIELDS:
            lines = [self._line(field, *entry) for entry in getattr(project, field).items()]
            if field == "results":
                room = MOST_BYTES - sum(map(len, parts)) - 100
                del lines[bisect(list(accumulate(len(line) + 1 for line in lines)), room) :]
            parts.append(b' "%s": {%s\n }' % (field.encode(), b",".join(lines)))
        return b",\n".join(parts) + b"\n}\n"

    def _line(self, field: str, key: str, value: Value | str) -> bytes:
        known = self._lines.get(field + key)
        if not known or known[0] is not value:
            text = value.model_dump_json(exclude_defaults=True) if isinstance(value, Value) else json.dumps(value)
            self._lines[field + key] = known = value, f"\n  {json.dumps(key, ensure_ascii=False)}: {text}".encode()
        return known[1]


@lru_cache(1024)
def _digest(path: Path, _: Stamp) -> str:
    return digest_of(read_bytes(path, LabelError))
