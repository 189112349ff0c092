"""A video's label file: beside the video or, where that cannot be, in the user's data folder."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from bioviewer.errors import LabelError
from bioviewer.files import data_folder, read_document
from bioviewer.labels.keeping import Keeper, stamp_of
from bioviewer.labels.model import Labels
from bioviewer.labels.project import load_project
from bioviewer.labels.track import Track
from bioviewer.labels.values import in_bulk
from bioviewer.video import Video, fingerprint

SUFFIX = ".bioviewer.json"


def file_beside(video: Path) -> Path:
    return video.with_name(video.name + SUFFIX)


class LabelFinder:
    """Tells whether a video file has labels. Opening it to see would read all of it."""

    def __init__(self) -> None:
        self._elsewhere = {path.name.removesuffix(SUFFIX) for path in (data_folder() / "labels").glob("*" + SUFFIX)}
        self._project_in = cache(load_project)

    def __call__(self, video: Path, known_fingerprint: str = "") -> bool:
        if stamp_of(file_beside(video.resolve() if video.is_symlink() else video)):
            return True
        with suppress(OSError):
            return bool(self._elsewhere) and (
                (known_fingerprint or self.recorded_fingerprint(video) or fingerprint.of_file(video)) in self._elsewhere
            )
        return False

    def recorded_fingerprint(self, video: Path) -> str:
        """Empty unless its project says that this very file could be read."""
        with suppress(LabelError, OSError):
            project, status = self._project_in(video.parent), video.stat()
            known = project.results.get(project.name_of(video))
            if known and (known.size, known.modified) == (status.st_size, int(status.st_mtime)):
                return known.fingerprint
        return ""


@in_bulk()
def read_labels(path: Path | str) -> Labels:
    return read_document(Path(path), Labels, "label file", LabelError)


def load_labels(video: Video) -> Labels:
    """The video's labels; they have no tracks if it has never been labelled."""
    return LabelStore(video).load()


class LabelWriter:
    """Turns labels into a file's bytes, a keyframe a line, redoing only the tracks that changed since last time."""

    def __init__(self) -> None:
        self._written: dict[int, tuple[Track, str]] = {}

    def __call__(self, labels: Labels) -> bytes:
        self._written = {id(t): self._written.get(id(t)) or (t, self._text(t)) for t in labels.tracks}
        head = labels.model_dump_json(exclude={"tracks"}).removesuffix("}")
        tracks = ",\n".join(text for _, text in self._written.values())
        return f'{head},"tracks":[\n{tracks}\n]}}\n'.encode()

    @staticmethod
    def _text(track: Track) -> str:
        # In a JSON string a quote is escaped, so this matches keyframes only.
        return track.model_dump_json(exclude_none=True).replace('{"frame":', '\n {"frame":')


class LabelStore:
    """Never overwrites labels that it has not loaded: it keeps them under another name."""

    def __init__(self, video: Video) -> None:
        self._video = video
        self._beside = file_beside(video.path)
        self._elsewhere = data_folder() / "labels" / (video.fingerprint + SUFFIX)
        self._keeper = Keeper([self._beside, self._elsewhere], video.fingerprint)
        self._write = LabelWriter()

    @property
    def path(self) -> Path:
        return self._keeper.path

    @property
    def namesake(self) -> Path | None:
        """The label file beside the video, if it is that of another video of the same name."""
        return None if self._beside in self._keeper.homes else self._beside

    def load(self) -> Labels:
        if not (path := self._keeper.find()):
            return Labels.empty(self._video)
        stamp, labels = stamp_of(path), read_labels(path)
        if path == self._beside and labels.video.fingerprint != self._video.fingerprint:
            self._keeper.homes, self._keeper.path = [self._elsewhere], self._elsewhere  # cameras reuse names
            return self.load()
        labels = self.fitted(labels, path)
        self._keeper.mark_seen(path, stamp)
        if path == self._elsewhere and stamp_of(self._beside) and not self._is_own(self._beside):
            self._keeper.homes = [self._elsewhere]
        return labels

    def _is_own(self, path: Path) -> bool:
        try:
            return read_labels(path).video.fingerprint == self._video.fingerprint
        except LabelError:
            return False

    def fitted(self, labels: Labels, source: Path) -> Labels:
        """The labels as this video's, whatever it was called when they were made."""
        video = Labels.empty(self._video).video
        last = max([track.last_frame for track in labels.tracks] + [span[1] for span in labels.checked], default=0)
        if last >= video.frames or (labels.video.width, labels.video.height) != (video.width, video.height):
            raise LabelError(f"{source.name} is for a video of another size or length.")
        return labels.model_copy(update={"video": video})

    def save(self, labels: Labels) -> Path | None:
        """Write atomically. If someone else changed the file, keep their version and return its path."""
        return self._keeper.save(self._write(labels))

    def set_aside_unreadable(self) -> Path | None:
        """Move the file that `load` refused out of the way, and return where it now is."""
        return self._keeper.set_aside(path) if (path := self._keeper.find()) else None

    def is_changed(self) -> bool:
        return self._keeper.is_changed()

    def backups(self) -> list[Path]:
        return self._keeper.backups()

    def recover(self) -> tuple[Path, Labels] | None:
        """The latest labels of this very video from anywhere else: left behind by a renaming, or backed up."""
        for path in (*self._orphans(), *self.backups()):
            with suppress(LabelError):
                if (labels := read_labels(path)).video.fingerprint == self._video.fingerprint:
                    return path, self.fitted(labels, path)
        return None

    def _orphans(self) -> Iterator[Path]:
        for path in self._video.path.parent.glob("*" + SUFFIX):
            if not stamp_of(path.with_name(path.name.removesuffix(SUFFIX) or SUFFIX)):
                yield path
