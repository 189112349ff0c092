"""Dense optical flow, and moving images along it."""

from functools import lru_cache

import cv2
import numpy as np


def flow_solver(*, patch_stride: int = 5) -> cv2.DISOpticalFlow:
    """Keeping one for a run of pictures saves making its buffers again. It serves one thread."""
    solver = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
    solver.setFinestScale(0)
    solver.setPatchStride(patch_stride)
    return solver


def dense_flow(before: np.ndarray, after: np.ndarray, *, solver: cv2.DISOpticalFlow | None = None) -> np.ndarray:
    """Where each pixel of grey `before` went, as (height, width, 2) displacements in pixels."""
    return (solver or flow_solver()).calc(before, after, None)  # type: ignore[call-overload]


def sample_between(image: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The image's values at (N, 2) points between its pixels."""
    return cv2.remap(image, points[None].astype(np.float32), None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)[0]


@lru_cache(maxsize=8)
def pixel_grid(height: int, width: int) -> np.ndarray:
    """Each pixel's own (x, y). Shared: never write to it."""
    return np.dstack(np.meshgrid(np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32)))


def pull(image: np.ndarray, flow: np.ndarray) -> np.ndarray:
    """For each pixel, the value of `image` where `flow` takes it."""
    return cv2.remap(image, flow, None, cv2.INTER_LINEAR | cv2.WARP_RELATIVE_MAP, borderMode=cv2.BORDER_REPLICATE)


def reverse(flow: np.ndarray) -> np.ndarray:
    """An estimate of the opposite flow, at a small part of the cost of measuring it."""
    opposite = -flow
    return cv2.remap(
        opposite, opposite, None, cv2.INTER_NEAREST | cv2.WARP_RELATIVE_MAP, borderMode=cv2.BORDER_REPLICATE
    )


def halve(image: np.ndarray) -> np.ndarray:
    return cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2), interpolation=cv2.INTER_AREA)


def double(image: np.ndarray) -> np.ndarray:
    return cv2.resize(image, None, fx=2, fy=2)


def length(vectors: np.ndarray) -> np.ndarray:
    """The lengths of (..., 2) float32 vectors."""
    return np.abs(np.ascontiguousarray(vectors).view(np.complex64)[..., 0])


def median(values: np.ndarray) -> np.ndarray:
    """Along the first axis. Several times faster than np.median on small arrays."""
    return np.sort(values, axis=0)[len(values) // 2]


def solve(terms: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Least squares between two matrices of one float type. Several times faster than NumPy on small ones."""
    return cv2.solve(terms, values, flags=cv2.DECOMP_QR)[1]


def sample(image: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The image's values at the pixels nearest to (N, 2) points."""
    x, y = np.clip(np.rint(points), 0, (image.shape[1] - 1, image.shape[0] - 1)).astype(np.intp).T
    return image[y, x]
