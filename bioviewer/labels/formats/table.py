"""CSV: a row for each visible box in each frame."""

from collections.abc import Iterator
from pathlib import Path

from bioviewer.files import spreadsheet_text, write_csv
from bioviewer.labels.model import Labels
from bioviewer.video import Video

COLUMNS = ["video", "frame", "track", "x", "y", "width", "height", "category", "time"]
COLUMNS += ["keyframe", "occluded", "origin", "camera_motion"]


def write(labels: Labels, video: Video, path: Path) -> None:
    write_csv(path, COLUMNS, _rows(labels, video))


def _rows(labels: Labels, video: Video) -> Iterator[list[object]]:
    name = spreadsheet_text(labels.video.name)
    for track, state in labels.visible():
        where = [name, state.frame, track.id, *(round(value, 2) for value in state.box)]
        flags = [int(track.has_keyframe(state.frame)), int(state.occluded), state.origin]
        time = round(float(video.times[state.frame]), 4)
        yield [*where, track.category, time, *flags, labels.camera_motion]
