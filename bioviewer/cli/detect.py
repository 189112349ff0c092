from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bioviewer.cli.common import (
    Exit,
    Fps,
    MethodName,
    ModelFile,
    PresetFile,
    check_output,
    choose_settings,
    complain,
)
from bioviewer.cli.console import progress_bar
from bioviewer.errors import VideoError

if TYPE_CHECKING:
    from bioviewer.analysis.result import Analysis


def detect(
    paths: Annotated[list[Path], typer.Argument(help="Videos, folders of videos, or folders of images.")],
    csv: Annotated[Path | None, typer.Option(help="Write a row for each object in each frame.")] = None,
    method: MethodName = None,
    model: ModelFile = None,
    preset: PresetFile = None,
    fps: Fps = None,
    cache: Annotated[bool, typer.Option(help="Reuse and keep the slow stages' results.")] = True,
) -> None:
    """Find animals and people locomoting, without the window."""
    from bioviewer.analysis.batch import in_parallel, name_videos
    from bioviewer.analysis.running import analyse, open_video
    from bioviewer.analysis.table import write_detections

    check_output(csv, ".csv", ".txt")
    settings = choose_settings(method, preset, model)
    videos = name_videos(paths, image_folders=fps is not None)
    problems: set[Exit] = set()

    def work(name: str, advance: Callable[[float], None]) -> "Analysis | VideoError":
        try:
            return analyse(open_video(videos[name], fps=fps, cache=cache), settings, cache=cache, on_progress=advance)
        except VideoError as error:
            return error

    def results(advance: Callable[[float], None]) -> Iterator[tuple[str, "Analysis"]]:
        for name, result in zip(videos, in_parallel(list(videos), work, advance), strict=True):
            if isinstance(result, VideoError):
                problems.add(Exit.FAILED)
                complain(f"{name}: {result}" if "/" in name else str(result))
            else:
                problems.update([Exit.INCOMPLETE] * result.incomplete)
                print(f"{name}: {result.summary(result.scores())}", flush=True)
                yield name, result

    with progress_bar(f"Analysing {len(videos)} video{'s' * (len(videos) != 1)}") as advance:
        write_detections(csv, results(advance)) if csv else deque(results(advance), maxlen=0)
    raise typer.Exit(min(problems, default=Exit.OK))
