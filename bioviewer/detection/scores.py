"""From measures to S_B (the report's equations 25, 26 and 28): cheap enough to follow a slider."""

from dataclasses import dataclass

import numpy as np

from bioviewer.detection.candidates import Candidates
from bioviewer.settings import Measure, MethodSettings


@dataclass(frozen=True, eq=False)
class Scores:
    """One row for each row of the candidates."""

    confidences: np.ndarray
    """(N, 5): each measure's sigmoid."""
    counted: np.ndarray
    """(N, 5): whether the measure is a factor of the score."""
    score: np.ndarray
    """S_B."""
    detected: np.ndarray
    ignored: np.ndarray
    """Whether it lies in an ignored region, which makes its score 0."""


def confidence(
    value: np.ndarray, tau: float | np.ndarray, k: float | np.ndarray, out: np.ndarray | None = None
) -> np.ndarray:
    # The logistic function, in a form that cannot overflow, and with no copies if `out` is given.
    slope = np.multiply(np.subtract(value, tau, out=out, dtype=float), k / 2, out=out)
    return np.add(np.multiply(np.tanh(slope, out=out), 0.5, out=out), 0.5, out=out)


def score(candidates: Candidates, settings: MethodSettings) -> Scores:
    confidences = np.empty(candidates.measures.T.shape)
    counted = np.empty(confidences.shape, bool)
    product = np.ones(len(candidates))
    # In place, a row at a time: an hour has hundreds of thousands of candidates.
    for measure, values, counts in zip(Measure, confidences, counted, strict=True):
        tau, k, counts[:] = settings.sigmoid(measure)
        if measure is Measure.ASYMMETRY:
            counts &= candidates.horizontal >= getattr(settings, "horizontal_tau", 0)
        confidence(candidates.measures[:, measure.column], tau, k, out=values)
        np.multiply(product, values, out=product, where=bool(counts.all()) or counts)
    ignored = np.broadcast_to(candidates.ignored, len(candidates))
    product *= ~candidates.ignored * candidates.probability
    return Scores(confidences.T, counted.T, product, (product >= settings.detection_tau) & ~ignored, ignored)
