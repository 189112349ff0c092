"""The recent past of the trajectories at a frame, for drawing."""

from bisect import bisect_right
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from bioviewer.analysis.chunks import ChunkJob
from bioviewer.detection.tracking import Tracking
from bioviewer.motion.trajectories import BACKGROUND

TRAIL_SECONDS = 0.45


@dataclass(frozen=True, eq=False)
class Trails:
    """N trails of T points each, newest last, in the frame's pixels; a young one repeats its start."""

    own: np.ndarray
    """(N, T, 2) with the camera's motion removed: the paths that the measures were taken from."""
    seen: np.ndarray
    """(N, T, 2) as they crossed the picture."""
    track: np.ndarray
    """Each trail's track, or 0 for the background."""


class TrailSource:
    """Loads trajectories a chunk at a time, so that memory does not grow with the video."""

    def __init__(self, jobs: list[ChunkJob]) -> None:
        self._jobs = jobs
        self._starts = [job.chunk.start for job in jobs]
        self._loaded = lru_cache(maxsize=4)(self._load)

    def _load(self, number: int) -> tuple[Tracking, np.ndarray]:
        tracking = self._jobs[number].tracking()
        return tracking, tracking.trajectories.own_paths(tracking.cameras, tuple(tracking.shape))

    def at(self, frame: int, tracks_of_objects: list[dict[int, int]]) -> Trails:
        number = bisect_right(self._starts, frame) - 1
        video = self._jobs[number].video
        tracking, own_paths = self._loaded(number)
        trajectories, time = tracking.trajectories, video.times[frame]

        # The frame lies between two steps, so the trail's head stops part of the way to the later one.
        last = int(np.searchsorted(tracking.frames, frame))
        first = min(int(np.searchsorted(tracking.times, time - TRAIL_SECONDS)), max(last - 1, 0))
        slots = np.flatnonzero(trajectories.ages[last] > 1)
        overshoot = (tracking.times[last] - time) / max(tracking.times[last] - tracking.times[last - 1], 1e-9)
        born = last + 1 - trajectories.ages[last, slots].astype(int)
        steps = np.maximum(np.arange(first, last + 1), born[:, None])
        seen = trajectories.points_at((steps, slots[:, None])) + 0.5
        own = own_paths[steps, slots[:, None]]
        if last > first:
            for paths in (seen, own):
                paths[:, -1] += overshoot * (paths[:, -2] - paths[:, -1])
        own += seen[:, -1:] - own[:, -1:]

        tracks = tracks_of_objects[number] | {BACKGROUND: 0}
        track = np.array([tracks.get(owner, -1) for owner in trajectories.owners[last, slots].tolist()], int)
        scale = np.array([video.width, video.height]) / tracking.shape[::-1]
        return Trails(own[track >= 0] * scale, seen[track >= 0] * scale, track[track >= 0])
