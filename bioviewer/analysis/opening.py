"""Open videos through the cache."""

from pathlib import Path

from bioviewer import video as videos
from bioviewer.analysis.cache.records import Cache
from bioviewer.video import Video
from bioviewer.video.file import VideoFile
from bioviewer.video.index import Index, build_index

INDEX_VERSION = 1


def open_video(path: Path | str, *, fps: float | None = None, cache: bool = True) -> Video:
    """Open a video file, or a folder of numbered images taken at `fps` frames a second."""

    def cached_index(file: Path, fingerprint: str) -> Index:
        store, key = Cache(), [fingerprint, INDEX_VERSION]
        if (index := store.load(Index, key)) is None:
            store.store(index := build_index(file), key)
        return index

    if cache:
        return videos.open_video(Path(path), fps=fps, index_of=cached_index)
    return videos.open_video(Path(path), fps=fps)


def keep_index(video: Video, cache: Cache) -> None:
    """For a video that was opened on another machine."""
    if isinstance(video, VideoFile):
        cache.store(video.index, [video.fingerprint, INDEX_VERSION])
