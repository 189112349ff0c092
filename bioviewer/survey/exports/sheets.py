"""The event list, the table of videos, the summary and the detections, as CSV."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np

from bioviewer.analysis.exports.detections import write_detections
from bioviewer.analysis.result import Analysis
from bioviewer.files import spreadsheet_text, write_csv
from bioviewer.labels.formats.folders import replacing_folder
from bioviewer.labels.project import Result
from bioviewer.labels.project.model import in_pixels
from bioviewer.survey.completing import analyse_videos
from bioviewer.survey.exports.request import Request
from bioviewer.survey.labelled import labelled_motions, labelled_videos
from bioviewer.survey.summary import read_labelled, summarise
from bioviewer.survey.watch import Watch
from bioviewer.wording import counted

WHEN = ["camera", "video", "date", "time", "utc_offset", "time_source"]
EVENT_COLUMNS = [*WHEN, "start", "stop", "seconds", "objects", "best_score", "review", "species", "analysis"]
VIDEO_COLUMNS = [*WHEN, "seconds", "best_score", "seconds_detected", "camera_motion", "review", "split"]
VIDEO_COLUMNS += ["analysis", "reason"]
ENCODING = "utf-8-sig"  # with a byte-order mark, Excel reads accents


def write_events(request: Request, path: Path) -> str:
    ranking, found = request.ranking, list(request.events())
    sightings = {
        index: [
            (t.species, video.times[a], video.times[b])
            for t in labels.tracks
            if t.species
            for a, b in t.present_spans()
        ]
        for index, video, labels in labelled_videos(ranking, Watch(cancel=request.watch.cancel))
    }
    rows = []
    for index, events in found:
        for start, stop, objects, best in events:
            species = {name for name, first, last in sightings.get(index, []) if first < stop and last >= start}
            figures = [round(start, 2), round(stop, 2), round(stop - start, 2), objects, _number(best, 3)]
            review, names = request.decisions[index] or "unreviewed", spreadsheet_text("; ".join(sorted(species)))
            rows.append([*_when(request, index, start), *figures, review, names, ranking.states[index]])
    write_csv(path, EVENT_COLUMNS, rows, ENCODING)
    return f"{counted(len(rows), 'event')} in {counted(len(found), 'video')}"


def write_videos(request: Request, path: Path) -> str:
    ranking, listing, motions = request.ranking, request.listing, labelled_motions(request.ranking, request.watch)

    def row(index: int) -> list[object]:
        result, best = ranking.results[index] or Result(size=0, modified=0), ranking.best[index]
        figures = [result.seconds, _number(best, 3), round(ranking.seconds[index], 2)] if result.frames else [""] * 3
        choices = [request.decisions[index] or "unreviewed", ranking.project.splits.get(listing.names[index])]
        analysis = [ranking.states[index], spreadsheet_text(result.reason)]
        return [*_when(request, index, 0), *figures, motions.get(index, result.camera_motion), *choices, *analysis]

    indices = list(filter(request.includes, range(len(listing))))
    write_csv(path, VIDEO_COLUMNS, map(row, indices), ENCODING)
    return counted(len(indices), "video")


def write_summary(request: Request, folder: Path) -> str:
    tables = summarise(request.ranking, read_labelled(request.ranking, request.watch))
    with replacing_folder(folder) as draft:
        for name, table in tables.items():
            table._replace(header=list(map(spreadsheet_text, table.header))).write(draft / f"{name}.csv")
    return counted(len(tables), "table")


def write_all_detections(request: Request, path: Path) -> str:
    ranking, written = request.ranking, []
    wanted = [index for index in np.flatnonzero(~np.isnan(ranking.best)).tolist() if request.is_wanted(index)]

    def analyses() -> Iterator[tuple[str, Analysis]]:
        for index, outcome in analyse_videos(request.listing, ranking.project, wanted, request.watch):
            if analysis := outcome.analysis:
                written.append(index)
                # A linked video lies elsewhere, where the analysis finds none of this survey's regions.
                regions = ranking.project.regions_in(request.listing.folders[index], analysis.video.fingerprint)
                found = analysis.candidates.ignoring(in_pixels(regions, analysis.video))
                yield request.listing.short_names[index], replace(analysis, candidates=found)

    write_detections(path, analyses())
    lost = len(wanted) - len(written)
    return f"the detections of {counted(len(written), 'video')}" + f" ({lost} could no longer be read)" * bool(lost)


def _when(request: Request, index: int, seconds: float) -> list[str]:
    listing, result = request.listing, request.ranking.results[index]
    where = [spreadsheet_text(listing.camera_name(index)), spreadsheet_text(listing.short_names[index])]
    if not result or not result.captured:
        return [*where, "", "", "", ""]
    moment = datetime.fromisoformat(result.captured) + timedelta(seconds=seconds)
    offset = "" if moment.tzinfo is None else f"UTC{moment.isoformat()[-6:]}"
    return [*where, f"{moment:%Y-%m-%d}", f"{moment:%H:%M:%S}", offset, spreadsheet_text(result.captured_from)]


def _number(value: float, decimals: int) -> float | None:
    return None if np.isnan(value) else round(float(value), decimals)
