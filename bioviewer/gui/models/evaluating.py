"""Methods judged against checked labels, kept up to date as the sliders move."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from PySide6.QtCore import QObject, Signal

from bioviewer.analysis.labelled import Labelled, compare_all, count_checked, find_labelled, of_split
from bioviewer.errors import LabelError
from bioviewer.evaluation.comparison import Comparison
from bioviewer.evaluation.judging import Judgement
from bioviewer.evaluation.tables import Table, at_threshold, average_precision
from bioviewer.gui.background import Background, Post
from bioviewer.gui.models.detections import Detections
from bioviewer.labels.project import Split
from bioviewer.settings import MethodSettings
from bioviewer.video import Video


@dataclass(frozen=True)
class Figures:
    judgements: dict[str, Judgement]
    summary: Table
    table: Table


class Evaluating(QObject):
    changed = Signal()

    def __init__(self, detections: Detections, parent: QObject) -> None:
        super().__init__(parent)
        self.videos: dict[str, Labelled] = {}
        self.figures: Figures | None = None
        self.message = ""
        self.split: Split | None = None
        self.progress: float | None = None
        self._detections = detections
        self._path: Path | None = None
        self._table: Callable[[dict[str, Judgement]], Table] = average_precision
        self._comparisons: dict[str, list[Comparison]] = {}
        self._comparing, self._judging = Background(self), Background(self)
        self._is_judging = self._is_behind = False
        detections.scores_changed.connect(self._judge)

    def run(
        self,
        path: Path,
        methods: list[MethodSettings],
        masks: Path | None,
        fps: float | None,
        split: Split | None = None,
    ) -> None:
        def work(post: Post, cancel: Event) -> tuple[list[Labelled], dict[str, list[Comparison]]]:
            videos, comparisons = find_labelled([path], masks=masks, fps=fps), {}
            if split and not any(each.split for each in videos):
                raise LabelError("These videos have no training and test sets; make them in the Survey menu.")
            videos = of_split(videos, split) if split else videos
            for number, settings in enumerate(methods):

                def advance(share: float, number: int = number) -> None:
                    post(self._advance, (number + share) / len(methods))

                comparisons[settings.method] = compare_all(videos, settings, on_progress=advance, cancel=cancel)
            return videos, comparisons

        self._path, self.split = path, split
        self._advance(0)
        self._comparing.start(work, self._compared, self._failed)

    def set_video(self, video: Video | None) -> None:
        """Drop figures that do not cover the video, or they would pass for its own."""
        judged = [self._path, *(each.video.path for each in self.videos.values())]
        if not video or not any(path and video.path.is_relative_to(path) for path in judged):
            self._comparing.cancel()
            self._clear("")

    def show_table(self, table: Callable[[dict[str, Judgement]], Table]) -> None:
        self._table = table
        self._judge()

    def close(self) -> None:
        for background in (self._comparing, self._judging):
            background.cancel()
            background.wait()

    def _advance(self, share: float) -> None:
        self.progress = share
        self.changed.emit()

    def _compared(self, result: tuple[list[Labelled], dict[str, list[Comparison]]]) -> None:
        self.videos, self._comparisons = {each.name: each for each in result[0]}, result[1]
        self.progress, self.message = None, f"{count_checked(result[0])}."
        self._judge()

    def _failed(self, error: Exception) -> None:
        self._clear(str(error))

    def _clear(self, message: str) -> None:
        self._judging.cancel()
        self.figures, self.progress, self.message = None, None, message
        self.videos, self._comparisons = {}, {}
        self._is_judging = False
        self.changed.emit()

    def _judge(self) -> None:
        """One at a time: a slider sends values faster than a folder can be judged, and only the last matters."""
        self._is_behind = self._is_judging
        if self._is_judging or not self._comparisons:
            return
        judgements = {m: Judgement(c, self._detections.settings_of[m]) for m, c in self._comparisons.items()}
        table, self._is_judging = self._table, True
        self._judging.start(
            lambda *_: Figures(judgements, at_threshold(judgements), table(judgements)),
            self._judged,
            self._failed,
        )

    def _judged(self, figures: Figures) -> None:
        self.figures, self._is_judging = figures, False
        self.changed.emit()
        if self._is_behind:
            self._judge()
