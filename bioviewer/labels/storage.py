"""A video's label file: beside the video or, where that cannot be, in the user's data folder."""

import errno
import shutil
import time
from pathlib import Path

from bioviewer.errors import LabelError
from bioviewer.files import data_folder, read_document, write_text
from bioviewer.labels.model import Labels
from bioviewer.video import Video

SUFFIX = ".bioviewer.json"
NOT_WRITABLE = (errno.EACCES, errno.EPERM, errno.EROFS, errno.ENAMETOOLONG, errno.ENOENT)


def read_labels(path: Path) -> Labels:
    return read_document(path, Labels, "label file", LabelError)


def load_labels(video: Video) -> Labels:
    """The video's labels; they have no tracks if it has never been labelled."""
    return LabelStore(video).load()


class LabelStore:
    """Never overwrites labels that it has not seen: call `load` first, and do not save if it raised."""

    def __init__(self, video: Video) -> None:
        self._video = video
        self._beside = video.path.with_name(video.path.name + SUFFIX)
        self._elsewhere = data_folder() / "labels" / (video.fingerprint + SUFFIX)
        self._seen: dict[Path, bytes] = {}
        self.path = self._beside

    def load(self) -> Labels:
        found = {path: read_labels(path) for path in (self._beside, self._elsewhere) if _is_file(path)}
        if self._beside in found and found[self._beside].video.fingerprint != self._video.fingerprint:
            # Cameras reuse names: those labels are another video's.
            del found[self._beside]
            self.path = self._elsewhere
        empty = Labels.empty(self._video)
        if not found:
            return empty
        self.path = max(found, key=lambda path: path.stat().st_mtime_ns)
        self._seen[self.path] = self.path.read_bytes()
        return found[self.path].model_copy(update={"video": empty.video})

    def save(self, labels: Labels) -> Path | None:
        """Write atomically. If someone else changed the file, keep their version and return its path."""
        try:
            return self._write(labels)
        except OSError as cause:
            if cause.errno not in NOT_WRITABLE or self.path == self._elsewhere:
                raise LabelError(f"The labels cannot be saved to {self.path}: {cause.strerror}.") from cause
        self.path = self._elsewhere
        return self.save(labels)

    def _write(self, labels: Labels) -> Path | None:
        if self.path == self._elsewhere:
            self.path.parent.mkdir(parents=True, exist_ok=True)
        theirs = None
        if _is_file(self.path) and self.path.read_bytes() != self._seen.get(self.path):
            theirs = self.path.with_suffix(f".conflict-{time.time_ns()}.json")
            shutil.copyfile(self.path, theirs)
        write_text(self.path, labels.model_dump_json(indent=1) + "\n")
        self._seen[self.path] = self.path.read_bytes()
        return theirs


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # such as a name too long to exist
        return False
