"""One animal's trajectories on an even clock, so that nothing later depends on the frame rate."""

from dataclasses import dataclass

import numpy as np

from bioviewer.detection.default.tracking import Tracking
from bioviewer.motion.camera import basis

RATE = 30  # ticks a second; tick n is n / RATE seconds into the video
LONGEST_STEP = 0.5  # seconds: across a longer one, motion is unknown


@dataclass(frozen=True, eq=False)
class Swarm:
    """Arrays of (ticks, slots). Points are complex x + iy in the analysed picture's pixels."""

    ticks: np.ndarray
    """Rising, one by one."""
    places: np.ndarray
    velocities: np.ndarray
    """Pixels a second, less the camera's; 0 where there is no point."""
    lives: np.ndarray
    """The same number for as long as a slot holds the same trajectory; negative where it holds none."""
    areas: np.ndarray
    """The pixels that each point stands for: small objects are covered more densely than large ones."""

    @property
    def present(self) -> np.ndarray:
        return self.lives >= 0


def tick_at(seconds: np.ndarray | float) -> np.ndarray:
    """The first tick at or after each time."""
    return np.ceil(np.asarray(seconds) * RATE - 1e-4).astype(int)


def gather_swarm(tracking: Tracking, objects: list[int]) -> Swarm | None:
    """The points that lie on any of the objects, or None if none of them can be followed."""
    trajectories, times = tracking.trajectories, tracking.times
    gaps = np.diff(times)
    is_on = np.isin(trajectories.owners[:-1], objects) & (trajectories.ages[1:] > 1) & (gaps < LONGEST_STEP)[:, None]
    seen, slots = np.flatnonzero(is_on.any(axis=1)), np.flatnonzero(is_on.any(axis=0))
    if not len(seen) or not len(ticks := np.arange(*tick_at(times[[seen[0], seen[-1] + 1]]))):
        return None
    steps = np.clip(np.searchsorted(times, ticks / RATE + 1e-5, side="right") - 1, seen[0], seen[-1])
    where = np.ix_(steps, slots)
    before, after = trajectories.points_at(where), trajectories.points_at(np.ix_(steps + 1, slots))
    moves = _complex(after - before)
    own = moves - _complex(basis(before, tuple(tracking.shape)) @ tracking.cameras[steps])
    seconds = np.maximum(gaps[steps, None], 1e-3).astype(np.float32)
    places = _complex(before) + moves * (ticks / RATE - times[steps]).astype(np.float32)[:, None] / seconds
    born = steps[:, None] + 1 - trajectories.ages[where]
    lives, areas = np.where(is_on[where], born, -1), _areas(tracking, objects, is_on)[where]
    return Swarm(ticks, places, own * is_on[where] / seconds, lives, areas)


def _areas(tracking: Tracking, objects: list[int], is_on: np.ndarray) -> np.ndarray:
    areas = np.zeros(is_on.shape, np.float32)
    for identity in objects:
        seen = tracking.sightings[
            (tracking.sightings["object"] == identity) & (tracking.sightings["step"] < len(is_on))
        ]
        own = is_on[seen["step"]] & (tracking.trajectories.owners[seen["step"]] == identity)
        areas[seen["step"]] += own * (seen["area"] / np.maximum(own.sum(axis=1), 1))[:, None]
    return areas


def _complex(points: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(points, np.float32).view(np.complex64)[..., 0]
