"""Labels that the engine proposes. None is ever stored until someone accepts it."""

import numpy as np

from bioviewer.detection.scores import Scores
from bioviewer.settings import Measure
from bioviewer.video import Video
from bioviewer.vocabulary import CameraMotion, Category

SPAN = 1.0  # seconds, over which a tremor cancels itself
LEAST_SPEED = 0.025  # of the frame's half-diagonal, a second: more than a hand that tries to hold still
LEAST_SHARE = 0.3  # of the strongest kind of motion


def suggest_category(scores: Scores, rows: slice) -> Category | None:
    """For one track. Still things are never found, so never suggested; nor is anything without measures."""
    if scores.detected[rows].any():
        return Category.BIO_LOCOMOTION
    if not scores.counted[rows].any():
        return None
    sure = np.median(scores.confidences[rows], axis=0)
    is_animal = sure[Measure.OSCILLATION.column] * sure[Measure.EXTRINSIC.column] >= 0.5
    if sure[Measure.LOCOMOTION.column] >= 0.5:
        return Category.BIO_LOCOMOTION if is_animal else Category.NONBIO_LOCOMOTION
    return Category.BIO_OSCILLATION if is_animal else Category.NONBIO_OSCILLATION


def suggest_camera_motion(camera_steps: np.ndarray, video: Video) -> CameraMotion:
    """By how far each kind of motion carries the picture in a second, in the video's livelier quarter."""
    centre = complex(video.width, video.height) / 2
    turns, shifts = camera_steps.T
    travelled = np.cumsum([(turns * centre + shifts) / abs(centre), turns.imag, turns.real], axis=1)
    span = min(max(round(SPAN * video.fps), 1), len(turns) - 1)
    if span < 1:
        return CameraMotion.NONE
    speeds = np.quantile(np.abs(travelled[:, span:] - travelled[:, :-span]), 0.75, axis=1) * video.fps / span
    kinds = CameraMotion.TRANSLATION, CameraMotion.ROTATION, CameraMotion.ZOOM
    present = [
        kind for kind, speed in zip(kinds, speeds, strict=True) if speed >= max(LEAST_SPEED, LEAST_SHARE * speeds.max())
    ]
    return CameraMotion.MIXED if present[1:] else present[0] if present else CameraMotion.NONE
