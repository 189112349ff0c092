"""One run of `detect`: a line for each video, its result in its folder's project, and the exit code."""

from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from functools import cache, partial
from pathlib import Path

from bioviewer.analysis.many import Outcome, analyse_many
from bioviewer.analysis.parallel.processes import Pool
from bioviewer.analysis.result import Analysis
from bioviewer.baseline.model import Model
from bioviewer.cli.common import Exit, complain
from bioviewer.cli.console import plain, progress_bar
from bioviewer.errors import LabelError
from bioviewer.labels.project import load_project
from bioviewer.settings import LearnedSettings, MethodSettings, Settings
from bioviewer.survey.recording import Recorder
from bioviewer.video.finding import absolute, name_videos
from bioviewer.wording import counted


class Run:
    def __init__(
        self, paths: list[Path], chosen: MethodSettings | None, *, is_preset: bool, fps: float | None, keep: bool
    ) -> None:
        """`chosen` has the method that was asked for, if any; only a preset overrules a project's thresholds."""
        if isinstance(chosen, LearnedSettings):
            Model.load(Path(chosen.model))  # to refuse a bad file before the slow work
        self._chosen, self._is_preset, self._fps, self._keep = chosen, is_preset, fps, keep
        self._names = {path: name for name, path in name_videos(paths, image_folders=fps is not None).items()}
        folders = [folder for folder in map(absolute, paths) if folder.is_dir() and folder not in self._names]
        self._recorders = {folder: Recorder(folder) for folder in folders if keep}
        self._project_of = cache(load_project)
        self._ends = Counter[Exit]()
        self._unsaved = False

    @property
    def exit_code(self) -> Exit:
        return Exit.FAILED if self._unsaved or self._ends[Exit.FAILED] else max(self._ends, default=Exit.OK)

    def leave_out_finished(self) -> None:
        for path in list(self._names):
            if (recorder := self._recorder_of(path)) and recorder.finished(path, self._settings_of(path)):
                del self._names[path]

    def results(self, pool: Pool) -> Generator[tuple[str, Analysis], None, None]:
        """In order of name, however they finish."""
        with ExitStack() as stack:
            for recorder in self._recorders.values():
                stack.callback(self._saving, recorder.save)
            count = len(self._names)
            progress = _Progress(count, stack.enter_context(progress_bar(f"Analysing {counted(count, 'video')}")))
            outcomes = analyse_many(
                self._names,
                lambda video: self._settings_of(video.path),
                fps=self._fps,
                cache=self._keep,
                pool=pool,
                on_progress=progress.set,
            )
            stack.enter_context(closing(outcomes))
            for outcome in _in_order(self._recorded(outcomes, progress), self._names):
                self._announce(name := self._names[outcome.path], outcome)
                if outcome.analysis:
                    yield name, outcome.analysis
        if count != 1:
            failed, incomplete = self._ends[Exit.FAILED], self._ends[Exit.INCOMPLETE]
            ends = f"{self._ends[Exit.OK]:,} done, {incomplete:,} incomplete, {failed:,} failed"
            complain(f"{counted(count, 'video')}: {ends}.")

    def _settings_of(self, path: Path) -> MethodSettings:
        chosen = self._chosen
        own = None if self._is_preset else self._project_of(path.parent).settings_of(path)
        if own is None or (chosen and chosen.method != own.method):
            return chosen or Settings()
        return own.changed(model=chosen.model) if isinstance(chosen, LearnedSettings) else own

    def _recorder_of(self, path: Path) -> Recorder | None:
        return next((self._recorders[folder] for folder in path.parents if folder in self._recorders), None)

    def _recorded(self, outcomes: Iterable[Outcome], progress: "_Progress") -> Iterator[Outcome]:
        for outcome in outcomes:
            progress.finish(outcome.path)
            if recorder := self._recorder_of(outcome.path):
                self._saving(partial(recorder.record, outcome.path, outcome.analysis, outcome.failure))
            yield outcome

    def _saving(self, save: Callable[[], None]) -> None:
        """A project that cannot be saved must not end a night's work."""
        try:
            save()
        except LabelError as error:
            if not self._unsaved:
                complain(str(error))
            self._unsaved = True

    def _announce(self, name: str, outcome: Outcome) -> None:
        if analysis := outcome.analysis:
            self._ends[Exit.INCOMPLETE if analysis.incomplete else Exit.OK] += 1
            print(plain(f"{name}: {analysis.summary(analysis.scores())}"), flush=True)
        else:
            self._ends[Exit.FAILED] += 1
            complain(plain(outcome.failure if outcome.failure.startswith(name) else f"{name}: {outcome.failure}"))


class _Progress:
    """The share done of all the videos, from the shares of those at work."""

    def __init__(self, count: int, show: Callable[[float], None]) -> None:
        self._count, self._show = count, show
        self._shares: dict[Path, float] = {}
        self._total = 0.0

    def set(self, path: Path, share: float) -> None:
        if gain := share - self._shares.get(path, 0):
            self._shares[path] = share
            self._total += gain
            self._show(self._total / self._count)

    def finish(self, path: Path) -> None:
        self.set(path, 1)
        self._shares.pop(path, None)


def _in_order(outcomes: Iterator[Outcome], paths: Iterable[Path]) -> Iterator[Outcome]:
    early: dict[Path, Outcome] = {}
    for path in paths:
        while path not in early:
            outcome = next(outcomes)
            early[outcome.path] = outcome
        yield early.pop(path)
