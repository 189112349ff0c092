"""Views of a video's frames, read forwards or backwards."""

from collections.abc import Callable

import cv2
import numpy as np

from bioviewer.following.views import Shelf, View
from bioviewer.video import Reader, Video

KEPT_SIDE = 576  # pixels of a large frame kept round a small object
KEPT_PIXELS = 30_000_000  # 90 MB
BLOCK = 60  # pictures decoded at once when going backwards


class Pictures:
    def __init__(self, video: Video, stride: int) -> None:
        self._video, self._stride = video, stride
        self._whole = np.array([video.width, video.height])
        self._shelf: Shelf[np.ndarray] = Shelf(KEPT_PIXELS, self._whole)
        self._reader: Reader | None = None

    def seen(self, frame: int, view: View, backwards: bool, check: Callable[[], None]) -> np.ndarray:
        """The view of a frame, as YCrCb bytes."""
        zoom = min(view.zoom, 1)
        if not (kept := self._shelf.find((frame, zoom), view)):
            source = view.surroundings(zoom, KEPT_SIDE, self._whole)
            # A decoder only runs forwards, so going back one frame costs as much as going back many.
            start = max(frame // self._stride - BLOCK, 0) * self._stride if backwards else frame
            for earlier in range(start, frame, self._stride):
                check()
                if not self._shelf.find((earlier, zoom), view):
                    self._read(earlier, source)
            kept = self._read(frame, source)
        return view.of(kept[1], kept[0])

    def close(self) -> None:
        if self._reader:
            self._reader.close()
        self._reader = None

    def _read(self, frame: int, source: View) -> tuple[View, np.ndarray]:
        self._reader = self._reader or self._video.reader()
        width, height = np.maximum(np.rint(self._whole * source.zoom), 1).astype(int).tolist()
        x, y = np.rint(source.corner * source.zoom).astype(int)
        picture = self._reader.picture(frame, (width, height))[y : y + source.size[1], x : x + source.size[0]]
        return self._shelf.keep((frame, source.zoom), source, cv2.cvtColor(picture, cv2.COLOR_RGB2YCrCb))
