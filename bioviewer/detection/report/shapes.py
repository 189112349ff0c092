"""A cluster's extent in each frame: Gaussian mixtures chosen by AIC, smoothed in time (A.2).

The mixtures of all frames are fitted together; one library call for each would take most of the method's time.
"""

import cv2
import numpy as np

from bioviewer.boxes import ellipses

COMPONENTS = (2, 3, 4, 5)
ITERATIONS = 12
MOST_POINTS = 120
LEAST_VARIANCE = 8.0**2  # A point stands for its cell of the sampling grid.
RADIUS = 2  # standard deviations
LAMBDA = 0.1
REACH = 7  # steps, past which exp(-λΔ²) is under 0.01
LEAST_PRESENCE = 0.7
SHRINK = 4  # Masks are drawn at a quarter of the picture's size.


def fit_mixtures(points: np.ndarray, valid: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Fit `count` Gaussians to each row of (T, N) complex points.

    Returns (T, count, 6) components, as weight, mean x, y and covariance xx, xy, yy; and each row's AIC.
    """
    x, y = points.real[:, None], points.imag[:, None]
    totals = valid.sum(axis=1)[:, None]
    # Start from equal slices along each row's principal axis.
    centred = np.where(valid, points - (points * valid).sum(axis=1, keepdims=True) / totals, 0)
    along = (centred * np.exp(-0.5j * np.angle((centred**2).sum(axis=1, keepdims=True)))).real
    ranks = np.where(valid, along, np.inf).argsort(axis=1).argsort(axis=1)
    shares = ((ranks * count // totals)[:, None] == np.arange(count)[:, None]).astype(float)
    for _ in range(ITERATIONS):
        masses = shares.sum(axis=2, keepdims=True) + 1e-9
        mean_x, mean_y = (np.vecdot(shares, values)[..., None] / masses for values in (x, y))
        dx, dy = x - mean_x, y - mean_y
        products = dx * dx, dx * dy, dy * dy
        xx, xy, yy = (np.vecdot(shares, product)[..., None] / masses for product in products)
        xx, yy = xx + LEAST_VARIANCE, yy + LEAST_VARIANCE
        determinant, weights = xx * yy - xy * xy, masses / totals[..., None]
        distances = (yy * products[0] - 2 * xy * products[1] + xx * products[2]) / determinant
        densities = weights * np.exp(-distances / 2) / (2 * np.pi * np.sqrt(determinant))
        likelihoods = densities.sum(axis=1) + 1e-300
        shares = densities / likelihoods[:, None] * valid[:, None]
    aic = 2 * (6 * count - 1) - 2 * (np.log(likelihoods) * valid).sum(axis=1)
    return np.concatenate([weights, mean_x, mean_y, xx, xy, yy], axis=2), aic


def mixture_masks(points: np.ndarray, valid: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """(T, height, width) masks at 1 / `SHRINK` of `shape`, for (T, N) points of which `valid` are present."""
    masks = np.zeros((len(points), shape[0] // SHRINK, shape[1] // SHRINK), np.uint8)
    steps = np.flatnonzero(valid.any(axis=1))
    shuffled = np.random.default_rng(0).permutation(points.shape[1])
    chosen = shuffled[np.argsort(~valid[steps][:, shuffled], axis=1, kind="stable")]
    where = steps[:, None], chosen[:, : min(MOST_POINTS, valid.sum(axis=1).max())]
    fits = [fit_mixtures(points[where], valid[where], count) for count in COMPONENTS]
    for row, best in enumerate(np.argmin([aic for _, aic in fits], axis=0)):
        components = fits[best][0][row]
        for x, y, long, short, angle in ellipses(components[components[:, 0] > 1e-3, 1:]).tolist():
            outline = (
                (x / SHRINK - 0.5, y / SHRINK - 0.5),
                (RADIUS * long / SHRINK, RADIUS * short / SHRINK),
                angle,
            )
            cv2.ellipse(masks[steps[row]], outline, (1,), -1)
    return masks


def smoothed(masks: np.ndarray) -> np.ndarray:
    """Equations 51 and 52."""
    weights = np.exp(-LAMBDA * np.arange(-REACH, REACH + 1, dtype=np.float32) ** 2)[:, None]
    flat = cv2.filter2D(
        masks.reshape(len(masks), -1), cv2.CV_32F, weights / weights.sum(), borderType=cv2.BORDER_REPLICATE
    )
    return (flat > LEAST_PRESENCE).reshape(masks.shape)


def extent(mask: np.ndarray) -> np.ndarray:
    """A mask's box, then its mean x, y and covariance xx, xy, yy, in the picture's pixels."""
    m = cv2.moments(mask.view(np.uint8), True)
    centre = np.array([m["m10"], m["m01"]]) / m["m00"] + 0.5
    covariance = np.array([m["mu20"], m["mu11"], m["mu02"]]) / m["m00"]
    return SHRINK * np.concatenate([cv2.boundingRect(mask.view(np.uint8)), centre, SHRINK * covariance])
