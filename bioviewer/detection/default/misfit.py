"""How badly one rigid motion explains an object's pixels a moment earlier or later.

Flow loses thin, fast limbs, but they still show here, as a few pixels that fit far worse than the trunk's.
"""

import numpy as np

from bioviewer.detection.default.looks import Look, robust_fit
from bioviewer.motion.camera import quadratic_terms
from bioviewer.motion.flow import median, sample_between
from bioviewer.motion.trajectories import Trajectories

MOST_PIXELS = 400


def thinned(pixels: np.ndarray) -> np.ndarray:
    """Enough of a region's pixels to measure its misfit."""
    return pixels[:: len(pixels) // MOST_PIXELS + 1].copy()


def misfit(
    look: Look, pixels: np.ndarray, pictures: list[np.ndarray], trajectories: Trajectories
) -> tuple[float, float]:
    """The mean and the median over (N, 2) pixels, in grey levels.

    Each pixel takes its better end of the look: what passes behind a post is still visible the other way.
    """
    ends = [end for end in (look.first, look.last) if end != look.step]
    now, *others = trajectories.points_at([look.step, *ends])[:, look.slots].astype(float)
    centre = now.mean(axis=0)
    of_points, of_pixels = (quadratic_terms(*(places - centre).T)[:, :3] for places in (now, pixels))
    moves = of_pixels @ robust_fit(of_points, np.hstack([other - now for other in others]))
    greys = pictures[look.step][pixels[:, 1], pixels[:, 0]]
    errors = np.abs(
        [
            sample_between(pictures[end].astype(np.float32), pixels + move) - greys
            for end, move in zip(ends, np.hsplit(moves, len(ends)), strict=True)
        ]
    ).min(axis=0)
    return float(errors.mean()), float(median(errors))
