"""Options, exit codes and messages that the commands share."""

from enum import IntEnum
from pathlib import Path
from typing import Annotated

import typer


class Exit(IntEnum):
    OK = 0
    FAILED = 1
    USAGE = 2
    INCOMPLETE = 3
    INTERRUPTED = 130


Fps = Annotated[float | None, typer.Option(help="Frames a second of a folder of numbered images.")]
PresetFile = Annotated[Path | None, typer.Option("--preset", help="Settings saved from the window.")]


def complain(message: str) -> None:
    typer.echo(f"bioviewer: {message}", err=True)
