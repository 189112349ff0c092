"""Precision, recall and average precision (§4.3). Each takes comparisons with a score for every candidate."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bioviewer.evaluation.comparison import Comparison, match

Scored = Sequence[tuple[Comparison, np.ndarray]]


class Curve(NamedTuple):
    """From the strictest threshold to the loosest."""

    thresholds: np.ndarray
    precision: np.ndarray
    recall: np.ndarray

    def at(self, threshold: float) -> tuple[float, float]:
        """Precision and recall; the precision of detecting nothing is NaN, as is the recall of nothing to find."""
        if not (passed := int((self.thresholds >= threshold).sum())):
            return np.nan, np.nan if np.isnan(self.recall).any() else 0.0
        return float(self.precision[passed - 1]), float(self.recall[passed - 1])

    def thinned(self, most: int) -> tuple[np.ndarray, np.ndarray]:
        """Recall and precision at no more than `most` thresholds, for plotting."""
        chosen = np.linspace(0, len(self.recall) - 1, min(most, len(self.recall))).astype(int)
        return self.recall[chosen], self.precision[chosen]

    @property
    def area(self) -> float:
        return float(np.diff(self.recall, prepend=0) @ self.precision)


class Ranking(NamedTuple):
    """The counted candidates, best first."""

    scores: np.ndarray
    hits: np.ndarray
    targets: int

    @property
    def curve(self) -> Curve:
        return _curve(self.scores, self.hits, ~self.hits, self.targets)

    @property
    def average_precision(self) -> float:
        """The usual kind, where a missed object counts, with COCO's 101-point interpolation."""
        if not self.targets:
            return np.nan
        best_from_here = np.append(np.maximum.accumulate(self._precisions[::-1])[::-1], 0)
        return float(
            best_from_here[np.searchsorted(np.cumsum(self.hits) / self.targets, np.linspace(0, 1, 101))].mean()
        )

    @property
    def report_average_precision(self) -> float:
        """Equation 33, which divides by the hits and so forgives misses."""
        return float(self._precisions[self.hits].mean()) if self.hits.any() else 0.0 if self.targets else np.nan

    @property
    def _precisions(self) -> np.ndarray:
        return np.cumsum(self.hits) / np.arange(1, len(self.hits) + 1)


def outcomes(comparison: Comparison, scores: np.ndarray, least_overlap: float) -> tuple[np.ndarray, np.ndarray]:
    """The rows of the candidates that count, in order of frame, and whether each is a hit."""
    taken = match(comparison, scores, least_overlap)
    counts = comparison.counted & ~np.append(comparison.truth.ignored, False)[taken]
    rows = comparison.candidates.in_frame_order[counts[comparison.candidates.in_frame_order]]
    return rows, taken[rows] >= 0


def rank(scored: Scored, least_overlap: float) -> Ranking:
    judged = [outcomes(comparison, scores, least_overlap) for comparison, scores in scored]
    scores = np.concatenate([scores[rows] for (_, scores), (rows, _) in zip(scored, judged, strict=True)])
    order = np.argsort(-scores, kind="stable")
    targets = sum(int(comparison.truth.is_target.sum()) for comparison, _ in scored)
    return Ranking(scores[order], np.concatenate([hits for _, hits in judged])[order], targets)


def pixel_curve(scored: Scored) -> Curve:
    """Equations 31 and 32 at every threshold."""
    patches = [comparison.patches for comparison, _ in scored]
    best = np.concatenate([np.maximum.reduceat(s[p.rows], p.starts) for p, (_, s) in zip(patches, scored, strict=True)])
    order = np.argsort(-best)
    inside, outside = np.concatenate([(p.inside, p.outside) for p in patches], axis=1)[:, order]
    return _curve(best[order], inside, outside, sum(p.target_pixels for p in patches))


def _curve(scores: np.ndarray, right: np.ndarray, wrong: np.ndarray, total: float) -> Curve:
    last_of_score = np.flatnonzero(np.diff(scores, append=-1))
    right, wrong = np.cumsum(right)[last_of_score], np.cumsum(wrong)[last_of_score]
    return Curve(scores[last_of_score], right / np.maximum(right + wrong, 1e-9), right / (total or np.nan))
