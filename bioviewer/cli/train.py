from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from bioviewer.cli.common import Fps, check_output
from bioviewer.cli.console import progress_bar
from bioviewer.cli.labelled import LabelledPaths, MaskFolder, Part, WhichPart, labelled_videos


class Descriptors(StrEnum):
    """The three choices of the report's Fig. 20."""

    ALL = "all"
    MOTION = "motion"
    APPEARANCE = "appearance"


KINDS = {
    Descriptors.ALL: ("shape", "hog", "hof", "mbh"),
    Descriptors.MOTION: ("shape", "hof", "mbh"),
    Descriptors.APPEARANCE: ("hog",),
}


def train(
    paths: LabelledPaths,
    out: Annotated[Path, typer.Option(help="The model file to write, such as model.npz.")],
    descriptors: Annotated[
        Descriptors, typer.Option(help="Motion is trajectory shape, HOF and MBH; appearance is HOG.")
    ] = Descriptors.ALL,
    masks: MaskFolder = None,
    fps: Fps = None,
    split: WhichPart = Part.TRAIN,
) -> None:
    """Train the report's learned alternative on your labels."""
    from bioviewer.analysis import labelled

    check_output(out, ".npz")
    with labelled_videos(paths, masks, fps, split) as videos:
        with progress_bar("Training") as advance:
            labelled.train(videos, KINDS[descriptors], on_progress=lambda share: advance(0.8 * share)).save(out)
        print(f"Saved {out}")
