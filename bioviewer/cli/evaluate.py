from pathlib import Path
from typing import Annotated

import typer

from bioviewer.cli.common import Fps, Method, ModelFile, choose_settings
from bioviewer.cli.console import progress_bar, show
from bioviewer.cli.labelled import LabelledPaths, MaskFolder, Part, WhichPart, labelled_videos


def evaluate(
    paths: LabelledPaths,
    method: Annotated[list[Method] | None, typer.Option(help="Repeat it to compare methods.")] = None,
    preset: Annotated[list[Path] | None, typer.Option(help="Judge these settings too; may be repeated.")] = None,
    model: ModelFile = None,
    masks: MaskFolder = None,
    out: Annotated[Path | None, typer.Option(help="Save every table and plot in this folder.")] = None,
    fps: Fps = None,
    split: WhichPart = Part.TEST,
) -> None:
    """Judge detectors against the frames that you have checked."""
    from bioviewer.analysis import labelled
    from bioviewer.evaluation.saving import save_evaluation
    from bioviewer.evaluation.tables import TABLES, mistakes

    methods = [*(method or []), *[Method.LEARNED] * bool(model)] or [Method.DEFAULT] * (not preset)
    settings = {str(m): choose_settings(m, None, model if m is Method.LEARNED else None) for m in methods}
    settings |= {str(path): choose_settings(None, path, None) for path in preset or []}
    judgements = {}
    with labelled_videos(paths, masks, fps, split) as videos:
        for name, each in settings.items():
            with progress_bar(f"Running the {each.method} method") as advance:
                judgements[name] = labelled.evaluate(videos, each, on_progress=advance)
        for table in TABLES.values():
            if table is not mistakes:
                show(table(judgements))
        if out:
            save_evaluation(judgements, out)
