"""The four measures and support, from cues averaged along each track. None has pixels in its unit."""

import numpy as np

from bioviewer.detection.candidates import Candidates
from bioviewer.detection.default.cues import Cue
from bioviewer.settings import Settings
from bioviewer.video import Video

Bounds = tuple[np.ndarray, np.ndarray]

PATCH = 8  # pixels
NOISE = 0.05  # pixels a second
NOISE_OF_SPEED = 0.01
GREY_NOISE = 2.0
USUAL_BOBBING = 0.3  # only sets the scale of Ω
# Of E's signs. The first and third both ask whether the object is rigid, and the third is the surer.
WEIGHTS = np.array([[1], [2], [3], [2]], np.float32) / 8
LEAST_JOURNEY = 0.4  # body sizes: a straight path this long within the window has Λ = ½


def measure(rows: np.ndarray, video: Video, settings: Settings) -> Candidates:
    """Measure rows sorted by track and frame."""
    times, window = video.times, settings.window
    moments = times[rows["frame"]]
    near = _averaged(rows["cues"], _window_bounds(rows["track"], moments, window))
    # Telling a swing from a journey takes longer than seeing a limb move.
    first, last = wide = _window_bounds(rows["track"], moments, 2 * window)
    far = _averaged(rows["cues"][:, : Cue.HEIGHTENING + 1], wide)
    presence = _presence(rows, wide, _window_bounds(np.zeros(len(times)), times, 2 * window))
    measures = [
        locomotion(far, near[Cue.SIZE], moments[last - 1] - moments[first]),
        oscillation(near),
        near[Cue.SKEW],
        extrinsic(near),
    ]
    measures.append(support(near, presence))
    across, upright = np.abs(near[Cue.VELOCITY_X]), near[Cue.VELOCITY_Y]
    return Candidates.from_rows(rows, np.stack(measures, axis=1), across / np.maximum(np.hypot(across, upright), 1e-6))


def locomotion(cues: np.ndarray, size: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    """Λ: net advance, growth in size included, over the path's length."""
    of_points = cues[Cue.VELOCITY_X] + 1j * cues[Cue.VELOCITY_Y]
    of_box = cues[Cue.BOX_VELOCITY_X] + 1j * cues[Cue.BOX_VELOCITY_Y]
    # The points' advance counts only as far as the region goes along with them.
    agreed = np.clip((of_box * np.exp(-1j * np.angle(of_points))).real, 0, np.abs(of_points))
    # Coming closer enlarges a body both ways; spreading its limbs does not.
    signs = cues[[Cue.GROWTH, Cue.WIDENING, Cue.HEIGHTENING]]
    growth = np.maximum(signs.min(axis=0), 0) + np.minimum(signs.max(axis=0), 0)
    advance = np.hypot(agreed, growth)
    return advance / (np.hypot(cues[Cue.SPEED], growth) + LEAST_JOURNEY * size / np.maximum(seconds, 0.01) + NOISE)


def oscillation(cues: np.ndarray) -> np.ndarray:
    """Ω: the parts' swing about the body, against tracking jitter, weighed by how the body bobs."""
    swing = cues[Cue.SWING] / (cues[Cue.JITTER] + _noise(cues))
    # A gait rocks the body across its path. Braking, uneven frames and passing behind things act along it.
    bobbing = cues[Cue.BOB] / (cues[Cue.BOB] + cues[Cue.SURGE] + _noise(cues))
    return swing * np.sqrt(bobbing / USUAL_BOBBING)


def extrinsic(cues: np.ndarray) -> np.ndarray:
    """E: a weighted geometric mean of four signs that the parts do not move as the whole does."""
    nonrigid_share = cues[Cue.NONRIGID] / (cues[Cue.RELATIVE] + _noise(cues))
    moves_in_limbs = cues[Cue.SIDEWAYS] / (cues[Cue.ROUGHNESS] + _noise(cues))
    # Limbs spoil a rigid fit in a few places; a wake, a spinning ball or noise spoils it everywhere.
    patchiness = (cues[Cue.MEAN_MISFIT] - cues[Cue.MEDIAN_MISFIT]) / (cues[Cue.MEAN_MISFIT] + GREY_NOISE)
    signs = np.maximum([nonrigid_share, moves_in_limbs, patchiness, cues[Cue.OPENNESS]], 0)
    # Flow blurs a body over the width of its patch, which hides more of a small one's limbs.
    unblurring = 1 + PATCH / np.maximum(cues[Cue.SIZE], PATCH)
    return (signs**WEIGHTS).prod(axis=0) * unblurring**0.75


def support(cues: np.ndarray, presence: np.ndarray) -> np.ndarray:
    """How clearly and how steadily the object was seen, less a quarter for each side the frame cuts."""
    return cues[Cue.STRENGTH] * np.sqrt(presence) * (1 - cues[Cue.CUT_SIDES] / 4)


def _noise(cues: np.ndarray) -> np.ndarray:
    """What flow gets wrong even on a rigid body: it keeps each ratio near zero there."""
    return NOISE + NOISE_OF_SPEED * cues[Cue.SPEED]


def _averaged(cues: np.ndarray, bounds: Bounds) -> np.ndarray:
    """(cues, rows): each cue's mean around each row of its track, or 0 where nothing is known."""
    means = np.empty(cues.shape[::-1], np.float32)
    for mean, cue in zip(means, cues.T, strict=True):
        known = np.isfinite(cue)
        mean[:] = _tent_sum(np.where(known, cue, 0), bounds) / np.maximum(_tent_sum(known, bounds), 1)
    return means


def _presence(rows: np.ndarray, of_rows: Bounds, of_frames: Bounds) -> np.ndarray:
    """The share of the video's frames around each row in which its object was seen."""
    (first, last), (earliest, latest) = of_rows, of_frames
    seen = np.append(0, np.cumsum(rows["cues"][:, Cue.SEEN], dtype=float))
    return np.minimum((seen[last] - seen[first]) / (latest - earliest)[rows["frame"]], 1)


def _window_bounds(tracks: np.ndarray, moments: np.ndarray, window: float) -> Bounds:
    """For each row, the range of its track's rows within a quarter of the window either way."""
    # Tracks are laid end to end on one axis, in whole microseconds so that results do not depend on where.
    axis = tracks.astype(np.int64) * 2**40 + np.rint(moments * 1e6).astype(np.int64)
    reach = round(window / 4 * 1e6) + 100
    return np.searchsorted(axis, axis - reach), np.searchsorted(axis, axis + reach, side="right")


def _tent_sum(values: np.ndarray, bounds: Bounds) -> np.ndarray:
    """Two running sums, which weigh a row's neighbours by nearness."""
    for _ in range(2):
        totals = np.append(0, np.cumsum(values, dtype=float))
        values = totals[bounds[1]] - totals[bounds[0]]
    return values
