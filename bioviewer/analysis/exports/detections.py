"""The detections table: a CSV row for each candidate object in each frame."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from bioviewer.analysis.result import Analysis
from bioviewer.files import spreadsheet_text, write_csv
from bioviewer.settings import Measure, MethodSettings

COLUMNS = ["video", "frame", "track", "x", "y", "width", "height", "score", "detected", "time"]
COLUMNS += [*Measure, "horizontal", "incomplete", "suggested_category", "suggested_camera_motion"]
ROWS_AT_ONCE = 20_000


def write_detections(
    path: Path | str, analyses: Iterable[tuple[str, Analysis]], settings: MethodSettings | None = None
) -> None:
    """Write (video name, analysis) pairs as they come, scored with `settings` or each with its own."""
    write_csv(Path(path), COLUMNS, _rows(analyses, settings))


def _rows(analyses: Iterable[tuple[str, Analysis]], settings: MethodSettings | None) -> Iterator[tuple[object, ...]]:
    for name, analysis in analyses:
        found, scores = analysis.candidates, analysis.scores(settings)
        categories = np.array(
            [analysis.suggested_category(track, scores) or "" for track in found.track[found.track_starts]], str
        )
        for rows in np.array_split(found.in_frame_order, len(found) // ROWS_AT_ONCE + 1):
            columns = [
                np.full(len(rows), spreadsheet_text(name)),
                found.frame[rows],
                found.track[rows],
                *found.box[rows].astype(float).round(2).T,
                scores.score[rows].round(8),
                scores.detected[rows].astype(int),
                analysis.video.times[found.frame[rows]].round(4),
                *found.measures[rows].astype(float).round(4).T,
                found.horizontal[rows].astype(float).round(4),
                np.full(len(rows), int(analysis.incomplete)),
                categories[found.track[rows] - 1],
                np.full(len(rows), analysis.suggested_camera_motion or ""),
            ]
            yield from zip(*(column.tolist() for column in columns), strict=True)
