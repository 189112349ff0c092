"""Open videos through the cache, and analyse them."""

import time
from collections.abc import Callable
from pathlib import Path
from threading import Event

import numpy as np

from bioviewer import video as videos
from bioviewer.analysis.assembly import Assembly
from bioviewer.analysis.cache import Cache
from bioviewer.analysis.chunks import plan_chunks, preview_chunk
from bioviewer.analysis.jobs import ChunkJob
from bioviewer.analysis.result import Analysis
from bioviewer.analysis.workers import run_in_order
from bioviewer.baseline.model import Model
from bioviewer.labels.project import load_project
from bioviewer.settings import LearnedSettings, MethodSettings, Settings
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


def analyse(
    video: Video | Path | str,
    settings: MethodSettings | None = None,
    *,
    cache: bool = True,
    on_progress: Callable[[float], None] | None = None,
    on_partial: Callable[[Analysis], None] | None = None,
    cancel: Event | None = None,
    ignored: np.ndarray | None = None,
) -> Analysis:
    """Find and measure everything that moves in a video.

    Unless given, the settings and the (N, 4) `ignored` boxes are those of the video's project.
    `on_progress` gets the share done, and `on_partial` the result so far, both on the calling thread.
    Setting `cancel` raises `Cancelled`; finished chunks stay in the cache.
    """
    video = video if isinstance(video, Video) else open_video(video, cache=cache)
    if settings is None or ignored is None:
        project = load_project(video.path.parent)
        settings = settings or project.settings_of(video.path) or Settings()
        ignored = project.ignored_boxes(video) if ignored is None else ignored
    if isinstance(settings, LearnedSettings):
        Model.load(Path(settings.model))  # to refuse a bad file before the slow work
    store, cancel = Cache(keep=cache), cancel or Event()
    jobs = [ChunkJob(video, settings, chunk, store) for chunk in plan_chunks(video)]
    if analysis := Assembly(jobs, ignored).recall():
        if on_progress:
            on_progress(1)
        return analysis
    if on_partial and (preview := preview_chunk(video)):
        on_partial(_run([ChunkJob(video, settings, preview, store)], ignored, cancel))
    return _run(jobs, ignored, cancel, on_progress, on_partial)


def _run(
    jobs: list[ChunkJob],
    ignored: np.ndarray,
    cancel: Event,
    on_progress: Callable[[float], None] | None = None,
    on_partial: Callable[[Analysis], None] | None = None,
) -> Analysis:
    assembly, next_report = Assembly(jobs, ignored), 0.0
    for number, answer in enumerate(run_in_order(jobs, ChunkJob.answer, on_progress, cancel)):
        assembly.add(number, answer)
        if on_partial and not assembly.is_whole and (began := time.monotonic()) >= next_report:
            on_partial(assembly.result())
            # Reports grow with the video, so they are held to a twentieth of the time.
            next_report = began + max(20 * (time.monotonic() - began), 0.2)
    return assembly.result()
