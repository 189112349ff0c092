"""What an object's trajectories show in the moment around one step.

Speeds are in analysed pixels a second. `measures` averages these cues and takes their ratios, so that no
measure has pixels in its unit. A cue is NaN where too few points were followed to tell.
"""

from enum import IntEnum, auto

import numpy as np

from bioviewer.detection.default.tracking import Tracking
from bioviewer.motion.camera import basis

REACH = 0.2  # seconds either way: about a quarter of a stride
LOOK_EVERY = 0.095  # seconds: looks at the parts that come closer together would mostly repeat each other
LEAST_POINTS = 6
STILL_VARIANCE = 0.001


class Cue(IntEnum):
    VELOCITY_X = 0
    VELOCITY_Y = auto()
    GROWTH = auto()
    """How fast the object's apparent size changes."""
    SPEED = auto()
    BOX_VELOCITY_X = auto()
    """How the region itself moves: water and treadmills flow without going anywhere."""
    BOX_VELOCITY_Y = auto()
    WIDENING = auto()
    HEIGHTENING = auto()
    RELATIVE = auto()
    """Motion of the parts relative to the body."""
    NONRIGID = auto()
    """What of that no turn or perspective of one rigid surface explains."""
    SIDEWAYS = auto()
    """Non-affine motion across the direction of travel; flow's errors lie mostly along it."""
    ROUGHNESS = auto()
    """How much neighbouring points disagree about the non-affine motion."""
    SWING = auto()
    """How far the parts' non-affine paths curve."""
    JITTER = auto()
    SKEW = auto()
    SIZE = auto()
    OPENNESS = auto()
    """The share of its box that the object leaves empty."""
    STRENGTH = auto()
    CUT_SIDES = auto()
    SEEN = auto()


def observe(tracking: Tracking) -> np.ndarray:
    """A (sightings, len(Cue)) array."""
    sightings, times, trajectories = tracking.sightings, tracking.times, tracking.trajectories
    cues = np.full((len(sightings), len(Cue)), np.nan, np.float32)
    corner, extent = sightings["box"][:, :2], sightings["box"][:, 2:]
    cues[:, Cue.SIZE] = np.sqrt(sightings["area"])
    cues[:, Cue.OPENNESS] = 1 - sightings["area"] / extent.prod(axis=1)
    cues[:, Cue.STRENGTH] = sightings["strength"]
    cues[:, Cue.CUT_SIDES] = (corner < 2).sum(axis=1) + (corner + extent > tracking.shape[::-1] - 2).sum(axis=1)

    cues[:, Cue.BOX_VELOCITY_X : Cue.HEIGHTENING + 1] = _box_velocities(tracking)

    points = trajectories.points_at()
    paths = tracking.own_paths()
    due: dict[int, float] = {}
    steps = np.arange(len(times))
    nexts = np.minimum(steps + 1, len(times) - 1)
    # At least two steps either way: the skewness of two velocities is always zero.
    firsts = np.minimum(np.searchsorted(times, times - REACH), np.maximum(steps - 2, 0))
    lasts = np.maximum(np.searchsorted(times, times + REACH, side="right") - 1, nexts[nexts])
    for row, (step, identity) in zip(cues, sightings[["step", "object"]].tolist(), strict=True):
        own = np.flatnonzero(trajectories.owners[step] == identity)
        first, after, last = firsts[step], nexts[step], lasts[step]
        moving = own[trajectories.ages[after, own] > 1]
        if after > step and len(moving) > 2:
            velocity = _median(paths[after, moving] - paths[step, moving]) / (times[after] - times[step])
            row[Cue.VELOCITY_X], row[Cue.VELOCITY_Y] = velocity
            row[Cue.SPEED] = np.hypot(*velocity)
        lasting = own[trajectories.ages[last, own] > last - first]
        if len(lasting) >= LEAST_POINTS and last - first >= 3 and times[step] >= due.get(identity, 0):
            due[identity] = times[step] + LOOK_EVERY
            moves = (paths[first : last + 1, lasting] - paths[step, lasting]) @ (1, 1j)
            places = points[step, lasting] @ (1, 1j) / row[Cue.SIZE]
            for cue, value in part_cues(places, moves.T, times[first : last + 1] - times[step]).items():
                row[cue] = value
    return cues


