"""From a decoded frame to an upright array."""

import av
import cv2
import numpy as np
from av.video.reformatter import Colorspace, VideoReformatter

from bioviewer.video.base import Size

# By FFmpeg's numbers, the colour matrices that its scaler refuses, such as YCgCo and ICtCp.
REFUSED_MATRICES = {8, *range(10, 18)}


def orientation_of(frame: av.VideoFrame) -> np.ndarray:
    """The display matrix, rounded to quarter turns and mirrors. `frame.rotation` knows no mirrors."""
    tag = frame.side_data.get("DISPLAYMATRIX")
    if tag is None:
        return np.eye(2, dtype=int)
    matrix = np.frombuffer(bytes(tag), np.int32).reshape(3, 3)[:2, :2].T
    keep = np.eye(2, dtype=int) if abs(matrix[0, 0]) >= abs(matrix[0, 1]) else 1 - np.eye(2, dtype=int)
    return np.where(matrix < 0, -1, 1) * keep


class Converter:
    """Use each from one thread."""

    def __init__(self, orientation: np.ndarray) -> None:
        self._turn = orientation
        self._scaler = VideoReformatter()

    def __call__(self, frame: av.VideoFrame, size: Size | None = None, pixels: str = "rgb24") -> np.ndarray:
        turn = self._turn
        width, height = (size if turn[0, 0] else size[::-1]) if size else (frame.width, frame.height)
        # Brightness, which is all that the detector sees, is much the same under any matrix.
        matrix = Colorspace.BT2020 if frame.colorspace in REFUSED_MATRICES else None
        picture: np.ndarray = self._scaler.reformat(
            frame, width, height, pixels, matrix, matrix, interpolation="AREA", dst_color_range="JPEG", threads=1
        ).to_ndarray()
        if not turn[0, 0]:
            picture = cv2.transpose(picture)
        for row, flip_code in zip(turn, (1, 0), strict=True):
            if row.sum() < 0:
                picture = cv2.flip(picture, flip_code)
        return np.ascontiguousarray(picture)
