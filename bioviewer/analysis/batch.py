"""Work on many videos, keeping every worker busy however short they are."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

from bioviewer.analysis.workers import THREADS, Item, Progress, Result, in_order
from bioviewer.errors import VideoError
from bioviewer.video import find_videos

PROGRESS_STEPS = 1000


def absolute(path: Path) -> Path:
    """Without `..`, but with its links left as they are."""
    return Path(os.path.normpath(path.absolute()))


def name_videos(paths: list[Path], *, image_folders: bool) -> dict[str, Path]:
    """The videos in and under the paths, each named from the folder they share, so that names differ."""
    found, errors = list[Path](), []
    for path in paths:
        try:
            found += find_videos(absolute(path), image_folders=image_folders)
        except VideoError as error:  # One card of several may well be empty.
            errors.append(error)
    if errors and not found:
        raise errors[0]
    try:
        shared = os.path.commonpath([video.parent for video in found])
    except ValueError:  # on different drives
        return {video.as_posix(): video for video in found}
    return {video.relative_to(shared).as_posix(): video for video in found}


def in_parallel(
    items: Sequence[Item], work: Callable[[Item, Progress], Result], on_progress: Progress | None
) -> Iterator[Result]:
    """`work(item, advance)` for each item, in order. `advance(share)` raises once the caller has given up."""
    with ThreadPoolExecutor(THREADS + 1, "video") as pool:
        yield from in_order(items, work, [PROGRESS_STEPS] * len(items), pool, on_progress, Event())
