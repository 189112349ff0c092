from pathlib import Path
from typing import Annotated

import typer

from bioviewer.cli.console import progress_bar, show


def summary(
    folder: Annotated[Path, typer.Argument(help="A survey: a folder tree of videos.")],
    test_share: Annotated[
        float | None,
        typer.Option(min=0, max=0.9, help="First make a test set of this share; 0 removes it."),
    ] = None,
    by_camera: Annotated[bool, typer.Option("--by-camera", help="Keep each subfolder on one side.")] = False,
) -> None:
    """Sum up a folder as a data set, and split it for training and testing."""
    from bioviewer.survey.folder import Survey

    if by_camera and not test_share:
        raise typer.BadParameter("--by-camera goes with --test-share.")
    with progress_bar("Reading labels") as advance:
        survey = Survey(folder, on_progress=advance)
        if test_share is not None:
            survey.split(test_share, by_camera=by_camera)
        tables = survey.summary()
    for table in tables.values():
        show(table)
