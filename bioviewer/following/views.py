"""Rectangles of a video at a working size, and a bounded cache of images that fill them."""

from collections import OrderedDict
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Generic, TypeVar

import cv2
import numpy as np

VIEW_SIDE = 112  # pixels, as the geometric mean of a view's sides
MARGIN = 0.4  # of the object's size on each side: as far as a limb or a wing swings out

Content = TypeVar("Content")


def within(boxes: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """(..., 4) boxes cut to a picture of size `whole`, each keeping at least a pixel of it."""
    boxes = np.asarray(boxes, float)
    if not np.isfinite(boxes).all():
        raise ValueError("A box must be four finite numbers.")
    low = np.clip(boxes[..., :2], 0, whole - 1)
    return np.concatenate([low, np.clip(boxes[..., :2] + boxes[..., 2:], low + 1, whole) - low], axis=-1)


@dataclass(frozen=True)
class View:
    """A rectangle of the video, seen at `zoom` view pixels to one of the video's."""

    corner: np.ndarray
    zoom: float
    size: tuple[int, int]

    @classmethod
    def around(cls, box: np.ndarray, side: int = VIEW_SIDE, margin: float = MARGIN) -> "View":
        """Of the same area whatever the box, so that constants in pixels mean the same for a fly and a bus."""
        extent = box[2:] + 2 * margin * max(np.sqrt(box[2] * box[3]), max(box[2:]) / 3)
        zoom = float(side / np.sqrt(extent[0] * extent[1]))
        size = 4 * np.rint(extent * zoom / 4)
        return cls(box[:2] + box[2:] / 2 - size / zoom / 2, zoom, (int(size[0]), int(size[1])))

    @property
    def extent(self) -> np.ndarray:
        return np.array(self.size) / self.zoom

    def surroundings(self, zoom: float, least: int, whole: np.ndarray) -> "View":
        """A wider view, of at least `least` pixels a side, on the pixel grid of a `whole` picture at `zoom`."""
        limit = np.maximum(np.rint(whole * zoom), 1)
        size = np.minimum(np.maximum(np.ceil(1.3 * self.extent * zoom), least), limit)
        corner = np.rint(np.clip((self.corner + self.extent / 2) * zoom - size / 2, 0, limit - size))
        return View(corner / zoom, zoom, (int(size[0]), int(size[1])))

    def holds(self, other: "View", whole: np.ndarray) -> bool:
        """Whether this shows all that `other` shows of a `whole` picture, give or take a pixel."""
        low, high = np.maximum(other.corner, 0), np.minimum(other.corner + other.extent, whole)
        return max(*(self.corner - low), *(high - self.corner - self.extent)) <= 1 / self.zoom

    def from_video(self, box: np.ndarray) -> np.ndarray:
        return np.concatenate([box[:2] - self.corner, box[2:]]) * self.zoom

    def to_video(self, box: np.ndarray) -> np.ndarray:
        return np.concatenate([box[:2] / self.zoom + self.corner, box[2:] / self.zoom])

    def cover(self, box: np.ndarray) -> np.ndarray:
        """The share of each pixel that lies in a box of the video."""
        x, y, width, height = self.from_video(box).tolist()
        across, down = (np.arange(count, dtype=np.float32) for count in self.size)
        across = np.maximum(np.minimum(across + 1, x + width) - np.maximum(across, x), 0)
        down = np.maximum(np.minimum(down + 1, y + height) - np.maximum(down, y), 0)
        return down[:, None] * across

    def of(self, image: np.ndarray, source: "View", border: int = cv2.BORDER_REPLICATE) -> np.ndarray:
        """What this view shows of an image that fills `source`."""
        step = source.zoom / self.zoom
        x, y = (self.corner - source.corner) * source.zoom + (step - 1) / 2
        matrix, flags = np.array([[step, 0, x], [0, step, y]]), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(image, matrix, self.size, flags=flags, borderMode=border)


class Shelf(Generic[Content]):
    """Keeps what was last used, up to a number of pixels."""

    def __init__(self, pixels: int, whole: np.ndarray) -> None:
        self._room, self._whole = pixels, whole
        self._kept: OrderedDict[Hashable, tuple[View, Content]] = OrderedDict()

    def find(self, key: Hashable, view: View) -> tuple[View, Content] | None:
        """What is kept under `key`, if it holds the view."""
        kept = self._kept.get(key)
        if kept is None or not kept[0].holds(view, self._whole):
            return None
        self._kept.move_to_end(key)
        return kept

    def keep(self, key: Hashable, view: View, content: Content) -> tuple[View, Content]:
        if key in self._kept:
            self._drop(key)
        self._room -= view.size[0] * view.size[1]
        while self._kept and self._room < 0:
            self._drop(next(iter(self._kept)))
        self._kept[key] = view, content
        return view, content

    def _drop(self, key: Hashable) -> None:
        width, height = self._kept.pop(key)[0].size
        self._room += width * height
