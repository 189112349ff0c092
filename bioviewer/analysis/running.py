"""Analyse one video."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import numpy as np

from bioviewer.analysis.assembly import Assembly
from bioviewer.analysis.cache.records import Cache
from bioviewer.analysis.chunks import plan_chunks, preview_chunk
from bioviewer.analysis.jobs import Answer, ChunkJob
from bioviewer.analysis.opening import open_video
from bioviewer.analysis.parallel.processes import CORES, ProcessPool
from bioviewer.analysis.parallel.tasks import Source
from bioviewer.analysis.parallel.threads import THREADS, Progress, in_order, run_in_order
from bioviewer.analysis.result import Analysis
from bioviewer.baseline.model import Model
from bioviewer.labels.project import load_project
from bioviewer.settings import LearnedSettings, MethodSettings, Settings
from bioviewer.video import Video
from bioviewer.video.file import VideoFile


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
    assembly, next_report = Assembly(jobs, ignored), 0.0
    if analysis := assembly.recall():
        if on_progress:
            on_progress(1)
        return analysis
    if on_partial and (preview := preview_chunk(video)):
        opening = Assembly(first := [ChunkJob(video, settings, preview, store)], ignored)
        opening.add(0, *run_in_order(first, ChunkJob.answer, None, cancel))
        on_partial(opening.result())
    if isinstance(video, VideoFile) and min(CORES, len(jobs)) > THREADS:
        answers = _in_processes(jobs, Source(video.path, None, cache), on_progress, cancel)
    else:
        answers = run_in_order(jobs, ChunkJob.answer, on_progress, cancel)
    for number, answer in enumerate(answers):
        assembly.add(number, answer)
        if on_partial and not assembly.is_whole and (began := time.monotonic()) >= next_report:
            on_partial(assembly.result())
            # Reports grow with the video, so they are held to a twentieth of the time.
            next_report = began + max(20 * (time.monotonic() - began), 0.2)
    return assembly.result()


def _in_processes(
    jobs: list[ChunkJob], source: Source, on_progress: Progress | None, cancel: Event
) -> Iterator[Answer]:
    """For when there are more cores, and more chunks, than threads can serve."""
    with ProcessPool() as pool, ThreadPoolExecutor(CORES, "waiting") as waiting:

        def work(job: ChunkJob, advance: Progress) -> Answer:
            task = source.task(job)
            return job.cached_answer() or pool.submit(task, lambda frame: advance(job.chunk.share_at(frame))).result()

        yield from in_order(jobs, work, [job.chunk.length for job in jobs], waiting, on_progress, cancel)
