"""Choose the frames between which motion is measured.

Motion is best measured when it spans a pixel or two. Taking a frame only once something has moved that
far makes slow animals, high frame rates and repeated frames all look alike, and still scenes cheap.
"""

import cv2
import numpy as np

SHORTEST_STEP = 0.028  # seconds: every frame up to 35 fps
LONGEST_STEP = 0.13
ENOUGH_MOTION = 2.0  # pixels
FLAT_GRADIENT = 4.0  # grey levels a pixel, so that noise on a flat wall is not taken for motion


def has_moved(before: np.ndarray, after: np.ndarray) -> bool:
    """Whether any patch has moved enough, judged by its change in brightness over its gradient."""
    change = cv2.boxFilter(cv2.absdiff(before, after), cv2.CV_32F, (7, 7))
    span = cv2.morphologyEx(before, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    gradient = cv2.boxFilter(span, cv2.CV_32F, (7, 7)) / 3
    return bool((change > ENOUGH_MOTION * (gradient + FLAT_GRADIENT)).any())
