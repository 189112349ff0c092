"""Follows a track's object from its anchors, in the background."""

from collections.abc import Callable, Iterator
from functools import partial
from threading import Event, Lock
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QObject, QSettings, Signal

from bioviewer.errors import Cancelled
from bioviewer.following.follower import Follower
from bioviewer.gui.background import Background, Post
from bioviewer.gui.models.labelling import Labelling
from bioviewer.labels.model import Labels
from bioviewer.labels.stretches import Stretch, followed_keyframes
from bioviewer.labels.track import Keyframe, Track
from bioviewer.video import Video

REACH_SECONDS = 10
FIRST_FRAMES = 8  # shown ahead of the rest, so that a correction's effect is seen at once
LONGEST_WAIT = 20  # frames; a longer stretch between two anchors gets such a preview too


class Job(NamedTuple):
    stretch: Stretch
    amend: Callable[..., None]

    def remains(self, labels: Labels) -> list["Job"]:
        """What is left to follow if a mask, an occlusion or an absence has put an anchor in the way."""
        stretch, track = self.stretch, labels.track(self.stretch.track)
        if not track or stretch.is_in(labels):
            return []
        beyond = stretch.end.frame if stretch.end else labels.video.frames if stretch.direction > 0 else -1
        frames = range(stretch.start.frame, beyond, stretch.direction)
        marked = {key.frame for key in track.keyframes if key.frame in frames and key.is_anchor and _is_marked(key)}
        parts = (Stretch.beside(track, frame, stretch.direction) for frame in marked and marked | {frames.start})
        return [Job(part, self.amend) for part in parts if part]


class Following(QObject):
    changed = Signal()
    finished = Signal()
    failed = Signal(str)

    def __init__(self, labelling: Labelling, preferences: QSettings, parent: QObject) -> None:
        super().__init__(parent)
        self._labelling, self._preferences = labelling, preferences
        self._background = Background(self)
        self._video: Video | None = None
        self._follower: Follower | None = None
        self._lock = Lock()
        self._jobs: list[Job] = []

    @property
    def is_on(self) -> bool:
        return bool(self._preferences.value("follow", True, bool))

    @property
    def is_busy(self) -> bool:
        return bool(self._jobs)

    def turn(self, on: bool) -> None:
        self._preferences.setValue("follow", on)
        self.stop()

    def set_video(self, video: Video | None) -> None:
        self.stop()
        self._background.wait()
        if self._follower:
            self._follower.close()
        self._video, self._follower = video, None

    def stop(self) -> None:
        self._background.cancel()
        self._jobs = []
        self.changed.emit()

    def corrected(self, frame: int) -> None:
        """Call after an edit of the selected track's box at the frame."""
        if self.is_on and (track := self._labelling.selected):
            # A track that came whole, from the detector or a file, keeps its ends.
            is_open_ended = len(track.keyframes) == 1 or not all(key.is_anchor for key in track.keyframes)
            is_open_ended |= any(job.stretch.track == track.id and not job.stretch.end for job in self._jobs)
            self.follow(track, frame, beyond_ends=is_open_ended)

    def follow(self, track: Track, frame: int, *, beyond_ends: bool) -> None:
        """From the track's anchor at the frame, both ways."""
        labels, amend = self._labelling.labels, self._labelling.amender()
        assert labels
        beside = filter(None, (Stretch.beside(track, frame, direction) for direction in (1, -1)))
        new = [Job(stretch, amend) for stretch in beside if stretch.end or beyond_ends]
        self._start(new + [job for job in self._jobs if job.stretch.is_in(labels)])

    def _start(self, jobs: list[Job]) -> None:
        assert self._video
        self._jobs = jobs
        self._follower = self._follower or Follower(self._video)
        work = partial(self._work, self._video, self._follower, list(self._jobs))
        self._background.start(work, self._finish, self._fail)
        self.changed.emit()

    def _work(self, video: Video, follower: Follower, jobs: list[Job], post: Post, cancel: Event) -> None:
        def check() -> None:
            if cancel.is_set():
                raise Cancelled("Following was cancelled.")

        with self._lock:  # a cancelled thread may still be using the follower
            passes = [_passes(job.stretch, video, follower, check) for job in jobs]
            for _ in ("preview", "whole"):
                for job, each in zip(jobs, passes, strict=True):
                    if result := next(each, None):
                        post(self._take, (job, *result))

    def _take(self, result: tuple[Job, list[Keyframe], bool]) -> None:
        job, keyframes, whole = result
        if whole:
            labels = self._labelling.labels
            self._jobs = [other for other in self._jobs if other is not job] + (job.remains(labels) if labels else [])
        job.amend(partial(job.stretch.filled, followed=keyframes, whole=whole))

    def _finish(self, _: Any) -> None:
        if self._jobs:
            return self._start(self._jobs)
        self.stop()
        self.finished.emit()

    def _fail(self, error: Exception) -> None:
        self.stop()
        self.failed.emit(str(error))


def _is_marked(key: Keyframe) -> bool:
    return bool(key.mask or key.occluded or key.outside)


def _passes(
    stretch: Stretch, video: Video, follower: Follower, check: Callable[[], None]
) -> Iterator[tuple[list[Keyframe], bool]]:
    """The stretch's boxes, perhaps after a quick pass over the nearest; each with whether it is the whole."""
    start, end, direction = stretch.start, stretch.end, stretch.direction
    far = end.frame - direction if end else video.frame_at(video.times[start.frame] + direction * REACH_SECONDS)
    is_bounded = end and not end.outside
    if abs(far - start.frame) > (LONGEST_WAIT if is_bounded else 2 * FIRST_FRAMES):
        found = follower.onward(start.frame, np.array(start.box), start.frame + direction * FIRST_FRAMES, check)
        yield followed_keyframes(found.frames, found.boxes, found.doubt), False
    if end and is_bounded:
        first, last = (start, end)[::direction]
        found = follower.between(first.frame, np.array(first.box), last.frame, np.array(last.box), check)
    else:
        found = follower.onward(start.frame, np.array(start.box), far, check)
    yield followed_keyframes(found.frames, found.boxes, found.doubt), True
