"""Spread what was seen at the steps over every frame."""

import numpy as np

from bioviewer.detection.default.cues import Cue, observe
from bioviewer.detection.default.tracking import LEAST_SIGHTINGS, Tracking
from bioviewer.detection.pieces import Pieces, gather, row_type, shaped_rows
from bioviewer.motion.camera import similarity
from bioviewer.settings import Settings
from bioviewer.video import Video

ROW = row_type(len(Cue))
STEADYING = 0.1  # seconds
HALO = np.array([0.25, 0.25, -0.5, -0.5])  # by which half-size evidence widens a region


def make_pieces(tracking: Tracking, video: Video, settings: Settings) -> Pieces:
    cues, objects = observe(tracking), tracking.sightings["object"]
    parts = [
        _object_rows(tracking, tracking.sightings[objects == identity], cues[objects == identity], video)
        for identity in np.flatnonzero(np.bincount(objects) >= LEAST_SIGHTINGS)
    ]
    return gather(parts, ROW, tracking, similarity(tracking.cameras, tuple(tracking.shape)), video)


def _object_rows(tracking: Tracking, sightings: np.ndarray, cues: np.ndarray, video: Video) -> np.ndarray:
    steps = sightings["step"]
    extents = _steadied(np.hstack([sightings["box"] + HALO, _spreads(tracking, sightings)]), tracking.times[steps])
    rows = shaped_rows(ROW, sightings["object"][0], tracking.frames[steps], extents, tracking.shape, video)
    step_of_frame = np.searchsorted(tracking.frames, rows["frame"], side="right") - 1
    latest = np.searchsorted(steps, step_of_frame, side="right") - 1
    seen = steps[latest] == step_of_frame
    rows["cues"] = np.where(seen[:, None], cues[latest], np.nan)
    rows["cues"][:, Cue.SEEN] = seen
    return rows


def _spreads(tracking: Tracking, sightings: np.ndarray) -> np.ndarray:
    """The mean x, y and the covariance xx, xy, yy of the object's points at each sighting."""
    steps, trajectories = sightings["step"], tracking.trajectories
    weights = (trajectories.owners[steps] == sightings["object"][0]).astype(np.float32)
    counts = weights.sum(axis=1, keepdims=True)
    weights /= np.maximum(counts, 1)
    points = trajectories.points_at(steps) + 0.5
    centres = sightings["box"][:, :2] + sightings["box"][:, 2:] / 2
    means = np.where(counts > 0, (weights[:, None] @ points)[:, 0], centres)
    offsets = points - means[:, None]
    covariances = (offsets.mT * weights[:, None]) @ offsets
    return np.hstack([means, covariances.reshape(-1, 4)[:, (0, 1, 3)]])


def _steadied(values: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Smooth by fitting a line around each time, which unlike a mean does not lag at a track's ends."""
    offsets = times - times[:, None]
    weights = np.exp(-0.5 * (offsets / STEADYING) ** 2)
    first, second = ((weights * offsets**power).sum(axis=1, keepdims=True) for power in (1, 2))
    weights *= second + 1e-6 - first * offsets
    return weights @ values / weights.sum(axis=1, keepdims=True)
