"""Pairs of trajectories (PoTs): an anchor that moves with the body, and a swing that moves against it."""

import numpy as np

from bioviewer.behaviour.swarm import RATE, Swarm

SPAN = 10  # positions in a pair's descriptor
KEPT_SHARE = 0.15
LEAST_SWING = 1.0  # pixels over the whole span: the floor under the normaliser D
LEAST_POINTS = 4
TRIED = 160  # pairs drawn at a time
ANGLE_WEIGHT = 0.2  # about the length that the rest of the descriptor has


def choose_pairs(moves: np.ndarray, tried: int = TRIED) -> tuple[np.ndarray, np.ndarray]:
    """Anchors and swings, as rows of (points, steps) complex moves: the pairs most likely to span a joint.

    A point's deviation is its summed distance from the median move. Pairs rank by the swing's less the anchor's.
    """
    if len(moves) < LEAST_POINTS:
        return np.empty(0, int), np.empty(0, int)
    deviations = np.abs(moves - _median(moves.real) - 1j * _median(moves.imag)).sum(axis=1)
    drawn = (_DRAWS[:, :tried] * len(moves)).astype(int)
    anchors, swings = np.where(deviations[drawn[0]] <= deviations[drawn[1]], drawn, drawn[::-1])
    best = np.argsort(deviations[anchors] - deviations[swings], kind="stable")[: round(KEPT_SHARE * tried)]
    best = best[np.abs(moves[swings[best]] - moves[anchors[best]]).sum(axis=1) >= LEAST_SWING]
    return anchors[best], swings[best]


def describe_pairs(anchors: np.ndarray, swings: np.ndarray) -> np.ndarray:
    """Equation 1 for (N, n) complex paths: (N, 2n − 1) values θ, then x and y of each d / D."""
    offsets = swings - anchors
    changes = np.diff(offsets, axis=1)
    changes = changes / np.maximum(np.abs(changes).sum(axis=1, keepdims=True), LEAST_SWING)
    return np.column_stack([np.angle(offsets[:, 0]), changes.astype(complex).view(float)])


def comparable(descriptors: np.ndarray) -> np.ndarray:
    """Descriptors fit for Euclidean distance: θ becomes a point on a circle, and every swing starts on the right."""
    angles, changes = descriptors[:, 0], descriptors[:, 1:].copy()
    changes[np.cos(angles) < 0, ::2] *= -1
    return np.column_stack([ANGLE_WEIGHT * np.abs(np.cos(angles)), ANGLE_WEIGHT * np.sin(angles), changes])


def sample_pairs(swarm: Swarm, every: int = 3) -> tuple[np.ndarray, np.ndarray]:
    """The middle tick and the descriptor of pairs that start at `every` few ticks."""
    ticks, anchors, swings = [np.empty(0, int)], [np.empty((0, SPAN), complex)], [np.empty((0, SPAN), complex)]
    for start in range(0, len(swarm.ticks) - SPAN + 2, every):
        lives = swarm.lives[[start, start + SPAN - 2]]
        slots = np.flatnonzero((lives[0] >= 0) & (lives[0] == lives[1]))
        moves = swarm.velocities[start : start + SPAN - 1, slots].T / RATE
        paths = np.cumsum(np.column_stack([swarm.places[start, slots], moves]), axis=1)
        anchor, swing = choose_pairs(moves)
        ticks.append(np.full(len(anchor), swarm.ticks[start] + SPAN // 2 - 1))
        anchors.append(paths[anchor])
        swings.append(paths[swing])
    return np.concatenate(ticks), describe_pairs(np.concatenate(anchors), np.concatenate(swings))


def _median(values: np.ndarray) -> np.ndarray:
    ordered = np.sort(values, axis=0)
    return (ordered[(len(values) - 1) // 2] + ordered[len(values) // 2]) / 2


# Ranking a fixed random sample of the pairs costs the same however many points there are.
_DRAWS = np.random.default_rng(0).random((2, TRIED))
