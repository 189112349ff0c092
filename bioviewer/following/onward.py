"""Following from one box, with no second one to correct against."""

import numpy as np

from bioviewer.boxes import iou
from bioviewer.following.cues import Clip
from bioviewer.following.silhouette import Key, sightings

KEPT_MARGIN = 0.5  # of the gap between the first mask and the drawn box: a missed limb may or may not stay missed
LOST_HEALTH = 0.25
LOST_LIKENESS = 0.35
UNBROKEN = 0.6
PATIENCE = 20  # steps that an object may stay hidden


def followed_until_lost(clip: Clip, steps: list[int], box: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Boxes and doubts for the first steps, up to the last at which the object is seen."""
    seen = sightings(clip, steps, Key.drawn(clip, steps[0], box, steps[1]))
    first = next(seen).box
    # Masks are trusted as far as the first one fills the drawn box.
    trust, margin = float(iou(first, box)), KEPT_MARGIN * (box - first) / np.tile(box[2:], 2)
    boxes, doubts, kept = [box], [0.0], 1
    for sighting in seen:
        # A whip pan looks like a cut, but the object goes on through it.
        is_broken = (1 - sighting.upset) * sighting.likeness < UNBROKEN
        if (sighting.is_cut and is_broken) or len(boxes) - kept > PATIENCE:
            break
        size = box[2:] * np.exp(sighting.growth)
        moved = np.concatenate([box[:2] + sighting.shift + (box[2:] - size) / 2, size])
        masked = sighting.box + margin * np.tile(sighting.box[2:], 2)
        box = moved + trust * sighting.health * (masked - moved)
        boxes.append(box)
        doubts.append(1 - float(iou(moved, masked)) * sighting.health * sighting.likeness)
        if sighting.health > LOST_HEALTH and sighting.likeness > LOST_LIKENESS:
            kept = len(boxes)
    return np.array(boxes[:kept]), np.clip(doubts[:kept], 0, 1)
