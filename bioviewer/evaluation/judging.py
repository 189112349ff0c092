"""One method's figures on some labelled videos."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from bioviewer.detection.scores import score
from bioviewer.evaluation.comparison import Comparison, match
from bioviewer.evaluation.metrics import Curve, Ranking, Scored, outcomes, pixel_curve, rank
from bioviewer.runs import split_at_gaps
from bioviewer.settings import FOUR_MEASURES, Measure, MethodSettings
from bioviewer.vocabulary import CameraMotion, Category

OVERLAPS = (0.1, 0.2, 0.3, 0.4, 0.5)
USUAL_OVERLAP = 0.3


class Mistake(NamedTuple):
    """A run of frames with a missed object, or with one track's false alarm."""

    video: str
    first_frame: int
    last_frame: int
    track: int | None
    """The track of a false alarm; None for a miss."""


@dataclass(frozen=True, eq=False)
class Judgement:
    """Each figure is worked out when it is first asked for."""

    comparisons: Sequence[Comparison]
    settings: MethodSettings

    @cached_property
    def scored(self) -> Scored:
        return [(comparison, score(comparison.candidates, self.settings).score) for comparison in self.comparisons]

    @cached_property
    def ranking(self) -> Ranking:
        return rank(self.scored, USUAL_OVERLAP)

    @cached_property
    def rankings(self) -> dict[float, Ranking]:
        return {each: self.ranking if each == USUAL_OVERLAP else rank(self.scored, each) for each in OVERLAPS}

    @cached_property
    def pixels(self) -> Curve:
        return pixel_curve(self.scored)

    @cached_property
    def ablation(self) -> dict[tuple[Measure, ...], "Judgement"]:
        """With each of the 15 combinations of measures alone; empty for a method without measures."""
        chosen = [kept for count in range(1, 5) for kept in combinations(FOUR_MEASURES, count) if self.settings.factors]
        return {
            kept: Judgement(self.comparisons, self.settings.changed(**{f"{m}_on": m in kept for m in FOUR_MEASURES}))
            for kept in chosen
        }

    @cached_property
    def by_camera_motion(self) -> dict[CameraMotion | None, "Judgement"]:
        groups = {m: [c for c in self.comparisons if c.truth.camera_motion == m] for m in (*CameraMotion, None)}
        return {motion: Judgement(group, self.settings) for motion, group in groups.items() if group}

    @cached_property
    def by_category(self) -> dict[Category, tuple[int, float]]:
        """Each category's labelled boxes, and the share that a detection lies on: high is good only for the first."""
        totals, detected = np.zeros((2, len(Category) + 1))
        for comparison, scores in self.scored:
            truth, (found, known) = comparison.truth, comparison.pairs.T
            covered = known[(comparison.overlaps >= USUAL_OVERLAP) & (scores[found] >= self.settings.detection_tau)]
            totals += np.bincount(truth.category, ~truth.ignored, len(totals))
            detected += np.bincount(truth.category[rows := np.unique(covered)], ~truth.ignored[rows], len(totals))
        return {c: (int(totals[c.number]), detected[c.number] / totals[c.number]) for c in Category if totals[c.number]}

    @cached_property
    def mistakes(self) -> list[Mistake]:
        """Longest first."""
        found: list[Mistake] = []
        for comparison, scores in self.scored:
            truth, candidates = comparison.truth, comparison.candidates
            detected = scores >= self.settings.detection_tau
            missed = truth.is_target & ~np.isin(
                np.arange(len(truth.frame)), match(comparison, scores, USUAL_OVERLAP)[detected]
            )
            found += _runs(comparison, np.unique(truth.frame[missed]), None)
            rows, hits = outcomes(comparison, scores, USUAL_OVERLAP)
            alarms = rows[~hits & detected[rows]]
            for track in np.unique(candidates.track[alarms]).tolist():
                found += _runs(comparison, candidates.frame[alarms[candidates.track[alarms] == track]], track)
        return sorted(found, key=lambda mistake: mistake.first_frame - mistake.last_frame)


def _runs(comparison: Comparison, frames: np.ndarray, track: int | None) -> list[Mistake]:
    """Unchecked frames do not break a run."""
    places = np.cumsum(comparison.truth.checked)[frames]
    return [Mistake(comparison.name, int(run[0]), int(run[-1]), track) for run in split_at_gaps(frames, places)]
