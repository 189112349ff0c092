"""Boxes for the frames between two drawn boxes, or onward from one."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from bioviewer.boxes import iou
from bioviewer.following.pictures import Pictures, View
from bioviewer.motion.flow import dense_flow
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
        self._pictures = Pictures(video)

    def between(
        self,
        first: int,
        first_box: np.ndarray,
        last: int,
        last_box: np.ndarray,
        check: Callable[[], None] = lambda: None,
    ) -> Followed:
        ahead, back = self.onward(first, first_box, last, check), self.onward(last, last_box, first, check)
        share = np.linspace(0, 1, len(ahead.frames))[:, None]
        doubt = (1 - iou(ahead.boxes, back.boxes)) * 4 * (share * (1 - share))[:, 0]
        return Followed(ahead.frames, (1 - share) * ahead.boxes + share * back.boxes, doubt)

    def onward(self, frame: int, box: np.ndarray, until: int, check: Callable[[], None] = lambda: None) -> Followed:
        self._pictures.check = check
        step = 1 if until >= frame else -1
        frames, boxes = np.arange(frame, until + step, step), [np.array(box, float)]
        for number in frames[1:].tolist():
            check()
            view = View.around(boxes[-1])
            flow = dense_flow(*(self._pictures.seen(n, view)[..., 0].copy() for n in (number - step, number)))
            x, y, width, height = view.from_video(boxes[-1]).astype(int)
            shift = np.median(flow[y : y + height + 1, x : x + width + 1], axis=(0, 1)) / view.zoom
            boxes.append(boxes[-1] + np.append(shift, [0, 0]))
        return Followed(frames[::step], np.array(boxes)[::step], 1 - 0.99 ** np.abs(frames - frame)[::step])

    def close(self) -> None:
        """Let go of the video's file; a later call opens it again."""
        self._pictures.close()
