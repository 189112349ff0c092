"""Events and time budgets in other programs' files."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from bioviewer.ethogram.boris_project import read_project, write_project
from bioviewer.ethogram.boris_table import read_table
from bioviewer.ethogram.budget import BudgetRow
from bioviewer.ethogram.events import Scored, end_of, frames_of, in_order, short_names
from bioviewer.ethogram.observations import Study
from bioviewer.files import spreadsheet_text, write_csv
from bioviewer.labels.ethogram import Ethogram

# Named as in BORIS's aggregated events, so that scripts written for those read these.
EVENT_COLUMNS = [
    *("Observation id", "Media file name", "Subject", "Behavior", "Modifiers", "Behavior type"),
    *("Start (s)", "Stop (s)", "Duration (s)", "Comment", "First frame", "Last frame", "Origin"),
]
BUDGET_COLUMNS = ["behaviour", "subject", "count", "total_s", "mean_s", "sd_s", "share"]


def read_boris(path: Path | str) -> Study:
    """A BORIS project, or a table of events from BORIS or from `export_events`."""
    path = Path(path)
    return read_project(path) if path.suffix.lower() in (".boris", ".json") else read_table(path)


def export_events(
    videos: Sequence[Scored], path: Path | str, ethogram: Ethogram | None = None, *, others: Sequence[Path] = ()
) -> None:
    """A BORIS project if the name ends in .boris; otherwise CSV, an event a row.

    Videos are named apart from the files in `others` too.
    """
    if Path(path).suffix.lower() == ".boris":
        write_project(Path(path), videos, ethogram or Ethogram())
    else:
        write_csv(Path(path), EVENT_COLUMNS, _event_rows(videos, others), "utf-8-sig")


def write_time_budget(rows: Iterable[BudgetRow], path: Path | str) -> None:
    cells = (
        [
            *map(spreadsheet_text, (row.behaviour, row.subject)),
            row.count,
            *("" if value is None else f"{value:.3f}" for value in (row.total, row.mean, row.deviation)),
            "" if row.share is None else f"{row.share:.4f}",
        ]
        for row in rows
    )
    write_csv(Path(path), BUDGET_COLUMNS, cells, "utf-8-sig")


def _event_rows(videos: Sequence[Scored], others: Sequence[Path]) -> Iterator[list[object]]:
    for name, scored in zip(short_names([each.video for each in videos], others), videos, strict=True):
        for event in in_order(scored.events):
            is_point = event.stop is None
            yield [
                *map(spreadsheet_text, (name, name, event.subject, event.behaviour, "|".join(event.modifiers))),
                "POINT" if is_point else "STATE",
                f"{event.start:.3f}",
                f"{end_of(event):.3f}",
                "" if is_point else f"{end_of(event) - event.start:.3f}",
                spreadsheet_text(event.comment),
                *frames_of(event, scored.video),
                event.origin,
            ]
