"""Flow measured close up, for objects too small for the whole picture's flow to see their limbs."""

import cv2
import numpy as np

from bioviewer.motion.flow import dense_flow, sample_between

SIDE = 64  # pixels; a larger object needs no close-up
MOST_ZOOM = 4
MARGIN = 4


def closeup_moves(
    before: np.ndarray, after: np.ndarray, box: np.ndarray, shift: np.ndarray, points: np.ndarray
) -> np.ndarray:
    """The moves of (N, 2) points in a box that as a whole moves by about `shift`."""
    zoom, corner = min(SIDE / (box[2:].max() + 2 * MARGIN), MOST_ZOOM), box[:2] - MARGIN
    size = np.maximum(np.ceil((box[2:] + 2 * MARGIN) * zoom), SIDE // 2).astype(int).tolist()

    def crop(picture: np.ndarray, at: np.ndarray) -> np.ndarray:
        to_source, flags = np.column_stack([np.eye(2) / zoom, at]), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(picture, to_source, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)

    flow = dense_flow(crop(before, corner), crop(after, corner + shift))
    return shift + sample_between(flow, (points - corner) * zoom) / zoom
