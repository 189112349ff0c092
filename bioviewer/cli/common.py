"""Options, exit codes and messages that the commands share."""

import sys
from enum import IntEnum, StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bioviewer.errors import BioviewerError

if TYPE_CHECKING:
    from bioviewer.analysis.labelled import Labelled
    from bioviewer.settings import MethodSettings


class Exit(IntEnum):
    OK = 0
    FAILED = 1
    USAGE = 2
    INCOMPLETE = 3


class Method(StrEnum):
    DEFAULT = "default"
    REPORT = "report"
    LEARNED = "learned"


Fps = Annotated[float | None, typer.Option(help="Frames a second of a folder of numbered images.")]
PresetFile = Annotated[Path | None, typer.Option("--preset", help="Settings saved from the window.")]
LabelledPaths = Annotated[list[Path], typer.Argument(help="Videos or folders, with frames marked as checked.")]
MaskFolder = Annotated[Path | None, typer.Option("--masks", help="Use masks in MASKS/<video>/00000.png as the labels.")]
MethodName = Annotated[Method | None, typer.Option("--method", help="The default, or the preset's, unless given.")]
ModelFile = Annotated[Path | None, typer.Option("--model", help="For the learned method: a file from `train`.")]


def choose_settings(method: Method | None, preset: Path | None, model: Path | None) -> "MethodSettings":
    from bioviewer.settings import LearnedSettings, ReportSettings, Settings

    if preset:
        settings = Settings.load(preset)
        if (method or settings.method) != settings.method or (model and settings.method != Method.LEARNED):
            raise typer.BadParameter(f"{preset.name} is a preset of the {settings.method} method.")
        return settings.changed(model=str(model.resolve())) if model else settings
    if (method or (model and Method.LEARNED)) == Method.LEARNED:
        if not model:
            raise typer.BadParameter("The learned method needs --model; make one with `bioviewer train`.")
        return LearnedSettings(model=str(model.resolve()))
    if model:
        raise typer.BadParameter("Only the learned method takes --model.")
    return ReportSettings() if method is Method.REPORT else Settings()


def labelled_videos(paths: list[Path], masks: Path | None, fps: float | None) -> "list[Labelled]":
    from bioviewer.analysis.labelled import count_checked, find_labelled

    videos = find_labelled(paths, masks=masks, fps=fps, on_unreadable=lambda error: complain(f"Left out: {error}"))
    print(count_checked(videos))
    return videos


def check_output(path: Path | None, *suffixes: str) -> None:
    """Fail before the slow work, not after it; and never let `--csv *.mp4` replace the first video."""
    if (
        path
        and path.exists()
        and (path.is_dir() or path.suffix.lower() not in suffixes or path.name.endswith(".bioviewer.json"))
    ):
        raise typer.BadParameter(f"{path} is another kind of file, and will not be replaced.")
    if path and not path.parent.is_dir():
        raise BioviewerError(f"{path} cannot be written: there is no such folder.")


def complain(message: str) -> None:
    print(f"bioviewer: {message}", file=sys.stderr)
