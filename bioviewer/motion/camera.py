"""The camera's share of the flow: a quadratic field fitted robustly to the background."""

from functools import lru_cache

import cv2
import numpy as np

from bioviewer.motion.flow import length, median, pixel_grid, pull, solve

STRIDE = 7
SPARSE = (slice(STRIDE // 2, None, STRIDE),) * 2
HALF_TEXTURE = 5200  # the sum of squared Sobel slopes at which `texture` is ½
BARE = 0.15  # of `texture`: no more than a sensor's noise gives
BARE_WEIGHT = 0.03
MOSTLY_BARE = 0.85
HYPOTHESES = 32
DRAWS = np.random.default_rng(0).random((HYPOTHESES, 5))
JUDGES = (np.arange(250) + 0.5) / 250  # points that choose among the hypotheses, spread evenly by weight
REFITS = 5
PLAIN_MOTION = 0.3  # pixels: a smaller camera motion changes the picture too little to be checked
GREY_NOISE = 0.5
CLEAR_VOTE = 0.02
# Pulls the higher terms to zero where the background is too bare to fix them.
STIFFNESS = np.diag([0, 1e-4, 1e-4, 1e-3, 1e-3, 1e-3]).astype(np.float32)


def basis(points: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """1, x, y, x², xy, y² for (..., 2) points, with x and y scaled to ±1 across a picture of `shape`."""
    x, y = 2 * points[..., 0] / shape[1] - 1, 2 * points[..., 1] / shape[0] - 1
    return quadratic_terms(x, y)


def quadratic_terms(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    terms = np.empty((*x.shape, 6), x.dtype)
    for column, term in enumerate((1, x, y, x * x, x * y, y * y)):
        terms[..., column] = term
    return terms


@lru_cache(maxsize=8)
def _grid_basis(height: int, width: int) -> np.ndarray:
    return basis(pixel_grid(height, width), (height, width))


@lru_cache(maxsize=16)
def _powers(count: int) -> np.ndarray:
    return np.vander(2 * np.arange(count, dtype=np.float32) / count - 1, 3, increasing=True).astype(np.float32)


@lru_cache(maxsize=16)
def _paired_powers(count: int) -> np.ndarray:
    return np.kron(_powers(count).T, np.eye(2, dtype=np.float32))


def camera_flow(camera: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """The dense flow that (6, 2) camera coefficients stand for."""
    height, width = shape[:2]
    # Row by row the field is a parabola in x, which makes it one small matrix product.
    one, x, y, xx, xy, yy = camera
    parabolas = _powers(height) @ np.array([[one, x, xx], [y, xy, 0 * one], [yy, 0 * one, 0 * one]]).reshape(3, 6)
    return (parabolas @ _paired_powers(width)).reshape(height, width, 2)


def inverse(camera: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """The coefficients of the opposite motion."""
    few = np.s_[:: shape[0] // 4, :: shape[1] // 4]
    moves = _grid_basis(*shape[:2])[few].reshape(-1, 6) @ camera
    terms = basis(pixel_grid(*shape[:2])[few].reshape(-1, 2) + moves, shape)
    return solve(terms, -moves)


def texture(picture: np.ndarray) -> np.ndarray:
    """How well flow can be measured at each point of the `SPARSE` grid, from 0 to 1."""
    # The smaller eigenvalue of the gradients' covariance, which OpenCV would compute at every pixel.
    dx, dy = (slope.take(_patches(*picture.shape)).astype(np.float32) for slope in cv2.spatialGradient(picture))
    xx, xy, yy = (np.einsum("ij,ij->j", *pair) for pair in ((dx, dx), (dx, dy), (dy, dy)))
    corners = np.maximum(xx + yy - np.hypot(xx - yy, 2 * xy), 0)
    return corners / (corners + HALF_TEXTURE)


@lru_cache(maxsize=8)
def _patches(height: int, width: int) -> np.ndarray:
    """(25, points): the places of the 5×5 pixels around each `SPARSE` point."""
    places = np.pad(np.arange(height * width).reshape(height, width), 2, mode="reflect")
    return np.lib.stride_tricks.sliding_window_view(places, (5, 5))[SPARSE].reshape(-1, 25).T.copy()


def is_mostly_bare(textured: np.ndarray) -> bool:
    return bool(np.count_nonzero(textured < BARE) >= MOSTLY_BARE * textured.size)


def outwardness(terms: np.ndarray) -> np.ndarray:
    """A weight for each point's `basis`: people keep their subject away from the border."""
    return 0.15 + np.abs(terms[:, 1:3]).max(axis=1) ** 2


class CameraFitter:
    """Fits successive flows, remembering where the background was."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self._terms = _grid_basis(*shape[:2])[SPARSE].reshape(-1, 6)
        self._outwardness = outwardness(self._terms)
        self._was_background = np.ones(len(self._terms), np.float32)

    def fit(
        self, before: np.ndarray, after: np.ndarray, flow: np.ndarray, textured: np.ndarray
    ) -> tuple[np.ndarray, float]:
        """The (6, 2) coefficients of the background's flow, and how far that flow typically strays from them."""
        terms, (moves, weights) = self._terms, _trusted(flow[SPARSE].reshape(-1, 2), textured)
        weights = weights * self._outwardness * self._was_background
        tolerance = 0.15 + 0.03 * float(median(length(moves)))
        errors = self._best_affine_errors(moves, weights, tolerance)
        for _ in range(REFITS):
            trust = weights / (1 + (errors / tolerance) ** 2) ** 2
            weighted = terms.T * trust
            normal = weighted @ terms + STIFFNESS * trust.sum()
            camera = solve(normal, weighted @ moves)
            errors = length(terms @ camera - moves)
        if length(terms @ camera).mean() > PLAIN_MOTION and self._is_better_still(before, after, camera):
            camera, errors = 0 * camera, length(moves)
            weights = self._outwardness * self._was_background
        scatter = weighted_median(errors, weights)
        agrees = 1 / (1 + (errors / (3 * scatter + 0.05)) ** 2)
        self._was_background += 0.3 * (0.1 + 0.9 * agrees - self._was_background)
        return camera, scatter

    def _is_better_still(self, before: np.ndarray, after: np.ndarray, camera: np.ndarray) -> bool:
        """Whether most of the picture matches better unmoved. Flow spills from an animal over faint ground."""
        still, moved = (
            cv2.boxFilter(cv2.absdiff(before, other), cv2.CV_32F, (STRIDE, STRIDE))[SPARSE].ravel()
            for other in (after, pull(after, camera_flow(camera, after.shape)))
        )
        return bool(np.average((moved - still) / (moved + still + GREY_NOISE), weights=self._outwardness) > CLEAR_VOTE)

    def _best_affine_errors(self, moves: np.ndarray, weights: np.ndarray, tolerance: float) -> np.ndarray:
        """Each point's error under the best of some affine motions through five random points."""
        cumulative = np.cumsum(weights)
        chosen = np.searchsorted(cumulative, DRAWS * cumulative[-1])
        affine = self._terms[:, :3]
        few = affine[chosen]
        guesses = np.linalg.solve(few.mT @ few + 1e-4 * np.eye(3, dtype=np.float32), few.mT @ moves[chosen])
        judges = np.searchsorted(cumulative, JUDGES * cumulative[-1])
        misses = (guesses.mT @ affine[judges].T - moves[judges].T.copy()) ** 2
        best = np.log(misses[:, 0] + misses[:, 1] + tolerance**2).sum(axis=1).argmin()
        return length(affine @ guesses[best] - moves)


def _trusted(values: np.ndarray, textured: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Motion at the `SPARSE` points, and the weight of each.

    In an arena or against the sky only the animal has texture. The best guess then is that the bare rest is still.
    """
    if not is_mostly_bare(textured):
        return values, textured + 1e-4
    return np.ascontiguousarray((values.T * (textured >= BARE)).T), np.maximum(textured, BARE_WEIGHT)


def background_speed(speed: np.ndarray, textured: np.ndarray) -> float:
    """The typical value of a map of speeds, where it can be trusted."""
    return weighted_median(*_trusted(speed[SPARSE].ravel(), textured))


def weighted_median(values: np.ndarray, weights: np.ndarray) -> float:
    order = np.argsort(values)
    cumulative = np.cumsum(weights[order])
    return float(values[order[np.searchsorted(cumulative, cumulative[-1] / 2)]])


def similarity(cameras: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """The shift, turn and zoom nearest to each of (N, 6, 2) cameras.

    Returns (N, 2) complex numbers a, b: the background at z = x + iy moves by a·z + b.
    """
    grid = pixel_grid(*shape[:2])[::16, ::16].reshape(-1, 2)
    places = np.stack([grid @ (1, 1j), np.ones(len(grid))], axis=1)
    return (basis(grid, shape) @ cameras @ (1, 1j)) @ np.linalg.pinv(places).T


def accumulate(steps: np.ndarray) -> np.ndarray:
    """From N steps of `similarity` to N + 1 poses a, b that put each frame's z where the first saw it: a·z + b."""
    back = np.append(1, 1 / np.cumprod(1 + steps[:, 0]))
    return np.stack([back, np.append(0, -np.cumsum(steps[:, 1] * back[1:]))], axis=1)
