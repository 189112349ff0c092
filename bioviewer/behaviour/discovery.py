"""The behaviours found in a set of videos."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from bioviewer.behaviour.activity import Activity
from bioviewer.behaviour.animals import Animal
from bioviewer.behaviour.choices import Descriptor
from bioviewer.behaviour.codebook import Bag
from bioviewer.behaviour.gait import speed, stride_frequency
from bioviewer.behaviour.intervals import cut_intervals
from bioviewer.behaviour.space import TOLERANCES, Described, Space
from bioviewer.behaviour.swarm import RATE, tick_at
from bioviewer.behaviour.tree import grow_tree
from bioviewer.video import Video

SURE_TICKS = 25
SURE_AREA = 150  # pixels

Indices = Sequence[int] | np.ndarray


@dataclass(frozen=True, eq=False)
class Subject:
    """One animal in one video, with all that was measured of it."""

    video: Video
    animal: Animal
    activity: Activity
    bags: dict[str, Bag]
    cuts: np.ndarray
    """Frames that start a new shot."""


@dataclass(frozen=True, eq=False)
class Interval:
    """One animal from `first_frame` to `last_frame`, both included."""

    video: Video = field(repr=False)
    track: int
    """The detector's track; the largest, if it saw the animal as several parts."""
    first_frame: int
    last_frame: int
    boxes: np.ndarray = field(repr=False)
    """(frames, 4): x, y, width and height of the moving parts, in the video's pixels."""
    speed: float
    """Body lengths a second."""
    stride_frequency: float | None
    """Strides, or other cycles, a second; None unless the motion is periodic."""
    _described: Described = field(repr=False)

    @property
    def start(self) -> float:
        return float(self.video.times[self.first_frame])

    @property
    def stop(self) -> float:
        is_last = self.last_frame + 1 == self.video.frame_count
        return self.video.duration if is_last else float(self.video.times[self.last_frame + 1])

    @property
    def seconds(self) -> float:
        return self.stop - self.start


class Behaviours:
    """Intervals, and a tree of them that can be cut into any number of clusters at once."""

    def __init__(self, subjects: list[Subject], descriptor: Descriptor, check: Callable[[], None] = lambda: None):
        self.descriptor = descriptor
        self.intervals: list[Interval] = []
        """By video, track and time."""
        self._subjects: list[Subject] = []
        for subject in subjects:
            check()
            if parts := cut_intervals(subject.activity, tick_at(subject.video.times[subject.cuts])):
                self.intervals += [_interval(subject, part) for part in parts]
                self._subjects.append(subject)
        described = [interval._described for interval in self.intervals]
        self._space = Space(descriptor, described) if described else None
        self._points = np.array([self._space.place(each) for each in described] if self._space else np.empty((0, 1)))
        self._weights = np.array([_sureness(activity) for activity, _ in described])
        self._seconds = np.array([interval.seconds for interval in self.intervals])
        check()
        self._tree = grow_tree(self._points, self._weights)

    @cached_property
    def tracks(self) -> list[Interval]:
        """Each animal's whole time in view, as one interval."""
        return [_interval(subject, subject.activity) for subject in self._subjects]

    @property
    def suggested_clusters(self) -> int:
        return self._tree.clusters_within(TOLERANCES[self.descriptor])

    def cut(self, clusters: int | None = None, *, among: Indices | None = None) -> np.ndarray:
        """Each interval's cluster, from 1 for the one with most time. With `among`, only those are clustered."""
        rows = np.arange(len(self.intervals)) if among is None else np.asarray(among, int)
        tree = self._tree if among is None else grow_tree(self._points[rows], self._weights[rows])
        groups = tree.cut(tree.clusters_within(TOLERANCES[self.descriptor]) if clusters is None else clusters)
        order = np.argsort(-np.bincount(groups, self._seconds[rows]), kind="stable")
        return 1 + np.argsort(order)[groups]

    def typical(self, members: Indices) -> np.ndarray:
        """The same intervals, nearest to their mean first."""
        rows = np.asarray(members, int)
        if not len(rows):
            return rows
        return rows[_nearest_first(self._points[rows], np.average(self._points[rows], 0, self._weights[rows]))]

    def similar(self, interval: Interval) -> np.ndarray:
        """All the intervals, most like this one first."""
        return _nearest_first(self._points, self._space.place(interval._described)) if self._space else np.empty(0, int)

    def span(self, video: Video, first_frame: int, last_frame: int, track: int | None = None) -> Interval | None:
        """Any frames of a video as an interval, of `track` or else of the animal that moves most; None if none does."""
        first, last = tick_at(video.times[np.clip([first_frame, last_frame], 0, video.frame_count - 1)]).tolist()
        parts = [
            (subject, subject.activity.between(first, last + 1))
            for subject in self._subjects
            if subject.video.fingerprint == video.fingerprint and track in (None, *subject.animal.tracks)
        ]
        seen = [part.signals["area"].sum() for _, part in parts]
        return replace(_interval(*parts[int(np.argmax(seen))]), video=video) if any(seen) else None


def _interval(subject: Subject, activity: Activity) -> Interval:
    video, animal = subject.video, subject.animal
    first, stop = np.searchsorted(video.times, (np.array([activity.first_tick, activity.stop_tick]) - 0.5) / RATE)
    first = int(min(first, animal.frames[-1]))
    stop = animal.frames[-1] + 1 if activity.stop_tick == subject.activity.stop_tick else max(stop, first + 1)
    boxes = animal.boxes_at(np.arange(first, stop))
    figures = speed(activity), stride_frequency(activity)
    return Interval(video, animal.tracks[0], first, first + len(boxes) - 1, boxes, *figures, (activity, subject.bags))


def _sureness(activity: Activity) -> float:
    """1 for a good look at a clear animal; far less for a glimpse or a speck."""
    return float(min(len(activity) / SURE_TICKS, 1) ** 4 * min(activity.signals["area"].mean() / SURE_AREA, 1) + 1e-6)


def _nearest_first(points: np.ndarray, target: np.ndarray) -> np.ndarray:
    return np.argsort(np.linalg.norm(points - target, axis=1), kind="stable")
