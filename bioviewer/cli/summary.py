from pathlib import Path
from typing import Annotated

import typer

from bioviewer.cli.console import progress_bar, show


def summary(
    folder: Annotated[Path, typer.Argument(help="A survey: a folder tree of videos.")],
    split: Annotated[
        float | None,
        typer.Option(min=0, max=0.9, help="First make a test set of this share; 0 removes it."),
    ] = None,
    by_camera: Annotated[bool, typer.Option("--by-camera", help="Keep each subfolder on one side.")] = False,
) -> None:
    """Sum up a folder as a data set, and split it for training and testing."""
    from bioviewer.labels.project import ProjectFile
    from bioviewer.survey.listing import list_survey
    from bioviewer.survey.ranking import rank
    from bioviewer.survey.splitting import assigned, make_split
    from bioviewer.survey.summary import read_labelled, summarise
    from bioviewer.survey.watch import Watch

    if by_camera and not split:
        raise typer.BadParameter("--by-camera goes with --split.")
    listing, (project, stored) = list_survey(folder)
    ranking = rank(listing, project)
    with progress_bar("Reading labels") as advance:
        labelled = read_labelled(ranking, Watch(advance))
    if split is not None:
        project = assigned(project, listing.names, None)
        if split:
            project = project.changed(splits=project.splits | make_split(ranking, labelled, split, by_camera=by_camera))
        ProjectFile(project.root).save(stored, project)
    for table in summarise(rank(listing, project), labelled).values():
        show(table)
