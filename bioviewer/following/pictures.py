"""Small views of a video round an object, from a cache of bounded size."""

from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from bioviewer.video import Reader, Video

VIEW_SIDE = 112  # pixels, as the geometric mean of a view's sides
MARGIN = 0.4  # of the object's size, on each side
KEPT_SIZE = np.array([480, 360])  # at least this much of a frame is kept round a view
WHOLE_AREA = 640 * 400
CACHE_BYTES = 256 * 2**20
BLOCK = 48  # frames decoded at once when going backwards


@dataclass(frozen=True)
class View:
    """A rectangle of the video, seen at `zoom` view pixels to one of the video's."""

    corner: np.ndarray
    zoom: float
    size: tuple[int, int]

    @classmethod
    def around(cls, box: np.ndarray, side: int = VIEW_SIDE) -> "View":
        extent = box[2:] + 2 * MARGIN * max(np.sqrt(box[2:].prod()), box[2:].max() / 2)
        zoom = side / np.sqrt(extent.prod())
        width, height = (4 * np.rint(extent * zoom / 4)).astype(int).tolist()
        return cls(box[:2] + box[2:] / 2 - np.array([width, height]) / zoom / 2, zoom, (width, height))

    @property
    def extent(self) -> np.ndarray:
        return np.array(self.size) / self.zoom

    def moved(self, shift: np.ndarray) -> "View":
        return View(self.corner + shift, self.zoom, self.size)

    def from_video(self, box: np.ndarray) -> np.ndarray:
        return np.concatenate([box[:2] - self.corner, box[2:]]) * self.zoom

    def to_video(self, box: np.ndarray) -> np.ndarray:
        return np.concatenate([box[:2] / self.zoom + self.corner, box[2:] / self.zoom])

    def of(self, image: np.ndarray, source: "View", border: int = cv2.BORDER_CONSTANT) -> np.ndarray:
        """What this view shows of an image that fills `source`."""
        step = source.zoom / self.zoom
        x, y = (self.corner - source.corner) * source.zoom + (step - 1) / 2
        matrix = np.array([[step, 0, x], [0, step, y]])
        return cv2.warpAffine(
            image, matrix, self.size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, borderMode=border
        )


class Kept(NamedTuple):
    view: View
    pixels: np.ndarray


class Pictures:
    """Frames are kept at halvings of their size; for a small object in a large frame, only its surroundings are."""

    def __init__(self, video: Video) -> None:
        self.video = video
        self.size = np.array([video.width, video.height])
        self.check: Callable[[], None] = lambda: None
        self._whole_level = max(int(np.ceil(np.log2(self.size.prod() / WHOLE_AREA) / 2)), 0)
        self._kept: OrderedDict[tuple[int, int], Kept] = OrderedDict()
        self._bytes = 0
        self._reader: Reader | None = None
        self._last_read = -1

    def seen(self, frame: int, view: View) -> np.ndarray:
        """The view of a frame, as YCrCb bytes."""
        level = int(np.clip(-np.log2(view.zoom), 0, self._whole_level))
        source, pixels = self._cached(frame, view, level) or self._read(frame, view, level)
        if source.zoom < 1.5 * view.zoom:
            return view.of(pixels, source, cv2.BORDER_REPLICATE)
        double = View(view.corner, 2 * view.zoom, (2 * view.size[0], 2 * view.size[1]))
        return cv2.resize(double.of(pixels, source, cv2.BORDER_REPLICATE), view.size, interpolation=cv2.INTER_AREA)

    def close(self) -> None:
        if self._reader:
            self._reader.close()
        self._reader, self._last_read = None, -1

    def _cached(self, frame: int, view: View, level: int) -> Kept | None:
        low, high = np.clip([view.corner, view.corner + view.extent], 0, self.size - 2**level)
        for key in ((frame, level), (frame, level - 1)):
            kept = self._kept.get(key)
            if kept and (kept.view.corner <= low).all() and (high <= kept.view.corner + kept.view.extent).all():
                self._kept.move_to_end(key)
                return kept
        return None

    def _read(self, frame: int, view: View, level: int) -> Kept:
        self._reader = self._reader or self.video.reader()
        zoom = 0.5**level
        whole = np.maximum(np.rint(self.size * zoom), 1).astype(int)
        size = np.maximum(KEPT_SIZE, 2 * view.extent * zoom).astype(int)
        size = whole if level == self._whole_level else np.minimum(size, whole)
        x, y = np.clip((view.corner + view.extent / 2) * zoom - size / 2, 0, whole - size).astype(int)
        source = View(np.array([x, y]) / zoom, zoom, tuple(size))
        # A decoder only runs forwards, so going back one frame costs as much as going back many.
        first = max(frame - BLOCK, 0) if frame < self._last_read else frame
        for number in range(first, frame + 1):
            self.check()
            if number == frame or not self._cached(number, view, level):
                picture = self._reader.picture(number, tuple(whole.tolist()))[y : y + size[1], x : x + size[0]]
                self._keep((number, level), Kept(source, cv2.cvtColor(picture, cv2.COLOR_RGB2YCrCb)))
        self._last_read = frame
        return self._kept[frame, level]

    def _keep(self, key: tuple[int, int], kept: Kept) -> None:
        if old := self._kept.pop(key, None):
            self._bytes -= old.pixels.nbytes
        while self._kept and self._bytes + kept.pixels.nbytes > CACHE_BYTES:
            self._bytes -= self._kept.popitem(last=False)[1].pixels.nbytes
        self._kept[key] = kept
        self._bytes += kept.pixels.nbytes
