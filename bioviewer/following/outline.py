"""A first mask from a box."""

import cv2
import numpy as np

from bioviewer.following.views import View


def first_mask(picture: np.ndarray, box: np.ndarray) -> np.ndarray:
    """The object in a box of an RGB picture, as (height, width) booleans."""
    box = np.array(box, float)
    whole, view = View(np.zeros(2), 1, (picture.shape[1], picture.shape[0])), View.around(box, 200)
    labels = np.zeros(view.size[::-1], np.uint8)
    x, y, width, height = np.rint(view.from_video(box)).astype(int).tolist()
    cv2.setRNGSeed(0)
    models = np.zeros((1, 65)), np.zeros((1, 65))
    cv2.grabCut(view.of(picture, whole), labels, (x, y, width, height), *models, 3, cv2.GC_INIT_WITH_RECT)
    if not (labels & 1).any():
        labels[y : y + height, x : x + width] = 1
    return whole.of((labels & 1) * 255, view) > 127
