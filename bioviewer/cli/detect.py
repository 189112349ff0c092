import signal
from collections import deque
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bioviewer.analysis.parallel.processes import PATIENCE, ProcessPool
from bioviewer.cli.common import Fps, MethodName, ModelFile, PresetFile, check_output, choose_settings, complain

if TYPE_CHECKING:
    from bioviewer.analysis.parallel.cluster import ClusterPool


def detect(
    paths: Annotated[list[Path], typer.Argument(help="Videos, folders of videos, or folders of images.")],
    csv: Annotated[Path | None, typer.Option(help="Write a row for each object in each frame.")] = None,
    method: MethodName = None,
    model: ModelFile = None,
    preset: PresetFile = None,
    fps: Fps = None,
    cache: Annotated[bool, typer.Option(help="Reuse and keep results, so that a stopped run resumes.")] = True,
    only_new: Annotated[
        bool, typer.Option("--only-new", help="Leave out videos whose result the folder's project already holds.")
    ] = False,
    workers: Annotated[int | None, typer.Option(min=1, help="Processes to use; one a core unless given.")] = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
    timeout: Annotated[
        float, typer.Option(min=1, max=86400, help="Give a video up after this many seconds without any progress.")
    ] = PATIENCE,
) -> None:
    """Find animals and people locomoting, without the window."""
    check_output(csv, ".csv", ".txt")
    if workers and scheduler:
        raise typer.BadParameter("A cluster brings its own workers; leave out --workers.")
    with ExitStack() as stack:
        # A polite kill saves what Ctrl+C saves.
        stack.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, signal.default_int_handler))
        # Local workers start first, and load their libraries while this process loads its own.
        pool: ClusterPool | ProcessPool = _cluster(scheduler, timeout) if scheduler else ProcessPool(workers, timeout)
        stack.push(pool)

        from bioviewer.analysis.exports.detections import write_detections
        from bioviewer.cli.detecting import Run

        chosen = choose_settings(method, preset, model) if method or preset or model else None
        run = Run(paths, chosen, is_preset=bool(preset), fps=fps, keep=cache)
        if only_new:
            run.leave_out_finished()
        results = stack.enter_context(closing(run.results(pool)))
        write_detections(csv, results) if csv else deque(results, maxlen=0)
    raise typer.Exit(run.exit_code)


def _cluster(address: str, patience: float) -> "ClusterPool":
    from bioviewer.analysis.parallel.cluster import ClusterPool

    return ClusterPool(address, patience, lambda: complain(f"Waiting for a worker to join {address}."))
