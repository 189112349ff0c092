"""Options, exit codes and messages that the commands share."""

import sys
from collections import Counter
from collections.abc import Iterable
from enum import IntEnum, StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from bioviewer.errors import BioviewerError

if TYPE_CHECKING:
    from bioviewer.settings import MethodSettings
    from bioviewer.video import Video

KEPT = (".bioviewer.json", "bioviewer-project.json")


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


def check_output(path: Path | None, *suffixes: str) -> None:
    """Fail before the slow work, not after it; and never let `--csv *.mp4` replace the first video."""
    if path and path.exists() and (path.is_dir() or path.suffix.lower() not in suffixes or path.name.endswith(KEPT)):
        raise typer.BadParameter(f"{path} is another kind of file, and will not be replaced.")
    if path and not path.parent.is_dir():
        raise BioviewerError(f"{path} cannot be written: there is no such folder.")


def check_apart(*paths: Path | None) -> None:
    """One option's file must not replace another's."""
    for path, count in Counter(path.resolve() for path in paths if path).items():
        if count > 1:
            raise typer.BadParameter(f"{path.name} is given twice; each option needs a file of its own.")


def note_incomplete(videos: "Iterable[Video]") -> bool:
    damaged = [video for video in videos if video.incomplete]
    for video in damaged:
        complain(f"{video.path.name}: incomplete video; the frames that could be read are used.")
    return bool(damaged)


def finish(*, failed: object = False, incomplete: object = False) -> NoReturn:
    """End a command that has done what it could, whether or not some videos were unreadable or damaged."""
    raise typer.Exit(Exit.FAILED if failed else Exit.INCOMPLETE if incomplete else Exit.OK)


def complain(message: str) -> None:
    print(f"bioviewer: {message}", file=sys.stderr)
