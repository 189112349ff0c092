"""Other tools' formats: one module each, listed in `FORMATS`."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from bioviewer.errors import LabelError
from bioviewer.labels.formats import coco, table
from bioviewer.labels.model import Labels
from bioviewer.video import Video


class Format(NamedTuple):
    title: str
    suffix: str
    write: Callable[[Labels, Video, Path], None]


FORMATS = {
    "csv": Format("CSV", ".csv", table.write),
    "coco": Format("COCO", ".json", coco.write),
}


def export_labels(labels: Labels, video: Video, path: Path | str, to: str) -> None:
    """Write every box in every frame, in the format named by `to`."""
    if to not in FORMATS:
        raise LabelError(f"There is no format called {to}; choose from {', '.join(FORMATS)}.")
    try:
        FORMATS[to].write(labels, video, Path(path))
    except OSError as cause:
        raise LabelError(f"{path} cannot be written: {cause.strerror}.") from cause
