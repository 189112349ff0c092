"""A small picture of a video. These decode, so they belong in a worker process."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from bioviewer.analysis.cache.records import Cache
from bioviewer.analysis.opening import open_video
from bioviewer.survey.briefs import file_facts
from bioviewer.video.file import first_picture

WIDTH, HEIGHT = 176, 100
VERSION = 1
MARGIN = 1.5
MOST_ZOOM = 3

Moment = tuple[int, tuple[float, ...]]
"""A frame, and a box in shares of the picture."""


@dataclass(frozen=True)
class Thumbnail:
    jpeg: np.ndarray


def thumbnail(path: Path, moment: Moment | None) -> bytes:
    """A JPEG that closes in on the moment's box, or else shows the first frame."""
    cache, key = Cache(), [str(path), file_facts(path), moment, VERSION]
    if (found := cache.load(Thumbnail, key)) is None:
        if moment:
            with open_video(path).reader(threads=1) as reader:
                picture = _framed(reader.picture(moment[0]), moment[1])
        else:
            picture = _framed(first_picture(path), (0, 0, 1, 1))
        found = Thumbnail(cv2.imencode(".jpg", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))[1])
        cache.store(found, key)
    return found.jpeg.tobytes()


def _framed(picture: np.ndarray, box: tuple[float, ...]) -> np.ndarray:
    whole, shape = np.array(picture.shape[1::-1]), np.array([WIDTH, HEIGHT])
    corner, size = np.reshape(box, (2, 2)) * whole
    widest = (whole / shape).min()
    window = np.maximum(shape * np.clip((MARGIN * size / shape).max(), widest / MOST_ZOOM, widest), 1).astype(int)
    x, y = np.clip(corner + (size - window) / 2, 0, whole - window).astype(int)
    part = np.ascontiguousarray(picture[y : y + window[1], x : x + window[0]])
    return cv2.resize(part, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA)
