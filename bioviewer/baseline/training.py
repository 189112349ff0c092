"""Fit the encoders and the SVM to labelled chunks."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from bioviewer.baseline.features import COLUMNS, Features
from bioviewer.baseline.fisher import COMPONENTS, Encoder
from bioviewer.baseline.model import Model, encode
from bioviewer.boxes import iou
from bioviewer.errors import LabelError
from bioviewer.evaluation.truth import Truth

DESCRIPTORS_SAMPLED = 40_000
MOST_EXAMPLES = 3000  # 650 MB of Fisher vectors
MOST_EXAMPLES_EACH = 12  # of each class, from one chunk
POSITIVE_OVERLAP = 0.4
NEGATIVE_OVERLAP = 0.15
PLATT_FOLDS = 3


class LabelledChunk(NamedTuple):
    video: int
    truth: Truth
    load: Callable[[], Features]
    """Features are read when needed, so that only one chunk's are in memory."""


def fit_model(chunks: Sequence[LabelledChunk], kinds: Iterable[str]) -> Model:
    random = np.random.default_rng(0)
    chunks = [chunks[number] for number in sorted(random.permutation(len(chunks))[: MOST_EXAMPLES // 2])]
    each = 2 * DESCRIPTORS_SAMPLED // len(chunks)
    sampled = np.concatenate([random.permutation(chunk.load().dense.descriptors)[:each] for chunk in chunks])
    if len(sampled) < 4 * COMPONENTS:
        raise LabelError("Too little moves in the checked frames to train on.")
    sampled = random.permutation(sampled)[:DESCRIPTORS_SAMPLED]
    encoders = {kind: Encoder.fit(sampled[:, COLUMNS[kind]]) for kind in kinds}

    most = min(MOST_EXAMPLES_EACH, MOST_EXAMPLES // (2 * len(chunks)))
    vectors = np.empty((2 * most * len(chunks), sum(encoder.size for encoder in encoders.values())), np.float32)
    classes: list[bool] = []
    videos: list[int] = []
    for video, truth, load in chunks:
        overlaps = _overlaps(features := load(), truth)
        positives = np.flatnonzero(overlaps >= POSITIVE_OVERLAP)
        positives = positives[np.argsort(-overlaps[positives])][:most]
        chosen = np.append(positives, random.permutation(np.flatnonzero(overlaps < NEGATIVE_OVERLAP))[:most])
        for proposal, vector in zip(chosen, encode(encoders, features, features.members[chosen]), strict=True):
            vectors[len(classes)] = vector
            classes.append(proposal in positives)
            videos.append(video)
    if min(sum(classes), len(classes) - sum(classes)) < PLATT_FOLDS:
        raise LabelError("Training needs checked frames both with biolocomotion and with other moving things.")
    return Model(encoders, _fit_svm(vectors[: len(classes)], np.array(classes), np.array(videos)))


def _overlaps(features: Features, truth: Truth) -> np.ndarray:
    """Each proposal's mean IoU with biolocomotion over its checked frames; NaN if it has none."""
    frames = features.dense.frames
    rows = np.flatnonzero(truth.is_target & np.isin(truth.frame, frames))
    steps = np.searchsorted(frames, truth.frame[rows])
    boxes = truth.box[rows] * np.tile(features.dense.shape[::-1] / truth.size, 2)
    overlaps = np.full(len(features.members), np.nan)
    for proposal, members in enumerate(features.members):
        tube, best = features.tube(members), np.zeros(len(frames))
        np.fmax.at(best, steps, iou(tube[steps], boxes))
        if (known := truth.checked[frames] & np.isfinite(tube[:, 0])).any():
            overlaps[proposal] = best[known].mean()
    return overlaps


def _fit_svm(vectors: np.ndarray, classes: np.ndarray, videos: np.ndarray) -> np.ndarray:
    """Weights and bias of a linear SVM with C = 1, scaled so that their logistic function is Platt's."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold, cross_val_predict
    from sklearn.svm import SVC

    # With far more dimensions than examples, the products of examples are all that the SVM needs.
    svm, products = SVC(C=1, kernel="precomputed"), (vectors @ vectors.T).astype(float)
    by_video = min(len(set(videos[classes])), len(set(videos[~classes]))) >= PLATT_FOLDS
    folds = (
        StratifiedGroupKFold(PLATT_FOLDS).split(products, classes, videos) if by_video else StratifiedKFold(PLATT_FOLDS)
    )
    margins = cross_val_predict(svm, products, classes, cv=folds, method="decision_function")
    platt = LogisticRegression().fit(margins[:, None], classes)
    # Too few videos can give a slope of the wrong sign, which would turn the ranking over.
    slope = max(float(platt.coef_[0, 0]), 0.1)
    shares = np.zeros(len(classes), np.float32)
    svm.fit(products, classes)
    shares[svm.support_] = svm.dual_coef_[0]
    return np.append(slope * (shares @ vectors), slope * svm.intercept_ + platt.intercept_).astype(np.float32)
