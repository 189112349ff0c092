"""Boxes for the frames between two drawn boxes, or onward from one."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from bioviewer.boxes import interpolate
from bioviewer.following import fusion
from bioviewer.following.cues import Clip
from bioviewer.following.onward import followed_until_lost
from bioviewer.following.silhouette import Key, sightings
from bioviewer.following.views import within
from bioviewer.video import Video


@dataclass(frozen=True)
class Followed:
    frames: np.ndarray
    """(N,), rising."""
    boxes: np.ndarray
    """(N, 4) x, y, width, height in the video's pixels."""
    doubt: np.ndarray
    """(N,) from 0, at a given box, to 1."""


class Follower:
    """Use each from one thread. `check` is called often, and may raise to cancel."""

    def __init__(self, video: Video) -> None:
        self._clip = Clip(video)

    def between(
        self,
        first: int,
        first_box: np.ndarray,
        last: int,
        last_box: np.ndarray,
        check: Callable[[], None] = lambda: None,
    ) -> Followed:
        """Every frame from `first` to `last`, whose boxes stay as given."""
        if last < first:
            raise ValueError(f"The last frame, {last}, comes before the first, {first}.")
        clip, steps = self._clip, self._begin(first, last, check)
        start, end = within(first_box, clip.whole), within(last_box, clip.whole)
        boxes, doubt = np.array([start, end][: len(steps)]), np.zeros(len(steps))
        if len(steps) > 2:
            start_key, end_key = Key.drawn(clip, first, start, steps[1]), Key.drawn(clip, last, end, steps[-2])
            ahead = list(sightings(clip, steps, start_key, end_key))
            back = list(sightings(clip, steps[::-1], end_key, start_key))
            boxes, doubt = fusion.between(ahead, back, start, end)
        return self._every_frame(steps, boxes, doubt, {last: last_box, first: first_box})

    def onward(self, frame: int, box: np.ndarray, until: int, check: Callable[[], None] = lambda: None) -> Followed:
        """From `frame` to `until`, which may be earlier, or to where the object is lost or the shot ends."""
        clip, steps = self._clip, self._begin(frame, until, check)
        start = within(box, clip.whole)
        boxes, doubt = followed_until_lost(clip, steps, start) if until != frame else (start[None], np.zeros(1))
        return self._every_frame(steps[: len(boxes)], boxes, doubt, {frame: box})

    def close(self) -> None:
        """Let go of the video's file; a later call opens it again."""
        self._clip.close()

    def _begin(self, start: int, stop: int, check: Callable[[], None]) -> list[int]:
        self._clip.video.check_frame(start)
        self._clip.video.check_frame(stop)
        self._clip.check = check
        return self._clip.steps(start, stop)

    def _every_frame(
        self, steps: list[int], boxes: np.ndarray, doubt: np.ndarray, given: dict[int, np.ndarray]
    ) -> Followed:
        frames, order = np.arange(min(steps), max(steps) + 1), np.argsort(steps)
        rows = np.column_stack([within(boxes, self._clip.whole), doubt])
        rows = interpolate(frames, np.array(steps)[order], rows[order])
        for frame, box in given.items():
            rows[frame - frames[0]] = [*box, 0]
        return Followed(frames, rows[:, :4], rows[:, 4])
