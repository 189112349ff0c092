from pathlib import Path
from typing import Annotated

import typer

from bioviewer.cli.common import Fps, MethodName, ModelFile, PresetFile, choose_settings


def view(
    video: Annotated[
        Path | None, typer.Argument(help="A video, a folder of videos, or a folder of numbered images.")
    ] = None,
    demo: Annotated[bool, typer.Option("--demo", help="Open the demo.")] = False,
    fps: Fps = None,
    method: MethodName = None,
    model: ModelFile = None,
    preset: PresetFile = None,
    screenshot: Annotated[
        Path | None, typer.Option(help="Analyse, save a picture of the window and exit. Needs no display.")
    ] = None,
) -> None:
    """Open the window."""
    from bioviewer.gui.launch import launch

    settings = choose_settings(method, preset, model) if method or preset or model else None
    launch(video, demo=demo, fps=fps, settings=settings, screenshot=screenshot)
