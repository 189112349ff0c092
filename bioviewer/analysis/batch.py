"""Work on many videos, keeping every worker busy however short they are."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from pathlib import Path
from threading import Event
from typing import TypeVar

from bioviewer.analysis.workers import WORKERS
from bioviewer.errors import Cancelled
from bioviewer.video import find_videos

Progress = Callable[[float], None]
Item = TypeVar("Item")
Result = TypeVar("Result")


def name_videos(paths: list[Path], *, image_folders: bool) -> dict[str, Path]:
    """The videos in and under the paths, each named from the folder they share, so that names differ."""
    found = [
        Path(os.path.normpath(video.absolute()))
        for path in paths
        for video in find_videos(path, image_folders=image_folders)
    ]
    try:
        shared = os.path.commonpath([video.parent for video in found])
    except ValueError:  # on different drives
        return {video.as_posix(): video for video in found}
    return {video.relative_to(shared).as_posix(): video for video in found}


def in_parallel(
    items: Sequence[Item], work: Callable[[Item, Progress], Result], on_progress: Progress | None
) -> Iterator[Result]:
    """`work(item, advance)` for each item, in order. `advance(share)` raises once the caller has given up."""
    abandoned = Event()
    done = [0.0] * len(items)

    def advance(number: int, share: float) -> None:
        if abandoned.is_set():
            raise Cancelled("The work was cancelled.")
        done[number] = share
        if on_progress:
            on_progress(sum(done) / len(done))

    with ThreadPoolExecutor(WORKERS + 1, "video") as pool:
        waiting = (pool.submit(work, item, partial(advance, number)) for number, item in enumerate(items))
        running = deque(islice(waiting, WORKERS + 1))
        try:
            for number in range(len(items)):
                result = running.popleft().result()
                advance(number, 1)
                running.extend(islice(waiting, 1))
                yield result
        finally:
            abandoned.set()
