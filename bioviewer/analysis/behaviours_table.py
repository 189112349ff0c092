"""The behaviours table: a CSV row for each interval, or for each track."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from bioviewer.behaviour.discovery import Behaviours, Interval
from bioviewer.evaluation.tables import Table
from bioviewer.files import spreadsheet_text, write_csv

PLACE = ["video", "first_frame", "last_frame"]
FIGURES = ["track", "start", "stop", "speed", "stride_frequency"]

Names = Mapping[Path, str]


def write_intervals(
    path: Path | str,
    behaviours: Behaviours,
    clusters: int | None = None,
    names: Names | None = None,
    groups: Sequence[tuple[int, str]] | None = None,
) -> None:
    """`names` says what to call each video. `groups` gives each interval's cluster and behaviour, as edited."""
    cells: list[list[object]] = [[cluster] for cluster in behaviours.cut(clusters).tolist()]
    if groups is not None:
        cells = [[cluster, spreadsheet_text(behaviour)] for cluster, behaviour in groups]
    rows = (_row(interval, names, more) for interval, more in zip(behaviours.intervals, cells, strict=True))
    write_csv(Path(path), [*PLACE, "cluster", *["behaviour"] * (groups is not None), *FIGURES], rows)


def write_tracks(path: Path | str, behaviours: Behaviours, names: Names | None = None) -> None:
    write_csv(Path(path), PLACE + FIGURES, (_row(track, names, []) for track in behaviours.tracks))


def summarise(behaviours: Behaviours, clusters: int | None = None, names: Names | None = None) -> Table:
    """A row for each cluster, with its median figures and its most typical interval."""
    numbers = behaviours.cut(clusters)
    rows: list[list[str | int | float]] = []
    for number in np.unique(numbers).tolist():
        members = [behaviours.intervals[row] for row in behaviours.typical(np.flatnonzero(numbers == number))]
        strides = [each.stride_frequency for each in members if each.stride_frequency]
        stride = float(np.median(strides)) if 2 * len(strides) >= len(members) else np.nan
        speed, seconds = float(np.median([each.speed for each in members])), sum(each.seconds for each in members)
        example = f"{_name(members[0], names)}, frames {members[0].first_frame}–{members[0].last_frame}"
        rows.append([number, len(members), f"{seconds:.1f}", speed, stride, example])
    return Table("Clusters", ["Cluster", "Intervals", "Seconds", "Lengths/s", "Strides/s", "Most typical"], rows)


def _name(interval: Interval, names: Names | None) -> str:
    return (names or {}).get(interval.video.path, interval.video.path.name)


def _row(interval: Interval, names: Names | None, more: Sequence[object]) -> list[object]:
    name = spreadsheet_text(_name(interval, names))
    figures = interval.start, interval.stop, interval.speed, interval.stride_frequency
    rounded = ["" if figure is None else round(figure, 4) for figure in figures]
    return [name, interval.first_frame, interval.last_frame, *more, interval.track, *rounded]
