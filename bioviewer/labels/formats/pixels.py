"""Masks from other tools' outlines, runs and images."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from bioviewer.errors import LabelError
from bioviewer.labels.formats.limits import check_size
from bioviewer.labels.formats.reading import Reading
from bioviewer.labels.mask import Mask
from bioviewer.labels.values import MOST_PIXELS, Box

VOID = 255
CROSSINGS_AT_ONCE = 10**6


def box_around(points: np.ndarray) -> Box:
    (left, top), (right, bottom) = points.min(axis=0).tolist(), points.max(axis=0).tolist()
    return left, top, right - left, bottom - top


def box_of(mask: Mask) -> Box:
    x, y, width, height = map(float, mask.crop)
    return x, y, width, height


def outline_of(numbers: Sequence[float], reading: Reading) -> np.ndarray:
    """(N, 2) corners from x, y, x, y…"""
    if len(numbers) < 6 or len(numbers) % 2:
        raise LabelError(
            f"{reading.source.name} has a polygon of {len(numbers)} numbers; it takes three pairs or more."
        )
    points = np.array(numbers, float).reshape(-1, 2)
    if not (np.abs(points) < MOST_PIXELS).all():
        raise LabelError(f"{reading.source.name} has a polygon with a corner beyond the limit of {MOST_PIXELS:,}.")
    return points


def filled(outlines: list[np.ndarray], reading: Reading) -> Mask | None:
    corners = np.concatenate(outlines)
    low = np.floor(corners.min(axis=0)).astype(int)
    width, height = np.maximum(np.ceil(corners.max(axis=0)).astype(int) - low, 1).tolist()
    check_size(width, height, f"A mask in {reading.source.name}")
    reading.count_mask(width * height, 0)
    canvas = np.zeros((height, width), np.uint8)
    for outline in outlines:
        _fill(canvas, outline - low)
    return mask_of(canvas, reading, *low.tolist())


def _fill(canvas: np.ndarray, outline: np.ndarray) -> None:
    """The pixels whose centres are inside. `cv2.fillPoly` adds every pixel that the outline touches."""
    (x, y), ends = outline.T, np.roll(outline, -1, axis=0)
    slopes = (ends[:, 0] - x) / np.where(ends[:, 1] == y, 1, ends[:, 1] - y)
    first, stop = np.ceil(np.sort([y, ends[:, 1]], axis=0) - 0.5).astype(int)
    top, counts = first.min(), stop - first
    flips = np.zeros((stop.max() - top, canvas.shape[1] + 1), np.uint8)
    for some in np.array_split(np.arange(len(x)), counts.sum() // CROSSINGS_AT_ONCE + 1):
        edges = np.repeat(some, counts[some])
        rows = first[edges] + np.arange(len(edges)) - np.searchsorted(edges, edges)
        columns = np.ceil(x[edges] + (rows + 0.5 - y[edges]) * slopes[edges] - 0.5).astype(int)
        np.bitwise_xor.at(flips, (rows - top, columns), 1)
    canvas[top : stop.max()] |= np.bitwise_xor.accumulate(flips, axis=1)[:, :-1]


def mask_of(pixels: np.ndarray, reading: Reading, left: int = 0, top: int = 0) -> Mask | None:
    """Counts the runs before they are listed, as stripes make millions of them."""
    reading.count_mask(0, int(np.count_nonzero(pixels[:, 1:] != pixels[:, :-1])))
    return Mask.of(pixels, left, top)


def read_ids(path: Path) -> np.ndarray:
    """The object's number at each pixel of a mask image, with VOID where it is not known."""
    try:
        with Image.open(path, formats=["PNG", "BMP", "GIF", "JPEG", "TIFF"]) as image:
            check_size(*image.size, path.name)
            if image.mode == "P":
                return np.array(image)
            ids = np.array(image if image.mode in ("L", "I;16") else image.convert("RGB").convert("L"))
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as cause:
        raise LabelError(f"{path} is not a readable image.") from cause
    # A grey mask of 0 and 255 has one object; otherwise 255 is void.
    return ids // VOID if ((ids == 0) | (ids == VOID)).all() else ids
