"""From paths to videos."""

import math
import os
from collections.abc import Callable
from pathlib import Path

from bioviewer.errors import VideoError
from bioviewer.video import fingerprint
from bioviewer.video.base import Video
from bioviewer.video.file import VideoFile
from bioviewer.video.images import ImageFolder, numbered_images
from bioviewer.video.index import Index, build_index


class RateNeeded(VideoError):
    """A folder of images was opened without a frame rate."""


def open_video(
    path: Path,
    *,
    fps: float | None = None,
    index_of: Callable[[Path, str], Index] = lambda path, _: build_index(path),
) -> Video:
    """Open a video file, or a folder of numbered images taken at `fps` frames a second.

    `index_of(path, fingerprint)` lets the caller keep a file's index between openings.
    """
    path = Path(os.path.realpath(path))  # `resolve` raises on a link to itself
    try:
        if path.is_dir():
            return _open_images(path, fps)
        if not path.exists():
            raise VideoError(f"{path.name} does not exist in {path.parent}.")
        if not path.stat().st_size:
            raise VideoError(f"{path.name} is empty.")
        identity = fingerprint.of_file(path)
    except OSError as cause:
        raise VideoError(f"{path.name} cannot be read: {cause.strerror}.") from cause
    return VideoFile.from_index(path, identity, index_of(path, identity))


def _open_images(folder: Path, fps: float | None) -> Video:
    images = numbered_images(folder)
    if not images:
        raise VideoError(f"{folder.name} is a folder without numbered images.")
    if fps is None:
        raise RateNeeded(f"{folder.name} is a folder of images; give its frame rate with --fps.")
    if not 0 < fps < math.inf:
        raise VideoError(f"The frame rate must be a positive number, not {fps:g}.")
    return ImageFolder.from_images(folder, fingerprint.of_images(images), images, fps)
