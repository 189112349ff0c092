from pathlib import Path
from typing import Annotated

import typer

from bioviewer.cli.common import check_output, finish
from bioviewer.cli.console import progress_bar


def export(
    folder: Annotated[Path, typer.Argument(help="A survey: a folder tree of videos.")],
    to: Annotated[
        str,
        typer.Option(
            help="events, megadetector, clips, videos, detections or summary; "
            "or, for the labels, a format of `convert`."
        ),
    ],
    out: Annotated[Path, typer.Option(help="The file or folder to write.")],
    confirmed: Annotated[bool, typer.Option("--confirmed", help="Only videos that were confirmed in review.")] = False,
) -> None:
    """Export a whole folder, with its thresholds, regions and review decisions."""
    from bioviewer.survey.exports import EXPORTS
    from bioviewer.survey.folder import Survey

    if (to := to.lower()) not in EXPORTS:
        raise typer.BadParameter(f"There is no export called {to}; choose from {', '.join(EXPORTS)}.")
    kind = EXPORTS[to]
    suffixes = (".csv", ".txt") if kind.suffix == ".csv" else (kind.suffix,)
    check_output(out if kind.suffix or not out.is_dir() else None, *suffixes)
    with progress_bar("Analysing and exporting" if kind.needs_results else "Exporting") as advance:
        exported = Survey(folder, on_progress=advance).export(out, to, confirmed=confirmed)
    print("\n".join(exported.remarks))
    finish(failed=exported.failed, incomplete=exported.incomplete)
