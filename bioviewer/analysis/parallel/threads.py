"""Work shared among threads. OpenCV, FFmpeg and NumPy let go of Python's lock as they run."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor, wait
from functools import partial
from itertools import islice
from threading import Event, Lock
from typing import TypeVar

from bioviewer.analysis.jobs import ChunkJob
from bioviewer.analysis.parallel.processes import CORES, POLL_SECONDS
from bioviewer.errors import Cancelled

Progress = Callable[[float], None]
Item = TypeVar("Item")
Result = TypeVar("Result")

# Tracking holds Python's lock for about 30% of its time, so more threads would only wait. Processes go further.
THREADS = min(CORES, 4)
PROGRESS_STEPS = 1000

_pool = ThreadPoolExecutor(THREADS, "analysis")


class Tally:
    """The share done of parts of the given sizes, at a cost that does not grow with their number."""

    def __init__(self, sizes: Sequence[int]) -> None:
        self._sizes, self._whole = sizes, sum(sizes)
        self._done, self._total = [0] * len(sizes), 0
        self._lock = Lock()

    @property
    def share(self) -> float:
        return self._total / self._whole

    def set(self, number: int, share: float) -> None:
        with self._lock:
            gain = max(round(share * self._sizes[number]) - self._done[number], 0)
            self._done[number] += gain
            self._total += gain


def in_order(
    items: Sequence[Item],
    work: Callable[[Item, Progress], Result],
    sizes: Sequence[int],
    pool: Executor,
    on_progress: Progress | None,
    cancel: Event,
) -> Iterator[Result]:
    """`work(item, advance)` for each item, a few at a time. `advance(share)` raises once the caller has given up."""
    abandoned, tally = Event(), Tally(sizes)

    def advance(number: int, share: float) -> None:
        if cancel.is_set() or abandoned.is_set():
            raise Cancelled("The analysis was cancelled.")
        tally.set(number, share)

    waiting = (pool.submit(work, item, partial(advance, number)) for number, item in enumerate(items))
    running = deque(islice(waiting, 2 * CORES))
    try:
        for number in range(len(items)):
            finished = False
            while not finished:
                finished = bool(wait([running[0]], POLL_SECONDS).done)
                if finished:
                    advance(number, 1)
                if on_progress:
                    on_progress(tally.share)
            running.extend(islice(waiting, 1))
            yield running.popleft().result()
    finally:
        abandoned.set()
        for future in running:
            future.cancel()


def run_in_order(
    jobs: list[ChunkJob],
    stage: Callable[[ChunkJob, Callable[[int], None]], Result],
    on_progress: Progress | None,
    cancel: Event,
) -> Iterator[Result]:
    """The result of one stage of each of a video's jobs."""

    def work(job: ChunkJob, advance: Progress) -> Result:
        return stage(job, lambda frame: advance(job.chunk.share_at(frame)))

    return in_order(jobs, work, [job.chunk.length for job in jobs], _pool, on_progress, cancel)


def in_parallel(
    items: Sequence[Item], work: Callable[[Item, Progress], Result], on_progress: Progress | None
) -> Iterator[Result]:
    """`in_order` for whole videos, keeping every thread busy however short they are."""
    with ThreadPoolExecutor(THREADS + 1, "video") as pool:
        yield from in_order(items, work, [PROGRESS_STEPS] * len(items), pool, on_progress, Event())
