"""HOG, HOF and MBH: orientation histograms in a 32-pixel tube of 2×2×3 cells around each trajectory."""

from functools import lru_cache

import cv2
import numpy as np

from bioviewer.motion.flow import sample

BINS = {"hog": 8, "hof": 9, "mbhx": 8, "mbhy": 8}
TIME_CELLS = 3
CELL = 16  # pixels
BLOCK = 4  # Histograms are summed over blocks first, so cells are placed to the nearest block.
CELL_CENTRES = CELL / 2 * np.array([(-1, -1), (1, -1), (-1, 1), (1, 1)])
LEAST_FLOW = 0.4


def cell_histograms(kind: str, picture: np.ndarray, flow: np.ndarray, points: np.ndarray) -> np.ndarray:
    """(points, 4 × bins) for one frame. `flow` has had the camera's share removed."""
    if kind == "hof":
        across, down = cv2.split(flow)
    else:
        source = picture if kind == "hog" else cv2.extractChannel(flow, int(kind == "mbhy"))
        across, down = (cv2.Sobel(source, cv2.CV_32F, x, 1 - x, ksize=1) for x in (1, 0))
    cells = cv2.boxFilter(_block_histograms(across, down, BINS[kind]), -1, (CELL // BLOCK,) * 2, normalize=False)
    centres = (points[:, None] + CELL_CENTRES).reshape(-1, 2)
    return sample(cells, centres / BLOCK).reshape(len(points), 4 * BINS[kind])


def rooted(histograms: np.ndarray) -> np.ndarray:
    """(N, time cells, values) to (N, all values): each time cell sums to 1, and then takes square roots."""
    shares = np.maximum(histograms, 0) / np.maximum(histograms.sum(axis=2, keepdims=True), 1e-6)
    return np.sqrt(shares).reshape(len(histograms), histograms.shape[1] * histograms.shape[2])


def _block_histograms(across: np.ndarray, down: np.ndarray, bins: int) -> np.ndarray:
    """Each vector's length is shared between its two nearest of 8 directions; a ninth bin counts stillness."""
    lengths, angles = (np.asarray(part, np.float32).ravel() for part in cv2.cartToPolar(across, down))
    turns = angles * np.float32(4 / np.pi)
    lower = turns.astype(np.int32)
    upper_weights = lengths * (turns - np.floor(turns))
    lower_weights, lower, upper = lengths - upper_weights, lower & 7, (lower + 1) & 7
    if bins == 9:
        is_still = lengths <= LEAST_FLOW
        lower[is_still], lower_weights[is_still], upper_weights[is_still] = 8, 1, 0
    starts, shape = _blocks(*across.shape, bins)
    size = int(np.prod(shape))
    sums = np.bincount(starts + lower, lower_weights, size) + np.bincount(starts + upper, upper_weights, size)
    return sums.reshape(shape).astype(np.float32)


@lru_cache(maxsize=32)
def _blocks(height: int, width: int, bins: int) -> tuple[np.ndarray, tuple[int, int, int]]:
    rows, columns = np.arange(height) // BLOCK, np.arange(width) // BLOCK
    starts = (rows[:, None] * (columns[-1] + 1) + columns).ravel() * bins
    return starts, (rows[-1] + 1, columns[-1] + 1, bins)
