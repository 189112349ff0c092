from pathlib import Path
from typing import Annotated

import typer

from bioviewer.cli.common import Exit, check_output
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
    from bioviewer.survey.completing import complete
    from bioviewer.survey.exports import EXPORTS, Request, export_survey
    from bioviewer.survey.listing import list_survey
    from bioviewer.survey.ranking import State, rank
    from bioviewer.survey.recording import Recorder
    from bioviewer.survey.watch import Watch

    if to not in EXPORTS:
        raise typer.BadParameter(f"There is no export called {to}; choose from {', '.join(EXPORTS)}.")
    kind = EXPORTS[to]
    check_output(out if kind.suffix or not out.is_dir() else None, kind.suffix)
    listing, loaded = list_survey(folder)
    if kind.needs_results:
        with Recorder(folder, loaded) as recorder, progress_bar("Analysing") as advance:
            ranking = complete(listing, loaded.project, Watch(advance), recorder.keep)
    else:
        ranking = rank(listing, loaded.project)
    with progress_bar("Exporting") as advance:
        said = export_survey(Request(ranking, confirmed, Watch(advance)), to, out)
    print("\n".join(said))
    if kind.needs_results and (State.FAILED in ranking.states or State.INCOMPLETE in ranking.states):
        raise typer.Exit(Exit.FAILED if State.FAILED in ranking.states else Exit.INCOMPLETE)