def _box_velocities(tracking: Tracking) -> np.ndarray:
    """Each box's velocity against the background, and its growth each way, up to the next sighting."""
    sightings = tracking.sightings
    order = np.argsort(sightings["object"], kind="stable")
    now, later = order[:-1], order[1:]
    now, later = (rows[sightings["object"][now] == sightings["object"][later]] for rows in (now, later))
    centres = sightings["box"][:, :2] + sightings["box"][:, 2:] / 2
    start, end = sightings["step"][now], sightings["step"][later]
    travelled = np.cumsum(tracking.cameras, axis=0) - tracking.cameras
    carried = basis(centres[now, None], tuple(tracking.shape)) @ (travelled[end] - travelled[start])
    growth = np.log(sightings["box"][later, 2:] / sightings["box"][now, 2:]) * np.sqrt(sightings["area"][now, None])
    velocities = np.full((len(centres), 4), np.nan)
    velocities[now] = (
        np.hstack([centres[later] - centres[now] - carried[:, 0], growth])
        / (tracking.times[end] - tracking.times[start])[:, None]
    )
    return velocities


def part_cues(places: np.ndarray, moves: np.ndarray, times: np.ndarray) -> dict[Cue, float]:
    """Cues from N points, written x + iy: their `places` in body sizes, and (N, T) `moves` at T `times`."""
    places = places - places.mean()
    x, y = places.real, places.imag
    terms = np.stack([np.ones_like(x), x, y, x * x, x * y, y * y], axis=1)
    span, gaps = times[-1] - times[0], np.diff(times)

    def typical_speed(paths: np.ndarray) -> float:
        # A steady speed v spreads a path by v·span/√12 about its middle.
        return float(_median(_norms(paths)) / (span * np.sqrt(len(times) / 12)))

    body = _median(moves.real) + 1j * _median(moves.imag)
    loose = _unexplained(terms[:, :3], moves)
    heading = np.exp(1j * np.angle(body[-1] - body[0]))
    # The third nearest, since the very nearest points share their patch of flow.
    neighbours = np.argpartition(np.abs(places[:, None] - places), 3)[:, 3]
    centred = (times - times.mean()) / np.linalg.norm(times - times.mean())
    curved = loose - loose.mean(axis=1, keepdims=True) - np.outer(loose @ centred, centred)
    lift = np.diff((moves - body).imag) / gaps
    lift -= lift.mean(axis=1, keepdims=True)
    spread = max(np.vdot(places, places).real, 1e-6)
    return {
        Cue.GROWTH: float(np.vdot(places, moves[:, -1] - moves[:, 0]).real / spread / span),
        Cue.RELATIVE: typical_speed(moves - body),
        Cue.NONRIGID: typical_speed(_unexplained(terms, moves)),
        Cue.SIDEWAYS: typical_speed((loose / heading).imag),
        Cue.ROUGHNESS: typical_speed(loose - loose[neighbours]),
        Cue.SWING: typical_speed(curved),
        Cue.JITTER: float(_median(_norms(np.diff(np.diff(loose) / gaps))) / np.sqrt(len(times) - 2)),
        Cue.SKEW: float(
            _median(np.abs((lift * lift * lift).mean(axis=1)) / (lift.var(axis=1) + STILL_VARIANCE) ** 1.5)
        ),
    }


def _unexplained(terms: np.ndarray, moves: np.ndarray) -> np.ndarray:
    """The residuals of a fit of the moves to the terms that minds the worse half of the points less."""
    weights = np.ones(len(terms))
    for _ in range(3):
        weighted = terms.T * weights
        fit = np.linalg.inv(weighted @ terms + 1e-3 * np.eye(terms.shape[1])) @ weighted
        residuals = moves - terms @ (fit @ moves)
        errors = _norms(residuals)
        weights = 1 / np.maximum(errors, _median(errors) + 1e-3)
    return residuals


def _norms(paths: np.ndarray) -> np.ndarray:
    return np.sqrt(np.vecdot(paths, paths).real)


def _median(values: np.ndarray) -> np.ndarray:
    # Several times faster than np.median on arrays this small.
    return np.sort(values, axis=0)[len(values) // 2]
