import json
from pathlib import Path
from typing import Annotated

import typer

from bioviewer.cli.common import Exit, Fps


def info(
    video: Annotated[Path, typer.Argument(help="A video file, or a folder of numbered images.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    fps: Fps = None,
) -> None:
    """Show a video's true frame count, upright size and length."""
    from bioviewer.analysis.opening import open_video

    opened = open_video(video, fps=fps)
    facts = {
        "frames": opened.frame_count,
        "width": opened.width,
        "height": opened.height,
        "fps": round(opened.fps, 3),
        "seconds": round(opened.duration, 3),
        "pixel_aspect": round(opened.pixel_aspect, 4),
        "incomplete": opened.incomplete,
    }
    typer.echo(json.dumps(facts) if as_json else "\n".join(f"{name:14}{fact}" for name, fact in facts.items()))
    raise typer.Exit(Exit.INCOMPLETE if opened.incomplete else Exit.OK)
