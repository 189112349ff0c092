"""Worker processes, so that a file that hangs or crashes the decoder costs nothing but itself.

They are plain subprocesses. multiprocessing would run the caller's script again, and its pools, like loky's,
can neither stop one task nor outlive one crash.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from enum import Enum, auto
from queue import Empty, LifoQueue, SimpleQueue
from threading import Thread
from typing import Any, Protocol, Self, TypeVar

from bioviewer.errors import BioviewerError, Cancelled, VideoError

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
PATIENCE = 60.0  # seconds without a sign of life, after which a task has hung
POLL_SECONDS = 0.05
NICENESS = 10  # Any nicer, and a busy machine starves a worker until it seems to hang.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1")

Result = TypeVar("Result")
Watch = Callable[[int], None]


class Message(Enum):
    REACHED = auto()
    RETURNED = auto()
    RAISED = auto()
    ENDED = auto()


class PoolFailed(BioviewerError):
    """No task can run, through no fault of any video."""


class Pool(Protocol):
    """Somewhere to run tasks: functions of no arguments that can be pickled."""

    shares_cache: bool
    """Whether what a task stores is found in this process's cache."""

    @property
    def size(self) -> int:
        """How many tasks run at once."""

    def submit(self, task: Callable[[], Result], watch: Watch = ...) -> Future[Result]:
        """`watch(frame reached)` may be called on any thread, and stops the task if it raises."""


class Worker:
    """One process, started when it is needed and again after it dies. Use it from one thread at a time."""

    def __init__(self, patience: float = PATIENCE, *, nice: bool = False) -> None:
        self.patience, self._nice = patience, nice
        self._process: subprocess.Popen[bytes] | None = None

    def start(self) -> subprocess.Popen[bytes]:
        if self._process is None:
            # Ctrl+C must reach only the parent: hence a process group, or on Windows a console, of its own.
            flags = getattr(subprocess, "CREATE_NO_WINDOW", 0)
            flags |= getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0) * self._nice
            environment = os.environ | ONE_THREAD | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
            # Dask's nanny sets this, and every picture's memory would then be fetched from the system afresh.
            environment.pop("MALLOC_TRIM_THRESHOLD_", None)
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "bioviewer.analysis.parallel.serving"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=environment,
                process_group=0,
                creationflags=flags,
            )
            if self._nice and sys.platform != "win32":
                with suppress(OSError):
                    os.setpriority(os.PRIO_PROCESS, self._process.pid, NICENESS)
            self._messages: SimpleQueue[tuple[Message, Any]] = SimpleQueue()
            Thread(target=_listen, args=(self._process, self._messages), daemon=True).start()
        return self._process

    def stop(self) -> None:
        if process := self._process:
            self._process = None
            process.kill()
            with suppress(OSError):
                assert process.stdin
                process.stdin.close()
            with suppress(subprocess.TimeoutExpired):  # A read from a dead card can outlast even a kill.
                process.wait(1)

    def run(self, task: Callable[[], Result], watch: Watch = lambda _: None) -> Result:
        # A death may not be the task's fault, as when memory ran short, so it gets a second try.
        for _ in range(2):
            watch(0)
            try:
                kind, value = self._attempt(task, watch)
            except BaseException:
                self.stop()
                raise
            if kind is Message.RETURNED:
                return value
            if kind is Message.RAISED:
                raise value
            self.stop()
        raise VideoError(f"The decoder crashed (exit code {value}).")

    def _attempt(self, task: Callable[[], object], watch: Watch) -> tuple[Message, Any]:
        pipe = self.start().stdin
        assert pipe
        with suppress(OSError):  # If it has died, a message says so.
            pickle.dump((pickle.dumps(task), self.patience), pipe)
            pipe.flush()
        # Silence is counted in polls, so that a laptop's sleep is not taken for a hang.
        # However short the patience, a process has the usual time to start.
        silence, frame = min(self.patience - PATIENCE, 0), 0
        while silence < self.patience:
            try:
                kind, value = self._messages.get(timeout=POLL_SECONDS)
            except Empty:
                silence += POLL_SECONDS
            else:
                if kind is not Message.REACHED:
                    return kind, value
                silence, frame = 0, value
            watch(frame)
        raise VideoError(f"The decoder hung for {self.patience:g} s.")


def _listen(process: subprocess.Popen[bytes], messages: SimpleQueue[tuple[Message, Any]]) -> None:
    assert process.stdout
    try:
        with process.stdout, suppress(EOFError, pickle.UnpicklingError):
            while True:
                messages.put(pickle.load(process.stdout))
    finally:
        messages.put((Message.ENDED, process.wait()))


class ProcessPool:
    """A `Pool` of workers on this machine. With `nice`, they give way to everything else."""

    shares_cache = True

    def __init__(self, size: int | None = None, patience: float = PATIENCE, *, nice: bool = False) -> None:
        self.size = size or CORES
        self._closed = False
        self._threads = ThreadPoolExecutor(self.size, "worker")
        self._workers = [Worker(patience, nice=nice) for _ in range(self.size)]
        # The one used last is used next, so that a small job starts few processes.
        self._idle: LifoQueue[Worker] = LifoQueue()
        for worker in self._workers:
            self._idle.put(worker)
        for worker in self._workers[-2:]:
            worker.start()

    def submit(self, task: Callable[[], Result], watch: Watch = lambda _: None) -> Future[Result]:
        def watch_and_check(frame: int) -> None:
            if self._closed:
                raise Cancelled("The work was cancelled.")
            watch(frame)

        def run() -> Result:
            worker = self._idle.get()
            try:
                return worker.run(task, watch_and_check)
            finally:
                self._idle.put(worker)

        return self._threads.submit(run)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closed = True
        self._threads.shutdown(cancel_futures=True)
        for worker in self._workers:
            worker.stop()
