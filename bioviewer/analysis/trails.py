"""Trajectories for people to look at: the recent past of all at a frame, or the whole life of one."""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from threading import Lock
from typing import Protocol

import numpy as np

from bioviewer.analysis.jobs import ChunkJob, Tracked
from bioviewer.detection.pieces import Steps
from bioviewer.motion.trajectories import BACKGROUND, Trajectories

TRAIL_SECONDS = 0.45
CHUNKS_KEPT = 4


class Followed(Steps, Protocol):
    trajectories: Trajectories

    def own_paths(self) -> np.ndarray:
        """(steps, slots, 2): differences within one trajectory's life are its motion less the camera's."""

    def centroid(self, owner: int) -> np.ndarray:
        """The object's complex centre at each step, less the camera's motion."""


@dataclass(frozen=True, eq=False)
class Trails:
    """N trails of T points each, newest last, in the frame's pixels; a young one repeats its start."""

    own: np.ndarray
    """(N, T, 2) with the camera's motion removed: the paths that the measures were taken from."""
    seen: np.ndarray
    """(N, T, 2) as they crossed the picture."""
    track: np.ndarray
    """Each trail's track; 0 for the background; or, negative, the report's rule that pruned it."""
    slot: np.ndarray
    """Tells the trails of one frame apart."""


@dataclass(frozen=True, eq=False)
class Trace:
    """One whole trajectory without the camera's motion, as complex x + iy in the analysed picture's pixels."""

    frames: np.ndarray
    path: np.ndarray
    centroid: np.ndarray
    """Its object's centre at the same frames."""


class TrailSource:
    """Loads trajectories a chunk at a time, so that memory does not grow with the video."""

    def __init__(self, jobs: list[ChunkJob]) -> None:
        self.jobs = jobs
        self._starts = [job.chunk.start for job in jobs]
        self._kept: dict[int, tuple[Followed, np.ndarray]] = {}
        self._lock = Lock()

    def is_at_hand(self, frame: int) -> bool:
        """False if the frame's chunk must be tracked again, because the cache has let it go or never had it."""
        number = bisect_right(self._starts, frame) - 1
        job = self.jobs[number]
        return not job.method.has_trails or bool(self._load(number, job.cached_tracked))

    def fetch(self, frame: int, reached: Callable[[int], None]) -> None:
        number = bisect_right(self._starts, frame) - 1
        self._load(number, lambda: self.jobs[number].tracked(reached))

    def _loaded(self, number: int) -> tuple[Followed, np.ndarray]:
        loaded = self._load(number, self.jobs[number].tracked)
        assert loaded
        return loaded

    def _load(self, number: int, get: Callable[[], Tracked | None]) -> tuple[Followed, np.ndarray] | None:
        if (loaded := self._kept.get(number)) is None:
            if (tracked := get()) is None:
                return None
            loaded = tracked.record, tracked.record.own_paths()
        with self._lock:
            others = [each for each in self._kept.items() if each[0] != number]
            self._kept = dict([*others, (number, loaded)][-CHUNKS_KEPT:])
        return loaded

    def at(self, frame: int, tracks_of_objects: list[dict[int, int]]) -> Trails:
        number = bisect_right(self._starts, frame) - 1
        video = self.jobs[number].video
        if not self.jobs[number].method.has_trails:
            return Trails(np.empty((0, 1, 2)), np.empty((0, 1, 2)), np.empty(0, int), np.empty(0, int))
        followed, own_paths = self._loaded(number)
        trajectories, times, time = followed.trajectories, followed.times, video.times[frame]

        # The frame lies between two steps, so the trail's head stops part of the way to the later one.
        last = int(np.searchsorted(followed.frames, frame))
        first = min(int(np.searchsorted(times, time - TRAIL_SECONDS)), max(last - 1, 0))
        tracks = tracks_of_objects[number] | {BACKGROUND: 0}
        owners = trajectories.owners[last]
        slots = np.flatnonzero((trajectories.ages[last] > 1) & ((owners < 0) | np.isin(owners, list(tracks))))
        born = last + 1 - trajectories.ages[last, slots].astype(int)
        where = np.maximum(np.arange(first, last + 1), born[:, None]), slots[:, None]
        seen, own = trajectories.points_at(where) + 0.5, own_paths[where]
        if last > first:
            for paths in (seen, own):
                paths[:, -1] += (times[last] - time) / (times[last] - times[last - 1]) * (paths[:, -2] - paths[:, -1])
        own += seen[:, -1:] - own[:, -1:]
        scale = np.array([video.width, video.height]) / followed.shape[::-1]
        track = np.array([tracks.get(owner, owner) for owner in owners[slots].tolist()], int)
        return Trails(own * scale, seen * scale, track, slots)

    def trace(self, frame: int, slot: int) -> Trace:
        followed, own_paths = self._loaded(bisect_right(self._starts, frame) - 1)
        step = int(np.searchsorted(followed.frames, frame))
        ages = followed.trajectories.ages[:, slot]
        life = slice(step + 1 - int(ages[step]), step + 1 + int(np.argmax(np.append(ages[step + 1 :], 0) <= 1)))
        centroid = followed.centroid(int(followed.trajectories.owners[step, slot]))
        return Trace(followed.frames[life], own_paths[life, slot] @ (1, 1j), centroid[life])
