"""CSV: a row for each visible box in each frame."""

import csv
from pathlib import Path

from bioviewer.files import replacing, spreadsheet_text
from bioviewer.labels.model import Labels
from bioviewer.video import Video

COLUMNS = ["video", "frame", "track", "x", "y", "width", "height", "category", "time"]
COLUMNS += ["keyframe", "occluded", "origin", "camera_motion"]


def write(labels: Labels, video: Video, path: Path) -> None:
    name = spreadsheet_text(labels.video.name)
    with replacing(path) as draft, draft.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(COLUMNS)
        for track, state in labels.visible():
            where = [name, state.frame, track.id, *(round(value, 2) for value in state.box)]
            flags = [int(track.has_keyframe(state.frame)), int(state.occluded), state.origin]
            time = round(float(video.times[state.frame]), 4)
            writer.writerow([*where, track.category, time, *flags, labels.camera_motion])
