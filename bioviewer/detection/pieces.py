"""One chunk's objects in every frame: what is kept of the tracking stage, besides its trajectories."""

from dataclasses import dataclass

import numpy as np

from bioviewer.boxes import interpolate
from bioviewer.detection.cues import Cue, observe
from bioviewer.detection.tracking import Tracking
from bioviewer.motion.camera import similarity

ROW = np.dtype(
    [("frame", "i4"), ("track", "i4"), ("box", "f4", 4), ("ellipse", "f4", 5), ("cues", "f4", len(Cue))]
)
LEAST_SIGHTINGS = 3
STEADYING = 0.1  # seconds
HALO = np.array([0.5, 0.5, -1, -1])  # by which comparing 3×3 patches widens a region


@dataclass
class Pieces:
    """In the video's own pixels."""

    rows: np.ndarray
    """One `ROW` for each object in each frame, by object and then frame."""
    first_frame: int
    camera_steps: np.ndarray
    """(frames, 2) complex a, b: from each frame to the next, the background at z moves by a·z + b."""
    cuts: np.ndarray
    """Frames that start a new shot."""
    damaged: bool


def make_pieces(tracking: Tracking, times: np.ndarray, size: tuple[int, int], damaged: bool) -> Pieces:
    """Spread what was seen at the steps over all frames, given the video's `times` and (width, height)."""
    scale = np.array(size) / tracking.shape[::-1]
    cues = observe(tracking)
    objects = tracking.sightings["object"]
    parts = [
        _object_rows(
            tracking, tracking.sightings[objects == identity], cues[objects == identity], times, scale
        )
        for identity in np.flatnonzero(np.bincount(objects) >= LEAST_SIGHTINGS)
    ]
    gaps = np.diff(tracking.frames, append=tracking.frames[-1] + 1)
    steps = similarity(tracking.cameras, tuple(tracking.shape)) * (1, scale.mean()) / gaps[:, None]
    return Pieces(
        np.concatenate([np.empty(0, ROW), *parts]),
        int(tracking.frames[0]),
        np.repeat(steps, gaps, axis=0),
        tracking.frames[tracking.starts_shot][1:],
        damaged,
    )


def _object_rows(
    tracking: Tracking, sightings: np.ndarray, cues: np.ndarray, times: np.ndarray, scale: np.ndarray
) -> np.ndarray:
    steps = sightings["step"]
    seen_at = tracking.times[steps]
    frames = np.arange(tracking.frames[steps[0]], tracking.frames[steps[-1]] + 1)
    shapes = np.hstack([(sightings["box"] + HALO) * np.tile(scale, 2), _spreads(tracking, sightings, scale)])
    shapes = interpolate(times[frames], seen_at, _steadied(shapes, seen_at))

    rows = np.zeros(len(frames), ROW)
    rows["frame"], rows["track"] = frames, sightings["object"][0]
    low = np.clip(shapes[:, :2], 0, scale * tracking.shape[::-1] - 1)
    high = np.clip(shapes[:, :2] + shapes[:, 2:4], low + 1, scale * tracking.shape[::-1])
    rows["box"] = np.hstack([low, high - low])
    rows["ellipse"] = _ellipses(shapes[:, 4:])
    step_of_frame = np.searchsorted(tracking.frames, frames, side="right") - 1
    latest = np.searchsorted(steps, step_of_frame, side="right") - 1
    seen = steps[latest] == step_of_frame
    rows["cues"] = np.where(seen[:, None], cues[latest], np.nan)
    rows["cues"][:, Cue.SEEN] = seen
    return rows


def _spreads(tracking: Tracking, sightings: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """The mean x, y and the covariance xx, xy, yy of the object's points at each sighting."""
    steps, trajectories = sightings["step"], tracking.trajectories
    weights = (trajectories.owners[steps] == sightings["object"][0]).astype(np.float32)
    counts = weights.sum(axis=1, keepdims=True)
    weights /= np.maximum(counts, 1)
    points = (trajectories.points_at(steps) + 0.5) * scale.astype(np.float32)
    centres = (sightings["box"][:, :2] + sightings["box"][:, 2:] / 2) * scale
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


def _ellipses(spreads: np.ndarray) -> np.ndarray:
    """Centre x, y, both radii at 2σ, and the long axis's angle in degrees, clockwise on screen."""
    x, y, xx, xy, yy = spreads.T
    middle, half_gap = (xx + yy) / 2, np.hypot((xx - yy) / 2, xy)
    long, short = (2 * np.sqrt(np.maximum(middle + sign * half_gap, 0.25)) for sign in (1, -1))
    return np.stack([x, y, long, short, np.degrees(np.arctan2(2 * xy, xx - yy) / 2)], axis=1)
