"""The option by which `train`, `calibrate` and `evaluate` honour a survey's split."""

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from bioviewer.analysis.labelled import Labelled


class Part(StrEnum):
    TRAIN = "train"
    TEST = "test"
    ALL = "all"


WhichPart = Annotated[Part, typer.Option("--split", help="Which videos to use, if the folder has been split.")]


def of_part(videos: "list[Labelled]", part: Part) -> "list[Labelled]":
    from bioviewer.analysis.labelled import count_checked, of_split
    from bioviewer.labels.project import Split

    if part is Part.ALL or not any(video.split for video in videos):
        return videos
    chosen = of_split(videos, Split(part))
    print(f"Using the {part} set: {count_checked(chosen)}")
    return chosen
