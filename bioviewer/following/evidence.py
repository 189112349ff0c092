"""How much each pixel speaks for the object and against its background, in log odds."""

import cv2
import numpy as np

from bioviewer.following.cues import Cues

LEVELS = 16  # of each colour channel
STRAY_SHARE = 0.03  # of either side's pixels that really are the other's
RARE = 2e-5  # a share of the pixels too small to say anything
DRIFT_WEIGHT = 0.4  # flow spills over an object's edge, so it counts for less than change
MOTION_BOUNDARY = 0.67  # of the way from the background's motion to the object's, for the same reason
LEAST_VARIANCE = 0.2
MOST_EVIDENCE = 3.0

_CHROMA = np.arange(256) - 127.5
# Natural colours crowd round grey, so the chroma levels are finest there.
_CHROMA_LEVELS = np.clip(LEVELS / 2 + np.sign(_CHROMA) * np.abs(_CHROMA) ** 0.7 / 2.2, 0, LEVELS - 1).astype(int)
_PLACES = np.dstack([np.arange(256) // LEVELS * LEVELS**2, _CHROMA_LEVELS * LEVELS, _CHROMA_LEVELS]).astype(np.uint16)


def colour_bins(picture: np.ndarray) -> np.ndarray:
    """Each YCrCb pixel's place in a palette."""
    return cv2.transform(cv2.LUT(picture, _PLACES), np.ones((1, 3))).astype(np.intp)


def palette(bins: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The share of the weight that each colour has."""
    counts = np.bincount(bins.ravel(), weights.ravel(), LEVELS**3).astype(np.float32)
    return counts / (counts.sum() + 1e-6)


def colour_evidence(bins: np.ndarray, own: np.ndarray, background: np.ndarray) -> np.ndarray:
    """From the palettes of the object and of its background."""
    unsure = STRAY_SHARE * (own + background) + RARE
    return np.log((own + unsure) / (background + unsure)).take(bins)


def motion_evidence(cues: Cues, own: np.ndarray, background: np.ndarray) -> np.ndarray:
    """From where the object and its background are thought to be. An object at rest gives none either way."""
    own, background = (weights.ravel() / (weights.sum() + 1e-6) for weights in (own, background))
    return DRIFT_WEIGHT * _discriminant(cues.drift, own, background) + _discriminant(cues.change, own, background)


def probability(evidence: np.ndarray, blur: float = 1.1) -> np.ndarray:
    """Neighbours share their evidence, which then counts double."""
    return 0.5 + 0.5 * np.tanh(cv2.GaussianBlur(evidence, (0, 0), blur))


def _discriminant(cue: np.ndarray, own: np.ndarray, background: np.ndarray) -> np.ndarray:
    """Fisher's, for a cue that can only be higher on the object."""
    values = cue.ravel()
    high, low = float(own @ values), float(background @ values)
    variance = (float((own + background) @ (values * values)) - high**2 - low**2) / 2 + LEAST_VARIANCE
    evidence = (cue - (low + MOTION_BOUNDARY * (high - low))) * (max(high - low, 0) / variance)
    return evidence.clip(-MOST_EVIDENCE, MOST_EVIDENCE)
