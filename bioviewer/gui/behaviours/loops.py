"""Short looping close-ups of intervals, decoded on a thread as they come into view."""

import time
from functools import partial

import cv2
import numpy as np
from PySide6.QtCore import QObject
from PySide6.QtGui import QImage

from bioviewer.behaviour.discovery import Interval
from bioviewer.gui.background import Background

RATE = 12.5  # pictures a second
SECONDS = 2.4
ROOM_AROUND = 1.35
ROOM_ON_THE_SPOT = 2.2  # there the box holds only the limbs that move
LEAST_TRAVEL = 0.2  # body lengths a second
LEAST_VIEW = 72  # pixels
IN_VIEW_SECONDS = 0.5
MOST_BYTES = 160 * 2**20


def close_up(interval: Interval, side: int) -> list[QImage]:
    """Square pictures from the middle of the interval, following the animal."""
    video, start = interval.video, max(interval.start, (interval.start + interval.stop - SECONDS) / 2)
    frames = np.array([video.frame_at(t) for t in np.arange(start, min(interval.stop, start + SECONDS), 1 / RATE)])
    frames = frames.clip(interval.first_frame, interval.last_frame)
    shape = np.array([video.width * video.pixel_aspect, video.height])
    boxes = interval.boxes[frames - interval.first_frame] * np.tile((video.pixel_aspect, 1), 2)
    room = ROOM_AROUND if interval.speed > LEAST_TRAVEL else ROOM_ON_THE_SPOT
    view = min(max(room * np.percentile(boxes[:, 2:], 90, axis=0).max(), LEAST_VIEW), shape.min())
    # A straight line through the centres keeps the picture from shaking with the limbs.
    steps, centres = np.arange(len(frames)), boxes[:, :2] + boxes[:, 2:] / 2
    if len(frames) > 1:
        slope, first = np.polyfit(steps, centres, 1)
        centres = first + slope * steps[:, None]
    scale = min(side / view, 1)
    size, crop = np.maximum(np.rint(shape * scale), 1).astype(int), max(int(view * scale), 1)
    corners = np.clip(np.rint(centres * scale - crop / 2), 0, size - crop).astype(int)
    images = []
    with video.reader(threads=1) as reader:
        for frame, (x, y) in zip(frames.tolist(), corners.tolist(), strict=True):
            picture = reader.picture(frame, tuple(size.tolist()))[y : y + crop, x : x + crop]
            picture = cv2.resize(picture, (side, side), interpolation=cv2.INTER_CUBIC)
            image = QImage(picture.data, side, side, 3 * side, QImage.Format.Format_RGB888)
            images.append(image.copy())
    return images


class Loops(QObject):
    def __init__(self, parent: QObject, side: int) -> None:
        super().__init__(parent)
        self._side = side
        self._ready: dict[Interval, list[QImage]] = {}
        self._asked: dict[Interval, float] = {}
        self._is_loading = False
        self._work = Background(self)

    def picture(self, interval: Interval) -> QImage | None:
        """What to show now. Views ask at every repaint, so what has not been asked for lately is out of view."""
        self._asked[interval] = time.monotonic()
        if interval not in self._ready:
            self._load_next()
        images = self._ready.get(interval)
        return images[int(time.monotonic() * RATE) % len(images)] if images else None

    def clear(self) -> None:
        self._work.cancel()
        self._ready, self._asked, self._is_loading = {}, {}, False

    def close(self) -> None:
        self.clear()
        self._work.wait()

    def _load_next(self) -> None:
        if self._is_loading:
            return
        self._asked = {each: when for each, when in self._asked.items() if when > time.monotonic() - IN_VIEW_SECONDS}
        if interval := next((each for each in self._asked if each not in self._ready), None):
            self._is_loading, keep = True, partial(self._keep, interval)
            self._work.start(lambda *_: close_up(interval, self._side), keep, lambda _: keep([]))

    def _keep(self, interval: Interval, images: list[QImage]) -> None:
        self._ready[interval], self._is_loading = images, False
        too_many = len(self._ready) - int(MOST_BYTES / (3 * self._side**2 * RATE * SECONDS))
        for old in [each for each in self._ready if each not in self._asked][: max(too_many, 0)]:
            del self._ready[old]
        self._load_next()
