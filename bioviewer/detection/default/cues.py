"""What an object's trajectories show in the moment around one step.

Speeds are in analysed pixels a second. `measures` averages these cues and takes their ratios, so that no
measure has pixels in its unit. A cue is NaN where too few points were followed to tell.
"""

from enum import IntEnum, auto

import numpy as np

from bioviewer.detection.default.looks import looks, norms, robust_fit
from bioviewer.detection.default.tracking import Tracking
from bioviewer.motion.camera import basis, quadratic_terms
from bioviewer.motion.flow import median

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
    BOB = auto()
    """How far the body's own path curves across its direction of travel."""
    SURGE = auto()
    """And along it."""
    JITTER = auto()
    SKEW = auto()
    MEAN_MISFIT = auto()
    """By how many grey levels its pixels differ from what one rigid motion would make of them."""
    MEDIAN_MISFIT = auto()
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
    cues[:, Cue.MEAN_MISFIT : Cue.MEDIAN_MISFIT + 1] = sightings["misfit"]

    points, paths = (_complex(values) for values in (trajectories.points_at(), tracking.own_paths()))
    for row, (step, identity) in zip(cues, sightings[["step", "object"]].tolist(), strict=True):
        if (after := step + 1) < len(times):
            moving = np.flatnonzero((trajectories.owners[step] == identity) & (trajectories.ages[after] > 1))
            if len(moving) > 2:
                velocity = _middle(paths[after, moving] - paths[step, moving]) / (times[after] - times[step])
                row[Cue.VELOCITY_X], row[Cue.VELOCITY_Y], row[Cue.SPEED] = velocity.real, velocity.imag, abs(velocity)
    for sighting, first, step, last, slots in looks(times, sightings, trajectories):
        moves = paths[first : last + 1, slots] - paths[step, slots]
        places = points[step, slots] / cues[sighting, Cue.SIZE]
        for cue, value in part_cues(places, moves.T, times[first : last + 1] - times[step]).items():
            cues[sighting, cue] = value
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
    terms = quadratic_terms(places.real, places.imag)
    span, gaps = times[-1] - times[0], np.diff(times)
    centred = times - times.mean()
    straight = 1 / len(times) + np.outer(centred, centred) / (centred @ centred)

    def typical_speed(paths: np.ndarray) -> float:
        # A steady speed v spreads a path by v·span/√12 about its middle.
        return float(median(norms(paths)) / (span * np.sqrt(len(times) / 12)))

    def curved(paths: np.ndarray) -> np.ndarray:
        return paths - paths @ straight

    body = _middle(moves)
    loose = _unexplained(terms[:, :3], moves)
    heading = np.exp(1j * np.angle(body[-1] - body[0]))
    # The third nearest, since the very nearest points share their patch of flow.
    rough = places.astype(np.complex64)
    neighbours = np.argpartition(np.abs(rough[:, None] - rough), 3)[:, 3]
    sway = curved(body[None] / heading)
    lift = np.diff((moves - body).imag) / gaps
    lift -= lift.sum(axis=1, keepdims=True) / len(gaps)
    squares = lift * lift / len(gaps)
    spread = max(np.vdot(places, places).real, 1e-6)
    return {
        Cue.GROWTH: float(np.vdot(places, moves[:, -1] - moves[:, 0]).real / spread / span),
        Cue.RELATIVE: typical_speed(moves - body),
        Cue.NONRIGID: typical_speed(_unexplained(terms, moves)),
        Cue.SIDEWAYS: typical_speed((loose / heading).imag),
        Cue.ROUGHNESS: typical_speed(loose - loose[neighbours]),
        Cue.SWING: typical_speed(curved(loose)),
        Cue.BOB: typical_speed(sway.imag),
        Cue.SURGE: typical_speed(sway.real),
        Cue.JITTER: float(median(norms(np.diff(np.diff(loose) / gaps))) / np.sqrt(len(times) - 2)),
        Cue.SKEW: float(median(np.abs(np.vecdot(squares, lift)) / (squares.sum(axis=1) + STILL_VARIANCE) ** 1.5)),
    }


def _unexplained(terms: np.ndarray, moves: np.ndarray) -> np.ndarray:
    pairs = np.ascontiguousarray(moves).view(float)
    return (pairs - terms @ robust_fit(terms, pairs)).view(complex)


def _complex(pairs: np.ndarray) -> np.ndarray:
    return pairs.astype(float).view(complex)[..., 0]


def _middle(moves: np.ndarray) -> np.ndarray:
    return median(moves.real) + 1j * median(moves.imag)
