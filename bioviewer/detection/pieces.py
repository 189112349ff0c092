"""One chunk's objects in every frame: what every method hands on to be stitched and measured."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from bioviewer.boxes import ellipses, interpolate
from bioviewer.video import Video

NONE = np.empty(0, int)


class Steps(Protocol):
    """The frames that a method looked at, and the height and width at which it did."""

    shape: np.ndarray
    frames: np.ndarray
    times: np.ndarray
    starts_shot: np.ndarray


@dataclass
class Pieces:
    """In the video's own pixels."""

    rows: np.ndarray
    """Of `row_type`: one for each object in each frame, by object and then frame."""
    camera_steps: np.ndarray
    """(frames, 2) complex a, b: from each frame to the next, the background at z moves by a·z + b."""
    cuts: np.ndarray
    """Frames that start a new shot."""
    windows: np.ndarray
    """Frames that start one of the report's adaptive windows."""


def row_type(cues: int) -> np.dtype:
    return np.dtype([("frame", "i4"), ("track", "i4"), ("box", "f4", 4), ("ellipse", "f4", 5), ("cues", "f4", (cues,))])


def shaped_rows(
    row: np.dtype, identity: int, frames: np.ndarray, extents: np.ndarray, shape: np.ndarray, video: Video
) -> np.ndarray:
    """Rows for every frame from the first to the last of `frames`, still without their cues.

    `extents` has the box, mean x, y and covariance xx, xy, yy at each of `frames`, in a picture of `shape`.
    """
    size = np.array([video.width, video.height])
    x, y = size / shape[::-1]
    rows = np.zeros(frames[-1] + 1 - frames[0], row)
    rows["frame"], rows["track"] = np.arange(frames[0], frames[-1] + 1), identity
    extents = interpolate(video.times[rows["frame"]], video.times[frames], extents) * (
        x,
        y,
        x,
        y,
        x,
        y,
        x * x,
        x * y,
        y * y,
    )
    low = np.clip(extents[:, :2], 0, size - 1)
    high = np.clip(extents[:, :2] + extents[:, 2:4], low + 1, size)
    rows["box"], rows["ellipse"] = np.hstack([low, high - low]), ellipses(extents[:, 4:])
    return rows


def gather(
    parts: list[np.ndarray],
    row: np.dtype,
    steps: Steps,
    camera_steps: np.ndarray,
    video: Video,
    windows: np.ndarray = NONE,
) -> Pieces:
    """The objects' rows together, with the camera's motion shared out over the frames of each step."""
    gaps = np.diff(steps.frames, append=steps.frames[-1] + 1)
    per_frame = camera_steps * (1, video.width / steps.shape[1]) / gaps[:, None]
    rows = np.concatenate([np.empty(0, row), *parts])
    return Pieces(rows, np.repeat(per_frame, gaps, axis=0), steps.frames[steps.starts_shot][1:], windows)
