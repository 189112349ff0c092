"""Open videos through the cache, and analyse them."""

import os
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import partial
from itertools import islice
from pathlib import Path
from threading import Event

from bioviewer import video as videos
from bioviewer.analysis.cache import Cache
from bioviewer.analysis.chunks import ChunkJob, plan_chunks
from bioviewer.analysis.result import Analysis
from bioviewer.analysis.stitching import Stitcher
from bioviewer.analysis.trails import TrailSource
from bioviewer.detection.measures import measure
from bioviewer.detection.pieces import Pieces
from bioviewer.errors import Cancelled
from bioviewer.settings import Settings
from bioviewer.video import Video
from bioviewer.video.index import Index, build_index

INDEX_VERSION = 1
# Each holds a chunk's flow in memory, and more would only wait for Python's lock.
WORKERS = min(os.cpu_count() or 1, 4)
POLL_SECONDS = 0.05

_pool = ThreadPoolExecutor(WORKERS, "analysis")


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


def analyse(
    video: Video | Path | str,
    settings: Settings | None = None,
    *,
    cache: bool = True,
    on_progress: Callable[[float], None] | None = None,
    on_partial: Callable[[Analysis], None] | None = None,
    cancel: Event | None = None,
) -> Analysis:
    """Find and measure everything that moves in a video.

    `on_progress` gets the share done, and `on_partial` the result so far, both on the calling thread.
    Setting `cancel` raises `Cancelled`; finished chunks stay in the cache.
    """
    video = video if isinstance(video, Video) else open_video(video, cache=cache)
    settings, store = settings or Settings(), Cache(keep=cache)
    jobs = [ChunkJob(video, settings, chunk, store) for chunk in plan_chunks(video.times)]
    stitcher, trails = Stitcher(), TrailSource(jobs)

    def result() -> Analysis:
        candidates = measure(stitcher.rows(), video.times, settings.window)
        incomplete = video.incomplete or stitcher.damaged
        return Analysis(
            video,
            settings,
            candidates,
            stitcher.frames,
            incomplete,
            stitcher.cuts(),
            stitcher.camera_steps(),
            trails,
            list(stitcher.tracks_of_objects),
        )

    next_report = 0.0
    for job, pieces in zip(jobs, _in_order(jobs, on_progress, cancel or Event()), strict=True):
        stitcher.add(job.chunk, pieces)
        if on_partial and job is not jobs[-1] and (began := time.monotonic()) >= next_report:
            on_partial(result())
            # Reports grow with the video, so they are held to a twentieth of the time.
            next_report = began + max(20 * (time.monotonic() - began), 0.2)
    return result()


def _in_order(
    jobs: list[ChunkJob], on_progress: Callable[[float], None] | None, cancel: Event
) -> Iterator[Pieces]:
    """The jobs' results, computed a few at a time."""
    abandoned = Event()
    done = [0] * len(jobs)

    def reached(number: int, frame: int) -> None:
        if cancel.is_set() or abandoned.is_set():
            raise Cancelled("The analysis was cancelled.")
        chunk = jobs[number].chunk
        done[number] = min(max(frame, chunk.start), chunk.stop) - chunk.start

    waiting = (_pool.submit(job.pieces, partial(reached, number)) for number, job in enumerate(jobs))
    running: deque[Future[Pieces]] = deque(islice(waiting, 2 * WORKERS))
    try:
        for number, job in enumerate(jobs):
            finished = False
            while not finished:
                finished = bool(wait([running[0]], POLL_SECONDS).done)
                if finished:
                    reached(number, job.chunk.stop)
                if on_progress:
                    on_progress(sum(done) / job.video.frame_count)
            running.extend(islice(waiting, 1))
            yield running.popleft().result()
    finally:
        abandoned.set()
        for future in running:
            future.cancel()
