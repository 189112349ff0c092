from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bioviewer.cli.common import Exit, Fps, PresetFile, complain
from bioviewer.errors import BioviewerError

if TYPE_CHECKING:
    from bioviewer.analysis.result import Analysis


def detect(
    paths: Annotated[list[Path], typer.Argument(help="Videos, folders of videos, or folders of images.")],
    csv: Annotated[Path | None, typer.Option(help="Write a row for each object in each frame.")] = None,
    preset: PresetFile = None,
    fps: Fps = None,
    cache: Annotated[bool, typer.Option(help="Reuse and keep the slow stages' results.")] = True,
) -> None:
    """Find animals and people locomoting, without the window."""
    from rich.console import Console
    from rich.progress import Progress

    from bioviewer.analysis.batch import analyse_all, name_videos
    from bioviewer.analysis.table import write_detections
    from bioviewer.settings import Settings

    if csv and (csv.is_dir() or (csv.is_file() and csv.suffix.lower() not in (".csv", ".txt"))):
        # `--csv *.mp4` would otherwise replace the first video.
        raise typer.BadParameter(f"{csv} exists and is not a CSV file.", param_hint="--csv")
    settings = Settings.load(preset) if preset else Settings()
    videos = name_videos(paths, image_folders=fps is not None)
    console = Console(stderr=True)
    progress = Progress(
        console=console, transient=True, disable=not console.is_terminal, redirect_stdout=False
    )
    bar = progress.add_task(f"Analysing {len(videos)} video{'s' * (len(videos) != 1)}", total=1)
    problems: set[Exit] = set()

    def results() -> Iterator[tuple[str, "Analysis"]]:
        for name, result in analyse_all(
            videos,
            settings,
            fps=fps,
            cache=cache,
            on_progress=lambda done: progress.update(bar, completed=done),
        ):
            progress.stop()
            if isinstance(result, BioviewerError):
                problems.add(Exit.FAILED)
                complain(str(result) if "/" not in name else f"{name}: {result}")
            else:
                problems.add(Exit.INCOMPLETE if result.incomplete else Exit.OK)
                typer.echo(f"{name}: {result.summary(result.scores())}")
                yield name, result
            if console.is_terminal:
                progress.start()

    try:
        with progress:
            if csv:
                write_detections(csv, results())
            else:
                deque(results(), maxlen=0)
    except KeyboardInterrupt:
        complain("Interrupted." + " Run it again to go on from here." * cache)
        raise typer.Exit(Exit.INTERRUPTED) from None
    except OSError as error:
        raise BioviewerError(f"{csv or 'The result'} cannot be written: {error.strerror}.") from error
    raise typer.Exit(min(problems - {Exit.OK}, default=Exit.OK))
