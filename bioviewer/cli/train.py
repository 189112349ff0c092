from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from bioviewer.cli.common import Fps, LabelledPaths, MaskFolder, check_output, labelled_videos
from bioviewer.cli.console import progress_bar
from bioviewer.cli.splits import Part, WhichPart, of_part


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
    videos = of_part(labelled_videos(paths, masks, fps), split)
    with progress_bar("Training") as advance:
        labelled.train(videos, KINDS[descriptors], on_progress=lambda share: advance(0.8 * share)).save(out)
    print(f"Saved {out}")
