from pathlib import Path
from typing import Annotated

import typer

from bioviewer.cli.common import Fps, MethodName, PresetFile, check_output, choose_settings
from bioviewer.cli.console import progress_bar, show
from bioviewer.cli.labelled import LabelledPaths, MaskFolder, Part, WhichPart, labelled_videos


def calibrate(
    paths: LabelledPaths,
    out: Annotated[Path, typer.Option(help="The preset to write.")],
    method: MethodName = None,
    preset: PresetFile = None,
    masks: MaskFolder = None,
    fps: Fps = None,
    split: WhichPart = Part.TRAIN,
) -> None:
    """Fit the thresholds to your labels, and test them on videos left out of the fit."""
    from bioviewer.analysis.labelled import evaluate
    from bioviewer.evaluation import calibration
    from bioviewer.evaluation.tables import before_and_after

    check_output(out, ".json")
    start = choose_settings(method, preset, None)
    with labelled_videos(paths, masks, fps, split) as videos:
        with progress_bar("Analysing") as advance:
            result = calibration.calibrate(evaluate(videos, start, on_progress=advance))
        show(before_and_after(result))
        result.settings.save(out)
        print(f"{result.verdict}\nSaved {out}")
