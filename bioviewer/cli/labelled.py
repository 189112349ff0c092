"""What `train`, `calibrate` and `evaluate` share: the labelled videos on one side of a survey's split."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bioviewer.cli.common import complain, finish, note_incomplete
from bioviewer.errors import VideoError

if TYPE_CHECKING:
    from bioviewer.analysis.labelled import Labelled


class Part(StrEnum):
    TRAIN = "train"
    TEST = "test"
    ALL = "all"


LabelledPaths = Annotated[list[Path], typer.Argument(help="Videos or folders, with frames marked as checked.")]
MaskFolder = Annotated[Path | None, typer.Option("--masks", help="Use masks in MASKS/<video>/00000.png as the labels.")]
WhichPart = Annotated[Part, typer.Option("--split", help="Which videos to use, if the folder has been split.")]


@contextmanager
def labelled_videos(paths: list[Path], masks: Path | None, fps: float | None, part: Part) -> "Iterator[list[Labelled]]":
    """Afterwards it ends the command, with the exit code that the videos call for."""
    from bioviewer.analysis.labelled import count_checked, find_labelled, of_split
    from bioviewer.labels.project import Split
    from bioviewer.survey.listing import follow_moves

    failed = []

    def leave_out(error: VideoError) -> None:
        failed.append(error)
        complain(f"Left out: {error}")

    for folder in filter(Path.is_dir, paths):
        follow_moves(folder)  # or a renamed test video would be trained on
    videos = find_labelled(paths, masks=masks, fps=fps, on_unreadable=leave_out)
    print(count_checked(videos))
    if part is not Part.ALL and any(video.split for video in videos):
        videos = of_split(videos, Split(part))
        print(f"Using the {part} set: {count_checked(videos)}")
    incomplete = note_incomplete(each.video for each in videos)
    yield videos
    finish(failed=failed, incomplete=incomplete)
