from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bioviewer.cli.common import Fps, check_apart, check_output, complain, finish, note_incomplete
from bioviewer.errors import BioviewerError, LabelError

if TYPE_CHECKING:
    from bioviewer.ethogram.budget import BudgetRow


def events(
    paths: Annotated[list[Path], typer.Argument(help="Videos or folders.")],
    source: Annotated[
        Path | None, typer.Option("--import", help="First add a BORIS project's or table's events.")
    ] = None,
    observation: Annotated[list[str] | None, typer.Option(help="Import only this one; may be repeated.")] = None,
    by_subject: Annotated[bool, typer.Option("--by-subject", help="Budget each subject apart.")] = False,
    budget: Annotated[Path | None, typer.Option(help="Write the time budget as CSV.")] = None,
    csv: Annotated[Path | None, typer.Option(help="Write the events as CSV.")] = None,
    boris: Annotated[Path | None, typer.Option(help="Write a BORIS project, NAME.boris.")] = None,
    fps: Fps = None,
) -> None:
    """Show the time budget of scored behaviours, and exchange them with BORIS."""
    from bioviewer.analysis.behaviours.scored import each_scored, files_in, import_events, load_ethogram
    from bioviewer.ethogram.budget import time_budget
    from bioviewer.ethogram.exchange import export_events, write_time_budget
    from bioviewer.labels.storage import LabelFinder

    if observation and not source:
        raise typer.BadParameter("--observation needs --import.")
    if boris and boris.suffix.lower() != ".boris":
        raise typer.BadParameter("The name of a BORIS project ends in .boris.")
    for output in (budget, csv):
        check_output(output, ".csv", ".txt")
    check_output(boris, ".boris")
    check_apart(source, budget, csv, boris)
    unreadable: list[BioviewerError] = []
    files, finder = files_in(paths, fps), LabelFinder()
    # Opening a video reads all of it, and one known to be readable but unlabelled has nothing to add.
    wanted = [file for file in files if source or not finder.recorded_fingerprint(file) or finder(file)]
    videos = list(each_scored(wanted, fps, unreadable.append))
    for error in unreadable:
        complain(f"Left out: {error}")
    if source:
        print(import_events(source, videos, observations=observation or ()).summary())
        videos = list(each_scored([each.video.path for each in videos], fps, None))
    if not (scored := [each for each in videos if each.events]):
        raise LabelError("These videos have no scored behaviours; score some in the window, or --import them.")
    ethogram = load_ethogram(scored[0].video.path.parent)
    rows = time_budget(scored, ethogram, by_subject=by_subject)
    seconds = sum(each.video.duration for each in scored)
    print(f"{len(scored)} of {len(files) - len(unreadable)} videos scored, {seconds:.1f} s in all")
    _show(rows)
    if budget:
        write_time_budget(rows, budget)
    for output in filter(None, (csv, boris)):
        export_events(videos, output, ethogram, others=files)
    finish(failed=unreadable, incomplete=note_incomplete(each.video for each in scored))


def _show(rows: "list[BudgetRow]") -> None:
    names = [f"{row.subject}: {row.behaviour}" if row.subject else row.behaviour for row in rows]
    width = max(map(len, ["behaviour", *names]))
    print(f"{'behaviour':{width}}{'count':>8}{'total s':>10}{'mean s':>10}{'share':>10}")
    for name, row in zip(names, rows, strict=True):
        figures = zip((row.total, row.mean, row.share), (".2f", ".2f", ".1%"), strict=True)
        cells = "".join(f"{'–' if value is None else format(value, style):>10}" for value, style in figures)
        print(f"{name:{width}}{row.count:8}{cells}")
