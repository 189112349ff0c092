from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bioviewer.behaviour.choices import Descriptor
from bioviewer.cli.common import Fps, check_apart, check_output, complain, finish
from bioviewer.cli.console import progress_bar
from bioviewer.errors import VideoError
from bioviewer.wording import counted

if TYPE_CHECKING:
    from bioviewer.analysis.result import Analysis
    from bioviewer.video import Video


def behaviours(
    paths: Annotated[list[Path], typer.Argument(help="Videos, or folders of videos, of one kind of animal.")],
    clusters: Annotated[int | None, typer.Option(min=1, help="How many; chosen automatically unless given.")] = None,
    csv: Annotated[Path | None, typer.Option(help="Write a row for each interval.")] = None,
    tracks: Annotated[Path | None, typer.Option(help="Write each track's speed and stride frequency as CSV.")] = None,
    descriptor: Annotated[Descriptor, typer.Option(help="How intervals are compared.")] = Descriptor.DEFAULT,
    evaluate: Annotated[bool, typer.Option("--evaluate", help="Compare with the behaviours you have scored.")] = False,
    fps: Fps = None,
    cache: Annotated[bool, typer.Option(help="Reuse and keep the slow stages' results.")] = True,
) -> None:
    """Find the behaviours that recur in a set of videos."""
    from bioviewer.analysis.behaviours.labelled import evaluate_behaviours
    from bioviewer.analysis.behaviours.running import discover_behaviours
    from bioviewer.analysis.behaviours.table import summarise, write_intervals, write_tracks
    from bioviewer.analysis.opening import open_video
    from bioviewer.video.finding import name_videos

    for output in (csv, tracks):
        check_output(output, ".csv", ".txt")
    check_apart(csv, tracks)
    given = name_videos(paths, image_folders=fps is not None)
    names: dict[Path, str] = {}  # by where any link leads
    failed: list[VideoError] = []
    incomplete: list[Video] = []

    def fail(error: VideoError, name: str = "") -> None:
        failed.append(error)
        complain(f"{name}: {error}" if "/" in name else str(error))

    def note(analysis: "Analysis") -> None:
        if analysis.incomplete:
            incomplete.append(analysis.video)
            complain(f"{names[analysis.video.path]}: incomplete video; the frames that could be read are used.")
        elif analysis.too_sparse:
            complain(f"{names[analysis.video.path]}: frames too few or too far apart to show a behaviour.")

    with progress_bar(f"Finding behaviours in {counted(len(given), 'video')}") as advance:
        videos: list[Video] = []
        for name, path in given.items():
            try:
                videos.append(video := open_video(path, fps=fps, cache=cache))
                names[video.path] = name
            except VideoError as error:
                fail(error, name)
        found = discover_behaviours(
            videos, descriptor=descriptor, cache=cache, on_progress=advance, on_unreadable=fail, on_analysed=note
        )
    if csv:
        write_intervals(csv, found, clusters, names)
    if tracks:
        write_tracks(tracks, found, names)
    if not found.intervals:
        print("No animal moves for long enough to show a behaviour.")
    elif clusters and clusters > len(found.intervals):
        complain(f"There are too few intervals for {clusters} clusters, so each is a cluster of its own.")
    for line in summarise(found, clusters, names):
        print(line)
    if evaluate:
        result = evaluate_behaviours(found, clusters)
        print(
            f"Against the labels of {result.intervals} of {len(found.intervals)} intervals: "
            f"purity {result.purity:.3f}, ARI {result.ari:.3f}, interval uniformity {result.uniformity:.3f}"
        )
    finish(failed=failed, incomplete=incomplete)
