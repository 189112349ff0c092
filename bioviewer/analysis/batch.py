"""Analyse many videos, keeping every worker busy however short they are."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from threading import Event

from bioviewer.analysis.result import Analysis
from bioviewer.analysis.running import WORKERS, analyse, open_video
from bioviewer.errors import BioviewerError
from bioviewer.settings import Settings
from bioviewer.video import find_videos


def name_videos(paths: list[Path], *, image_folders: bool) -> dict[str, Path]:
    """The videos in and under the paths, each named from the folder they share, so that names differ."""
    found = [video.absolute() for path in paths for video in find_videos(path, image_folders=image_folders)]
    try:
        shared = os.path.commonpath([video.parent for video in found])
    except ValueError:  # on different drives
        return {video.as_posix(): video for video in found}
    return {video.relative_to(shared).as_posix(): video for video in found}


def analyse_all(
    videos: dict[str, Path],
    settings: Settings,
    *,
    fps: float | None,
    cache: bool,
    on_progress: Callable[[float], None],
) -> Iterator[tuple[str, Analysis | BioviewerError]]:
    """Each video's name with its analysis or its error, in order. One bad file does not stop the rest."""
    cancel = Event()
    done = dict.fromkeys(videos, 0.0)

    def work(name: str) -> tuple[str, Analysis | BioviewerError]:
        def advance(share: float) -> None:
            done[name] = share
            on_progress(sum(done.values()) / len(done))

        try:
            video = open_video(videos[name], fps=fps, cache=cache)
            return name, analyse(video, settings, cache=cache, on_progress=advance, cancel=cancel)
        except BioviewerError as error:
            advance(1)
            return name, error

    with ThreadPoolExecutor(WORKERS + 1, "video") as pool:
        waiting = (pool.submit(work, name) for name in videos)
        running = deque(islice(waiting, WORKERS + 1))
        try:
            while running:
                result = running.popleft().result()
                running.extend(islice(waiting, 1))
                yield result
        finally:
            cancel.set()
