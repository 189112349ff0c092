"""A pool of workers on a Dask cluster.

Each of Dask's threads hands its tasks to a worker process of its own, as a local run does. So a file that crashes
the decoder never takes down a Dask worker, nor the innocent tasks on it.
"""

import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, InvalidStateError
from contextlib import suppress
from typing import Any, Self

from bioviewer.analysis.parallel.processes import PATIENCE, PoolFailed, Result, Watch, Worker
from bioviewer.errors import BioviewerError, VideoError

CONNECTING_SECONDS = 15
COUNTING_SECONDS = 2

_of_thread = threading.local()


class ClusterPool:
    """A `Pool` on the scheduler at an address. Its workers must see each video at the path that this machine does."""

    shares_cache = False

    def __init__(self, address: str, patience: float = PATIENCE, on_waiting: Callable[[], None] = lambda: None) -> None:
        """`on_waiting` is called whenever the cluster turns out to have no workers."""
        try:
            from distributed import Client
        except ImportError as cause:
            raise BioviewerError("A cluster needs Dask: install bioviewer with its extra, `[cluster]`.") from cause
        self._address, self._patience, self._on_waiting = address, patience, on_waiting
        self._remote: set[Any] = set()
        self._threads, self._counted = -1, float("-inf")
        try:
            self._client = Client(address, timeout=CONNECTING_SECONDS, set_as_default=False)
        except (OSError, ValueError) as cause:
            raise BioviewerError(f"No Dask scheduler answers at {address}.") from cause
        self._lost = PoolFailed(f"The scheduler at {address} was lost; run the command again to resume.")

    @property
    def size(self) -> int:
        """Follows the cluster as workers come and go."""
        if self._client.status != "running":
            raise self._lost
        if time.monotonic() > self._counted + COUNTING_SECONDS:
            try:
                before, self._threads = self._threads, sum(self._client.nthreads().values())
            except Exception as cause:
                raise self._lost from cause
            self._counted = time.monotonic()
            if before and not self._threads:
                self._on_waiting()
        return max(self._threads, 1)

    def submit(self, task: Callable[[], Result], watch: Watch = lambda _: None) -> Future[Result]:
        local = Future[Result]()
        try:
            remote = self._client.submit(run_apart, task, self._patience, pure=False)
        except Exception as cause:
            raise self._lost from cause
        self._remote.add(remote)  # Dask forgets a task that nobody holds.
        remote.add_done_callback(lambda _: self._pass_on(remote, local))
        return local

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        # Without its scheduler, closing would only wait, and then complain.
        if self._client.status == "running":
            self._client.close()

    def _pass_on(self, remote: Any, local: Future[Any]) -> None:
        with suppress(InvalidStateError):  # The caller may have given up.
            try:
                local.set_result(remote.result())
            except BaseException as error:
                local.set_exception(self._explained(error))
        self._remote.discard(remote)

    def _explained(self, error: BaseException) -> BioviewerError:
        from distributed import KilledWorker

        if isinstance(error, BioviewerError):
            return error
        if isinstance(error, KilledWorker):
            return VideoError("Several of the cluster's workers died while reading it.")
        if self._client.status != "running":
            return self._lost
        if isinstance(error, CancelledError):
            return PoolFailed("The cluster was restarted, or dropped the work; run the command again to resume.")
        return PoolFailed(f"The cluster cannot run bioviewer: {error!r}.")


def run_apart(task: Callable[[], Result], patience: float) -> Result:
    if not hasattr(_of_thread, "worker"):
        _of_thread.worker = Worker()
    _of_thread.worker.patience = patience
    return _of_thread.worker.run(task)
