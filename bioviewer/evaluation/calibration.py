"""Fit the thresholds to labels (§4.4), and test the fit on videos that it has not seen."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bioviewer.detection.scores import confidence, score
from bioviewer.errors import SettingsError
from bioviewer.evaluation.comparison import Comparison
from bioviewer.evaluation.judging import USUAL_OVERLAP, Judgement
from bioviewer.evaluation.metrics import outcomes, rank
from bioviewer.settings import MethodSettings

FOLDS = 5
LEAST_VIDEOS = 3  # of each kind: with biolocomotion, and with something else that moves
MOST_ROWS_EACH = 500
WRONG_LABELS = 0.02  # the share expected, so that no one video can pull far
PULL = 0.1  # towards the starting values, in videos' worth of evidence
RESAMPLINGS = 200


class Figures(NamedTuple):
    """Of boxes at IoU 0.3."""

    average_precision: float
    precision: float
    recall: float


@dataclass(frozen=True)
class Calibration:
    settings: MethodSettings
    """Fitted on all the videos."""
    before: Figures
    after: Figures | None
    """Each video scored by a fit that left it out; None where the labels are too few for that."""
    verdict: str


def calibrate(judgement: Judgement) -> Calibration:
    """Fit to the judgement's videos, starting from its settings."""
    comparisons, start = judgement.comparisons, judgement.settings
    if not any(start.sigmoid(measure).on for measure in start.factors):
        raise SettingsError("There are no thresholds to fit: no measure counts in the score.")
    kinds = np.array([(hits.any(), not hits.all()) for hits in (_examples(c, start)[1] for c in comparisons)])
    with_animals, with_others = kinds.sum(axis=0)
    if not with_animals or not with_others:
        missing = "biolocomotion" if not with_animals else "other moving object"
        raise SettingsError(f"There are too few labels to fit: the checked frames hold no {missing} that was found.")
    settings, usual = fit(comparisons, start), [start] * len(comparisons)
    before = _figures(comparisons, usual)
    if min(with_animals, with_others) < LEAST_VIDEOS:
        verdict = (
            f"There are too few labels to tell whether the fit helps. That needs {LEAST_VIDEOS} checked videos with "
            f"biolocomotion and {LEAST_VIDEOS} with other moving objects; there are {with_animals} and {with_others}."
        )
        return Calibration(settings, before, None, verdict)
    held_out = cross_fit(comparisons, start)
    return Calibration(settings, before, _figures(comparisons, held_out), _verdict(comparisons, usual, held_out))


def folds_of(comparisons: Sequence[Comparison]) -> np.ndarray:
    """A fold for each video, with those that hold biolocomotion dealt out evenly."""
    return np.argsort(np.argsort([c.truth.is_target.any() for c in comparisons], kind="stable")) % FOLDS


def cross_fit(comparisons: Sequence[Comparison], start: MethodSettings) -> list[MethodSettings]:
    """For each video, settings fitted without it."""
    folds = folds_of(comparisons)
    fits = {fold: fit([c for c, f in zip(comparisons, folds, strict=True) if f != fold], start) for fold in set(folds)}
    return [fits[fold] for fold in folds]


