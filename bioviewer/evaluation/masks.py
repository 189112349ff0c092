"""Truth from a folder of masks as DAVIS and CAD publish them: `00000.png`, one for each checked frame."""

import re
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from bioviewer.errors import LabelError
from bioviewer.evaluation.truth import Truth
from bioviewer.video import Video
from bioviewer.vocabulary import CameraMotion, Category

VOID = 255


def truth_from_masks(folder: Path, video: Video, camera_motion: CameraMotion | None = None) -> Truth:
    """Every object in the masks counts as biolocomotion."""
    paths = {_frame_of(path, video): path for path in folder.glob("[!.]*.[pP][nN][gG]")}
    read = lru_cache(maxsize=1)(lambda frame: _read(paths[frame], video))
    rows = [(frame, identity) for frame in sorted(paths) for identity in np.unique(read(frame)) if identity]

    def mask(row: int) -> np.ndarray:
        return read(rows[row][0]) == rows[row][1]

    # A grey mask of 0 and 255 has one object, which `_read` renumbers; otherwise 255 is void.
    return Truth(
        (video.width, video.height),
        np.isin(np.arange(video.frame_count), list(paths)),
        np.array([frame for frame, _ in rows], int),
        np.array([cv2.boundingRect(mask(row).view(np.uint8)) for row in range(len(rows))], float).reshape(-1, 4),
        np.full(len(rows), Category.BIO_LOCOMOTION.number),
        np.array([identity == VOID for _, identity in rows], bool),
        camera_motion,
        mask,
    )


def _frame_of(path: Path, video: Video) -> int:
    numbers = re.findall(r"\d+", path.stem)
    if not numbers or int(numbers[-1]) >= video.frame_count:
        raise LabelError(f"{path} is not named after one of the frames 0 to {video.frame_count - 1}.")
    return int(numbers[-1])


def _read(path: Path, video: Video) -> np.ndarray:
    try:
        with Image.open(path) as image:
            if image.size != (video.width, video.height):
                raise LabelError(
                    f"{path} is {image.width}×{image.height}, but the video is {video.width}×{video.height}."
                )
            if image.mode == "P":
                return np.array(image)
            ids = np.array(image if image.mode in ("L", "I;16") else image.convert("RGB").convert("L"))
    except (OSError, Image.DecompressionBombError) as cause:
        raise LabelError(f"{path} is not a readable image.") from cause
    return ids // VOID if np.isin(ids, (0, VOID)).all() else ids
