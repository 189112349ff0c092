"""Measure the motion of a run of pictures, and cut it where the shot changes."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import cv2
import numpy as np

from bioviewer.motion.camera import SPARSE, CameraFitter, camera_flow, texture
from bioviewer.motion.flow import dense_flow, double, flow_solver, halve, median, pull
from bioviewer.motion.steps import Step

PATCH_STRIDE = 3
SOFTENING = np.array([1, 4, 1], np.float32) / 6
SMALL_ERROR = 4  # grey levels
CUT_LIKENESS = 0.5
FOLLOWED_LIKENESS = 0.8
FLAT_VARIANCE = 25.0
COMPARED_AREA = 2800  # pixels


@dataclass
class Shot:
    """Steps of one continuous take. Flows, errors and cameras lead from each step to the next."""

    frames: list[int] = field(default_factory=list)
    times: list[float] = field(default_factory=list)
    pictures: list[np.ndarray] = field(default_factory=list)
    textures: list[np.ndarray] = field(default_factory=list)
    flows: list[np.ndarray] = field(default_factory=list)
    """At half size, and in those pixels. Finer flow costs twice as much, and follows noise on plain ground."""
    errors: list[tuple[np.ndarray, np.ndarray]] = field(default_factory=list)
    """At half size: by how many grey levels the camera, and the flow, fail to predict the next picture."""
    cameras: list[np.ndarray] = field(default_factory=list)
    scatters: list[float] = field(default_factory=list)
    """How far the background's flow typically strays from the camera's, in pixels."""
    moving_steps: int = 0


def split_into_shots(steps: Iterable[Step]) -> Iterator[Shot]:
    shot, solver = Shot(), flow_solver(patch_stride=PATCH_STRIDE)
    for frame, time, picture, is_quiet in steps:
        if not shot.flows:
            fitter, nothing = CameraFitter(picture.shape), np.zeros(halve(picture).shape, np.float32)
            no_flow = np.dstack([nothing, nothing])
        if shot.pictures and is_quiet:
            shot.flows.append(no_flow)
            shot.errors.append((nothing, nothing))
            shot.cameras.append(np.zeros((6, 2), np.float32))
            shot.scatters.append(0)
        elif shot.pictures:
            before = shot.pictures[-1]
            half_flow = dense_flow(halve(before), halve(picture), solver=solver)
            camera, scatter = fitter.fit(before, picture, flow := double(2 * half_flow), shot.textures[-1])
            of_camera = camera_flow(camera, picture.shape)
            errors = _errors(before, pull(picture, of_camera), pull(picture, flow))
            if cv2.mean(errors[1])[0] > SMALL_ERROR and is_cut(before, picture, flow, of_camera):
                yield shot
                shot = Shot()
            else:
                shot.flows.append(half_flow)
                shot.errors.append(errors)
                shot.cameras.append(camera)
                shot.scatters.append(scatter)
                shot.moving_steps += 1
        shot.frames.append(frame)
        shot.times.append(time)
        shot.pictures.append(picture)
        shot.textures.append(shot.textures[-1] if is_quiet else texture(picture))
    yield shot


def _errors(picture: np.ndarray, by_camera: np.ndarray, by_flow: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Compared at full size, where fur and thin limbs still show, once any change of exposure is undone."""
    exposure = float(median(((picture[SPARSE] + 1.0) / (by_camera[SPARSE] + 1.0)).ravel()))

    def error(predicted: np.ndarray) -> np.ndarray:
        difference = cv2.absdiff(picture, cv2.convertScaleAbs(predicted, alpha=exposure))
        return halve(cv2.sepFilter2D(difference, cv2.CV_32F, SOFTENING, SOFTENING))

    return error(by_camera), error(by_flow)


def is_cut(before: np.ndarray, after: np.ndarray, flow: np.ndarray, camera: np.ndarray) -> bool:
    """Whether neither the camera's flow nor free flow can turn one picture into the other."""
    followed = pull(after, flow)
    if cv2.norm(before, followed, cv2.NORM_L1) < SMALL_ERROR * before.size:
        return False
    return _likeness(before, pull(after, camera)) < CUT_LIKENESS and _likeness(before, followed) < FOLLOWED_LIKENESS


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
