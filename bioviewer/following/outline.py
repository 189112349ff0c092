"""A first mask from a box."""

import cv2
import numpy as np

from bioviewer.following.evidence import colour_bins, colour_evidence, palette, probability
from bioviewer.following.silhouette import outwardness
from bioviewer.following.views import View, within

WORKING_SIDE = 200  # pixels
RING = 0.1  # of the box's size: the nearest background is most like that inside the box
CENTRE_ODDS = 0.3
LEAST_SPAN = 0.4  # of the box's area that the mask's own box must fill, or the cut has lost the object


def first_mask(picture: np.ndarray, box: np.ndarray) -> np.ndarray:
    """The object in a box of an RGB picture, as (height, width) booleans. Never empty, and never outside the box."""
    height, width = picture.shape[:2]
    whole, box = View(np.zeros(2), 1, (width, height)), within(box, np.array([width, height]))
    view = View.around(box, WORKING_SIDE, RING)
    seen = view.of(cv2.blur(picture, (int(1 / view.zoom) | 1,) * 2), whole)
    inside = view.cover(box) > 0.5
    # Beyond the picture's edge is a smear of that edge, which may be the object's own colour.
    seen[view.cover(np.array([0, 0, width, height])) == 0] = 0
    guess = _by_colour(seen, inside, outwardness(view, box))
    for mask in (_cut(seen, inside, guess), guess, outwardness(view, box) < 1):
        if np.prod(cv2.boundingRect(mask.view(np.uint8))[2:]) >= LEAST_SPAN * inside.sum():
            break
    allowed = whole.cover(box)
    found = whole.of(cv2.GaussianBlur(mask.astype(np.float32), (3, 3), 0), view) * (allowed > 0)
    return found > 0.5 if found.max() > 0.5 else allowed > 0


def _by_colour(seen: np.ndarray, inside: np.ndarray, outward: np.ndarray) -> np.ndarray:
    """Pixels whose colours are commoner in the box's middle than round it."""
    bins = colour_bins(cv2.cvtColor(seen, cv2.COLOR_RGB2YCrCb))
    prior = CENTRE_ODDS - outward
    mask = inside * probability(prior / 2)
    for _ in range(3):
        background = palette(bins, np.where(inside, 0.2 * (1 - mask), 1))
        evidence = colour_evidence(bins, palette(bins, mask), background)
        mask = inside * probability(prior + evidence, 2)
    # Where no colour stands out there is no guess, and GrabCut would labour for nothing.
    return (mask > 0.5) & (evidence.max() > 0.1)


def _cut(seen: np.ndarray, inside: np.ndarray, guess: np.ndarray) -> np.ndarray:
    """The guess, moved to the picture's edges by GrabCut."""
    if not guess.any():
        return guess
    labels = np.select([guess, inside], [cv2.GC_PR_FGD, cv2.GC_PR_BGD], cv2.GC_BGD).astype(np.uint8)
    cv2.setRNGSeed(0)
    cv2.grabCut(seen, labels, (0, 0, 0, 0), np.zeros((1, 65)), np.zeros((1, 65)), 1, cv2.GC_INIT_WITH_MASK)
    return labels == cv2.GC_PR_FGD
