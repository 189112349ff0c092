"""The columns of the survey's table: what each says of a video, and how each sorts."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from bioviewer.gui.survey.surveying import Surveying
from bioviewer.gui.wording import CAMERA_MOTIONS
from bioviewer.survey.ranking import Ranking, State


class Cell(NamedTuple):
    text: str = ""
    detail: str = ""
    """A second, quieter line."""
    tip: str = ""


class Column(NamedTuple):
    title: str
    width: int
    cell: Callable[[Surveying, Ranking, int], Cell]
    keys: Callable[[Surveying, Ranking], np.ndarray | Sequence[str]] | None = None
    """By default it sorts by its text."""
    descending: bool = False
    """On the first click."""


def duration(seconds: float) -> str:
    if seconds < 59.95:
        return f"{seconds:.1f} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"


def _video(survey: Surveying, ranking: Ranking, index: int) -> Cell:
    folder, _, name = ranking.listing.short_names[index].rpartition("/")
    reason = result.reason if (result := ranking.results[index]) else ""
    tip = f"{ranking.listing.short_names[index]}\n{reason}".strip()
    note = reason if ranking.states[index] == State.INCOMPLETE else ""  # a failure's fills its row
    return Cell(name, "  ·  ".join(filter(None, (folder, note))), tip)


def _captured(survey: Surveying, ranking: Ranking, index: int) -> Cell:
    if (result := ranking.results[index]) and result.captured:
        return Cell(result.captured[:10], result.captured[11:19], f"{result.captured}, from the {result.captured_from}")
    return Cell()


def _score(survey: Surveying, ranking: Ranking, index: int) -> Cell:
    best = ranking.best[index]
    return Cell() if np.isnan(best) else Cell(f"{best:.2f}", tip=f"The threshold is {ranking.tau[index]:g}")


def _detected(survey: Surveying, ranking: Ranking, index: int) -> Cell:
    if not (result := ranking.results[index]) or not result.seconds:
        return Cell()
    found = duration(max(ranking.seconds[index], 0.1)) if ranking.detected[index] else "–"
    return Cell("near miss" if ranking.near_miss[index] else found, f"of {duration(result.seconds)}")


def _motion(survey: Surveying, ranking: Ranking, index: int) -> Cell:
    if labelled := survey.motions.of.get(index):
        return Cell(CAMERA_MOTIONS[labelled].name, "labelled")
    if (result := ranking.results[index]) and result.camera_motion:
        return Cell(CAMERA_MOTIONS[result.camera_motion].name, tip="The engine's reading; it has no label yet")
    return Cell()


def _review(survey: Surveying, ranking: Ranking, index: int) -> Cell:
    return Cell(survey.decisions[index].title())


def _analysis(survey: Surveying, ranking: Ranking, index: int) -> Cell:
    state, result = ranking.states[index], ranking.results[index]
    if state == State.WAITING and index in survey.running.shares:
        return Cell("Analysing", f"{survey.running.shares[index]:.0%}")
    return Cell(state.title(), tip=result.reason if result else "")


def _split(survey: Surveying, ranking: Ranking, index: int) -> Cell:
    return Cell(survey.splits.get(ranking.listing.names[index], "").title())


def _times(survey: Surveying, ranking: Ranking) -> list[str]:
    return [result.captured if result else "" for result in ranking.results]


VIDEO = Column("Video", 230, _video, lambda _, ranking: np.arange(len(ranking.listing)))
SCORE = Column("Best score", 106, _score, lambda _, ranking: ranking.best, True)
REVIEW = Column("Review", 94, _review, lambda survey, _: survey.decisions)
ANALYSIS = Column("Analysis", 84, _analysis, lambda _, ranking: ranking.states)
SPLIT = Column("Split", 48, _split)
COLUMNS = (
    VIDEO,
    SCORE,
    Column("Detected", 82, _detected, lambda _, ranking: ranking.seconds, True),
    Column("Captured", 86, _captured, _times),
    Column("Camera motion", 114, _motion),
    REVIEW,
    ANALYSIS,
    SPLIT,
)
