"""The behaviours table: a CSV row for each interval, or for each track."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from bioviewer.behaviour.discovery import Behaviours, Interval
from bioviewer.files import spreadsheet_text, write_csv
from bioviewer.wording import counted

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


def summarise(behaviours: Behaviours, clusters: int | None = None, names: Names | None = None) -> Iterator[str]:
    """A line for each cluster, with its median figures and its most typical interval."""
    numbers = behaviours.cut(clusters)
    for number in np.unique(numbers).tolist():
        members = [behaviours.intervals[row] for row in behaviours.typical(np.flatnonzero(numbers == number))]
        count, typical = len(members), members[0]
        figures = [counted(count, "interval"), f"{sum(each.seconds for each in members):.1f} s"]
        figures.append(f"{np.median([each.speed for each in members]):.2f} lengths/s")
        if 2 * len(strides := [each.stride_frequency for each in members if each.stride_frequency]) >= count:
            figures.append(f"{np.median(strides):.2f} strides/s")
        example = f"{_name(typical, names)}, frames {typical.first_frame} to {typical.last_frame}"
        yield f"Cluster {number}: {', '.join(figures)}; such as {example}"


def _name(interval: Interval, names: Names | None) -> str:
    return (names or {}).get(interval.video.path, interval.video.path.name)


def _row(interval: Interval, names: Names | None, more: Sequence[object]) -> list[object]:
    name = spreadsheet_text(_name(interval, names))
    figures = interval.start, interval.stop, interval.speed, interval.stride_frequency
    rounded = ["" if figure is None else round(figure, 4) for figure in figures]
    return [name, interval.first_frame, interval.last_frame, *more, interval.track, *rounded]
