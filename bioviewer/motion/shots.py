"""Measure the motion of a run of pictures, and cut it where the shot changes."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import cv2
import numpy as np

from bioviewer.motion.camera import CameraFitter, camera_flow, texture
from bioviewer.motion.flow import dense_flow, pull

CUT_LIKENESS = 0.5
FLAT_VARIANCE = 25.0
COMPARED_AREA = 2800  # pixels


@dataclass
class Shot:
    """Steps of one continuous take. Flows and cameras lead from each step to the next."""

    frames: list[int] = field(default_factory=list)
    times: list[float] = field(default_factory=list)
    pictures: list[np.ndarray] = field(default_factory=list)
    textures: list[np.ndarray] = field(default_factory=list)
    flows: list[np.ndarray] = field(default_factory=list)
    cameras: list[np.ndarray] = field(default_factory=list)


def split_into_shots(steps: Iterable[tuple[int, float, np.ndarray]]) -> Iterator[Shot]:
    """The shots among (frame, time, grey picture) steps."""
    shot = Shot()
    for frame, time, picture in steps:
        if shot.pictures:
            if not shot.flows:
                fitter = CameraFitter(picture.shape)
            flow = dense_flow(shot.pictures[-1], picture)
            camera = fitter.fit(flow, shot.textures[-1])
            if is_cut(shot.pictures[-1], picture, flow, camera_flow(camera, picture.shape)):
                yield shot
                shot = Shot()
            else:
                shot.flows.append(flow)
                shot.cameras.append(camera)
        shot.frames.append(frame)
        shot.times.append(time)
        shot.pictures.append(picture)
        shot.textures.append(texture(picture))
    yield shot


def is_cut(before: np.ndarray, after: np.ndarray, flow: np.ndarray, camera: np.ndarray) -> bool:
    """Whether neither the camera's flow nor free flow can turn one picture into the other."""
    return _likeness(before, pull(after, camera)) < CUT_LIKENESS and _likeness(before, pull(after, flow)) < 0.8


def _likeness(first: np.ndarray, second: np.ndarray) -> float:
    """Correlation of the pictures' mid-sized detail: blind to exposure, and 1 for two blank pictures."""
    a, b = (_detail(picture) for picture in (first, second))
    floor = FLAT_VARIANCE * a.size
    return float((a @ b + floor) / np.sqrt((a @ a + floor) * (b @ b + floor)))


def _detail(picture: np.ndarray) -> np.ndarray:
    shrink = np.sqrt(COMPARED_AREA / picture.size)
    small = cv2.resize(cv2.pyrDown(picture), None, fx=2 * shrink, fy=2 * shrink, interpolation=cv2.INTER_AREA).astype(
        np.float32
    )
    return (small - cv2.blur(small, (9, 9))).ravel()
