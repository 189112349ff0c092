"""The threads that work on chunks. OpenCV, FFmpeg and NumPy let go of Python's lock as they run."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import partial
from itertools import islice
from threading import Event
from typing import TypeVar

from bioviewer.analysis.jobs import ChunkJob
from bioviewer.errors import Cancelled

# Each holds a chunk's flow in memory, and more would only wait for Python's lock.
WORKERS = min(os.cpu_count() or 1, 3)
POLL_SECONDS = 0.05

Result = TypeVar("Result")

_pool = ThreadPoolExecutor(WORKERS, "analysis")


def run_in_order(
    jobs: list[ChunkJob],
    stage: Callable[[ChunkJob, Callable[[int], None]], Result],
    on_progress: Callable[[float], None] | None,
    cancel: Event,
) -> Iterator[Result]:
    """The result of one stage of each of a video's jobs, computed a few at a time."""
    abandoned = Event()
    done = [0] * len(jobs)

    def reached(number: int, frame: int) -> None:
        if cancel.is_set() or abandoned.is_set():
            raise Cancelled("The analysis was cancelled.")
        chunk = jobs[number].chunk
        done[number] = min(max(frame, chunk.start), chunk.stop) - chunk.start

    waiting = (_pool.submit(stage, job, partial(reached, number)) for number, job in enumerate(jobs))
    running: deque[Future[Result]] = deque(islice(waiting, 2 * WORKERS))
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