def fit(comparisons: Sequence[Comparison], start: MethodSettings, *, fixed: Collection[str] = ()) -> MethodSettings:
    """The τ and k under which S_B best predicts which candidates are biolocomotion, then τ_B for the best F1."""
    from scipy.optimize import minimize

    measures = [measure for measure in start.factors if start.sigmoid(measure).on]
    columns = [measure.column for measure in measures]
    examples = [(c, *_examples(c, start)) for c in comparisons]
    values = np.concatenate([c.candidates.measures[rows][:, columns] for c, rows, _ in examples]).astype(float)
    counted = np.concatenate([score(c.candidates, start).counted[rows][:, columns] for c, rows, _ in examples])
    hits = np.concatenate([hits for *_, hits in examples])
    # Frames of one video are nearly the same evidence over again, so a long video weighs no more.
    weights = np.concatenate([np.full(len(rows), _weight(c) / max(len(rows), 1)) for c, rows, _ in examples])

    names = [f"{measure}_{part}" for part in ("tau", "k") for measure in measures]
    first = np.array([getattr(start, name) for name in names])
    units = np.concatenate([values.std(axis=0) + 1e-3, first[len(measures) :]])

    def loss(changes: np.ndarray) -> tuple[float, np.ndarray]:
        tau, k = np.split(first + changes * units, 2)
        sure = np.where(counted, confidence(values, tau, k), 1)
        product = (1 - 2 * WRONG_LABELS) * sure.prod(axis=1)
        chance = np.where(hits, WRONG_LABELS + product, 1 - WRONG_LABELS - product)
        slopes = (np.where(hits, -weights, weights) * product / chance)[:, None] * (1 - sure)
        gradient = np.concatenate([-k * slopes.sum(axis=0), (slopes * (values - tau)).sum(axis=0)]) * units
        return PULL * changes @ changes - weights @ np.log(chance), 2 * PULL * changes + gradient

    limits = np.array([(start.declaration(name).low, start.declaration(name).high) for name in names])
    limits = np.where(np.isin(names, list(fixed))[:, None], first[:, None], limits)
    changes = minimize(loss, 0 * first, jac=True, bounds=(limits - first[:, None]) / units[:, None]).x
    fitted = np.clip((first + changes * units).round(3), *limits.T)
    settings = start.changed(**dict(zip(names, fitted.tolist(), strict=True)))
    thresholds, precision, recall = Judgement(comparisons, settings).ranking.curve
    best = int(np.argmax(precision * recall / np.maximum(precision + recall, 1e-9)))
    # Halfway to the next score, so that the threshold does not sit on an example.
    return settings.changed(detection_tau=round(float(thresholds[best : best + 2].mean()), 4))


def _weight(comparison: Comparison) -> float:
    """A video's candidates for each box or frame that could be got right."""
    return comparison.counted.sum() / max(comparison.truth.is_target.sum(), comparison.truth.checked.sum(), 1)


def _examples(comparison: Comparison, settings: MethodSettings) -> tuple[np.ndarray, np.ndarray]:
    rows, hits = outcomes(comparison, score(comparison.candidates, settings).score, USUAL_OVERLAP)
    chosen = np.random.default_rng(0).permutation(len(rows))[:MOST_ROWS_EACH]
    return rows[chosen], hits[chosen]


def _detected_hits(judgement: Judgement) -> np.ndarray:
    """For each box that reaches τ_B, whether it is right."""
    return judgement.ranking.hits[judgement.ranking.scores >= judgement.settings.detection_tau]


def _figures(comparisons: Sequence[Comparison], settings: Sequence[MethodSettings]) -> Figures:
    judgements = [Judgement([comparison], each) for comparison, each in zip(comparisons, settings, strict=True)]
    whole = rank([judgement.scored[0] for judgement in judgements], USUAL_OVERLAP)
    detected = np.concatenate([_detected_hits(judgement) for judgement in judgements])
    return Figures(
        whole.average_precision,
        float(detected.mean()) if len(detected) else np.nan,
        int(detected.sum()) / whole.targets,
    )


def _verdict(comparisons: Sequence[Comparison], before: list[MethodSettings], after: list[MethodSettings]) -> str:
    """Draw the videos again and again with replacement, and see whether the fit keeps making fewer mistakes."""

    def mistakes(comparison: Comparison, settings: MethodSettings) -> float:
        judgement = Judgement([comparison], settings)
        detected = _detected_hits(judgement)
        return (judgement.ranking.targets - detected.sum() + (~detected).sum()) / comparison.truth.checked.sum()

    gains = np.array(
        [mistakes(c, old) - mistakes(c, new) for c, old, new in zip(comparisons, before, after, strict=True)]
    )
    low, high = np.quantile(
        np.random.default_rng(0).choice(gains, (RESAMPLINGS, len(gains))).mean(axis=1), (0.05, 0.95)
    )
    if low > 0 or high < 0:
        return f"On videos left out of the fit, the fitted thresholds make {'fewer' if low > 0 else 'more'} mistakes."
    return "On videos left out of the fit, the difference is within chance: there are too few labels to tell."
