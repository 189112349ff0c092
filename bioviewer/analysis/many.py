"""Analyse many videos, long or short, on a pool of worker processes."""

import logging
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Event
from typing import Any

from bioviewer.analysis.assembly import Assembly
from bioviewer.analysis.cache.records import Cache, NoCache
from bioviewer.analysis.chunks import plan_chunks
from bioviewer.analysis.jobs import Answer, ChunkJob
from bioviewer.analysis.opening import keep_index
from bioviewer.analysis.parallel.processes import POLL_SECONDS, Pool, PoolFailed, ProcessPool
from bioviewer.analysis.parallel.tasks import Source
from bioviewer.analysis.parallel.threads import Tally
from bioviewer.analysis.result import Analysis
from bioviewer.errors import BioviewerError, Cancelled
from bioviewer.labels.project import load_project
from bioviewer.settings import MethodSettings, Settings
from bioviewer.video import Video

SettingsOf = Callable[[Video], MethodSettings]


@dataclass(frozen=True)
class Outcome:
    path: Path
    analysis: Analysis | None = None
    failure: str = ""
    """Why there is no analysis, in one sentence."""


def analyse_many(
    paths: Iterable[Path | str],
    settings_of: SettingsOf | None = None,
    *,
    fps: float | None = None,
    cache: bool = True,
    pool: Pool | None = None,
    on_progress: Callable[[Path, float], None] | None = None,
    cancel: Event | None = None,
) -> Generator[Outcome, None, None]:
    """Each path's outcome, as it finishes. A path is taken only when a worker is about to be free.

    Without `settings_of`, each video takes those of its project. It and `on_progress` are called on the calling
    thread. Setting `cancel` raises `Cancelled`; finished chunks stay in the cache.
    """
    with ExitStack() as stack:
        pool = pool or stack.enter_context(ProcessPool())
        batch = _Batch(map(Path, paths), settings_of, fps, cache, pool)
        stack.callback(batch.abandon)
        next_report = 0.0
        while batch.advance():
            if cancel and cancel.is_set():
                raise Cancelled("The analysis was cancelled.")
            if on_progress and time.monotonic() >= next_report:
                next_report = time.monotonic() + POLL_SECONDS
                for work in batch.active:
                    on_progress(work.path, work.tally.share)
            while batch.finished:
                yield batch.finished.popleft()


class _Work:
    """One video's way through the batch."""

    assembly: Assembly

    def __init__(self, path: Path, source: Source) -> None:
        self.path, self.source = path, source
        self.jobs: list[ChunkJob] = []
        self.waiting: deque[int] = deque()
        """The numbers of the chunks not yet started."""
        self.tally = Tally([1])
        self.ended = False

    def watch(self, number: int | None, frame: int) -> None:
        if self.ended:
            raise Cancelled("The analysis was cancelled.")
        if number is not None:
            self.tally.set(number, self.jobs[number].chunk.share_at(frame))


class _Batch:
    """Tasks are first to open a video, and then to answer for each of its chunks by number."""

    def __init__(
        self, paths: Iterator[Path], settings_of: SettingsOf | None, fps: float | None, cache: bool, pool: Pool
    ) -> None:
        self._paths, self._settings_of, self._pool = paths, settings_of, pool
        self._source = partial(Source, fps=fps, cache=cache)
        self._cache = Cache() if cache else NoCache()
        self._project_of = lru_cache(maxsize=64)(load_project)
        self._running: dict[Future[Any], tuple[_Work, int | None]] = {}
        self._done: SimpleQueue[Future[Any]] = SimpleQueue()
        self._opened = 0
        self.active: list[_Work] = []
        """In the order taken, which is the order served."""
        self.finished: deque[Outcome] = deque()

    def advance(self) -> bool:
        """Take a step, or wait a moment for one. False once nothing is left."""
        # A few tasks queue behind the running ones, so that no worker waits for this thread.
        has_room = len(self._running) < 2 * self._pool.size
        if not self._done.empty():
            self._collect(self._done.get())
        elif has_room and (work := next((each for each in self.active if each.waiting), None)):
            self._start_chunk(work, work.waiting.popleft())
        elif has_room and (path := next(self._paths, None)) is not None:
            self.active.append(work := _Work(path, self._source(path.absolute())))
            self._opened += 1
            self._submit(work.source.open, work, None)
        elif self._running:
            with suppress(Empty):
                self._collect(self._done.get(timeout=POLL_SECONDS))
        else:
            return False
        return True

    def abandon(self) -> None:
        for future, (work, _) in self._running.items():
            work.ended = True
            future.cancel()

    def _submit(self, task: Callable[[], object], work: _Work, number: int | None) -> None:
        future = self._pool.submit(task, partial(work.watch, number))
        self._running[future] = work, number
        future.add_done_callback(self._done.put)

    def _start_chunk(self, work: _Work, number: int) -> None:
        job = work.jobs[number]
        with self._on_its_own(work):
            if answer := job.cached_answer():
                return self._take(work, number, answer)
            # Decoding on several threads wastes a little, so only a batch's only chunk may.
            threads = 0 if self._opened == len(work.jobs) == 1 else 1
            self._submit(work.source.task(job, threads), work, number)

    def _collect(self, future: Future[Any]) -> None:
        work, number = self._running.pop(future)
        if work.ended:
            return
        with self._on_its_own(work):
            if number is None:
                return self._plan(work, future.result())
            if not self._pool.shares_cache:
                work.jobs[number].keep_answer(future.result())
            self._take(work, number, future.result())

    def _plan(self, work: _Work, video: Video) -> None:
        if not self._pool.shares_cache:
            keep_index(video, self._cache)
        project = self._project_of(video.path.parent)
        settings = self._settings_of(video) if self._settings_of else project.settings_of(video.path) or Settings()
        work.jobs = [ChunkJob(video, settings, chunk, self._cache) for chunk in plan_chunks(video)]
        work.assembly = Assembly(work.jobs, project.ignored_boxes(video))
        if analysis := work.assembly.recall():
            return self._end(work, Outcome(work.path, analysis))
        work.tally = Tally([job.chunk.length for job in work.jobs])
        work.waiting.extend(range(len(work.jobs)))

    def _take(self, work: _Work, number: int, answer: Answer) -> None:
        work.tally.set(number, 1)
        work.assembly.add(number, answer)
        if work.assembly.is_whole:
            self._end(work, Outcome(work.path, work.assembly.result()))

    def _end(self, work: _Work, outcome: Outcome) -> None:
        work.ended = True
        self.active.remove(work)
        self.finished.append(outcome)

    @contextmanager
    def _on_its_own(self, work: _Work) -> Iterator[None]:
        """Whatever goes wrong with one video ends that video alone."""
        try:
            yield
        except PoolFailed:
            raise
        except (BioviewerError, OSError) as error:
            self._end(work, Outcome(work.path, failure=str(error)))
        except Exception as error:
            logging.exception("Analysing %s failed", work.path)
            self._end(work, Outcome(work.path, failure=f"Something went wrong: {error!r}."))
