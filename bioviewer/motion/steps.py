"""Choose the frames between which motion is measured.

Motion is best measured when it spans a pixel or two. Taking a frame only once something has moved that
far makes slow animals, high frame rates and repeated frames all look alike, and still scenes cheap.
"""

from collections.abc import Iterator

import cv2
import numpy as np

from bioviewer.video.footage import Footage

MOST_ENLARGEMENT = 1.5
SIDES = (32, 1000)  # flow needs the first; trajectories' 16-bit positions allow the second
SHORTEST_STEP = 0.028  # seconds: every frame up to 35 fps
LONGEST_STEP = 0.13
ENOUGH_MOTION = 2.0  # pixels
FLAT_GRADIENT = 4.0  # grey levels a pixel, so that noise on a flat wall is not taken for motion


def analysed_size(width: int, height: int, detail: int) -> tuple[int, int]:
    """The same area whatever the video's shape, so that constants in pixels mean the same in all."""
    scale = min(detail * np.sqrt(16 / 9 / (width * height)), MOST_ENLARGEMENT)
    across, down = (int(np.clip(2 * round(side * scale / 2), *SIDES)) for side in (width, height))
    return across, down


def choose_steps(footage: Footage, detail: int) -> Iterator[tuple[int, float, np.ndarray]]:
    """The (frame, time, grey picture) of each step; the first and last frames are always steps."""
    size = analysed_size(footage.video.width, footage.video.height, detail)
    last: np.ndarray = np.empty(0)
    last_time = -np.inf
    for frame in footage.frames:
        time = float(footage.video.times[frame])
        is_due = time - last_time >= LONGEST_STEP or frame == footage.frames[-1]
        if is_due or time - last_time >= SHORTEST_STEP:
            picture = footage.grey(frame, size)
            if is_due or has_moved(last, picture):
                last_time, last = time, picture
                yield frame, time, picture


def has_moved(before: np.ndarray, after: np.ndarray) -> bool:
    """Whether any patch has moved enough, judged by its change in brightness over its gradient."""
    change = cv2.boxFilter(cv2.absdiff(before, after), cv2.CV_32F, (7, 7))
    span = cv2.morphologyEx(before, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    gradient = cv2.boxFilter(span, cv2.CV_32F, (7, 7)) / 3
    return bool((change > ENOUGH_MOTION * (gradient + FLAT_GRADIENT)).any())
