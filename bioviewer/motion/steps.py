"""Choose the frames between which motion is measured.

Motion is best measured when it spans a pixel or two. Taking a frame only once something has moved that
far makes slow animals, high frame rates and repeated frames all look alike, and still scenes cheap.
"""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from bioviewer.video.footage import Footage

MOST_ENLARGEMENT = 1.5
SIDES = (32, 1000)  # flow needs the first; trajectories' 16-bit positions allow the second
SHORTEST_STEP = 0.028  # seconds: every frame up to 35 fps
LONGEST_STEP = 0.13
ENOUGH_MOTION = 3.0  # pixels
LEAST_MOTION = 0.4
FLAT_GRADIENT = 4.0  # grey levels a pixel, so that noise on a flat wall is not taken for motion


class Step(NamedTuple):
    frame: int
    time: float
    picture: np.ndarray
    is_quiet: bool
    """Whether nothing at all has changed since the step before."""


def analysed_size(width: int, height: int, detail: int) -> tuple[int, int]:
    """The same area whatever the video's shape, so that constants in pixels mean the same in all."""
    scale = min(detail * np.sqrt(16 / 9 / (width * height)), MOST_ENLARGEMENT)
    across, down = (int(np.clip(2 * round(side * scale / 2), *SIDES)) for side in (width, height))
    return across, down


def choose_steps(footage: Footage, detail: int) -> Iterator[Step]:
    """The first and last frames are always steps."""
    video, first = footage.video, footage.frames[0]
    size = analysed_size(video.width, video.height, detail)
    yield (last := Step(first, float(video.times[first]), footage.grey(first, size), False))
    slopes = _slopes(last.picture)
    for frame in footage.frames[1:]:
        time = float(video.times[frame])
        is_due = time - last.time >= LONGEST_STEP or frame == footage.frames[-1]
        if is_due or (time - last.time >= SHORTEST_STEP and not last.is_quiet):
            picture = footage.grey(frame, size)
            # A patch's change in brightness over its slope is about how far it has moved.
            motion = (cv2.boxFilter(cv2.absdiff(last.picture, picture), cv2.CV_32F, (7, 7)) / slopes).max()
            if is_due or motion > ENOUGH_MOTION:
                yield (last := Step(frame, time, picture, bool(motion < LEAST_MOTION)))
                slopes = _slopes(picture)


def _slopes(picture: np.ndarray) -> np.ndarray:
    span = cv2.morphologyEx(picture, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    return cv2.boxFilter(span, cv2.CV_32F, (7, 7)) / 3 + FLAT_GRADIENT
