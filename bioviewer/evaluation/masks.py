"""Truth from a folder of masks as DAVIS and CAD publish them: `00000.png`, one for each checked frame."""

from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from bioviewer.errors import LabelError
from bioviewer.evaluation.truth import Truth
from bioviewer.labels.formats.davis import files_in
from bioviewer.labels.formats.pixels import VOID, read_ids
from bioviewer.labels.formats.reading import last_number
from bioviewer.video import Video
from bioviewer.vocabulary import CameraMotion, Category


def truth_from_masks(folder: Path, video: Video, camera_motion: CameraMotion | None = None) -> Truth:
    """Every object in the masks counts as biolocomotion."""
    paths = {_frame_of(path, video): path for path in files_in(folder)}
    read = lru_cache(maxsize=1)(lambda frame: _read(paths[frame], video))
    rows = [(frame, identity) for frame in sorted(paths) for identity in np.unique(read(frame)) if identity]

    def mask(row: int) -> np.ndarray:
        return read(rows[row][0]) == rows[row][1]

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
    frame = last_number(path.stem)
    if frame is None or frame >= video.frame_count:
        raise LabelError(f"{path} is not named after one of the frames 0 to {video.frame_count - 1}.")
    return frame


def _read(path: Path, video: Video) -> np.ndarray:
    ids = read_ids(path)
    if ids.shape != (video.height, video.width):
        raise LabelError(f"{path} is {ids.shape[1]}×{ids.shape[0]}, but the video is {video.width}×{video.height}.")
    return ids
