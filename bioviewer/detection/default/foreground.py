"""Evidence, pixel by pixel, that something moves otherwise than the background."""

from collections.abc import Sequence

import cv2
import numpy as np

from bioviewer.motion.camera import SPARSE, camera_flow, weighted_median
from bioviewer.motion.flow import length, pull, reverse
from bioviewer.motion.shots import Shot

VELOCITY_MEMORY = 0.2  # seconds: long enough for ripples and leaves to cancel themselves
EVIDENCE_MEMORY = 0.12
NOISE_FACTOR = 3.0
SLOWEST = 0.5  # pixels a second
GREY_NOISE = 1.0


def foreground(shot: Shot) -> list[np.ndarray]:
    """A map from 0 to 1 for each step of a shot of two steps or more.

    A pixel counts if it keeps moving against the background, and if its own flow predicts its
    brightness better than the camera's does. The second test removes the halo that flow smears
    around every mover.
    """
    shape = shot.pictures[0].shape
    gaps = np.diff(shot.times)
    coarse_flows = [_halve(flow) / 2 for flow in shot.flows]
    velocities = [
        _halve(flow - camera_flow(camera, shape)) / float(gap)
        for flow, camera, gap in zip(shot.flows, shot.cameras, gaps, strict=True)
    ]
    velocities.append(pull(velocities[-1], reverse(coarse_flows[-1])))
    average_along_flow(velocities, coarse_flows, np.exp(-gaps / VELOCITY_MEMORY))

    evidence = []
    for step, velocity in enumerate(velocities):
        speed: np.ndarray = cv2.resize(length(velocity), shape[::-1])
        noise = NOISE_FACTOR * weighted_median(speed[SPARSE].ravel(), shot.textures[step]) + SLOWEST
        gain = _gain_over_camera(shot, step)
        speed *= speed
        evidence.append(speed * gain / ((speed + noise**2) * (gain + GREY_NOISE)))
    average_along_flow(evidence, shot.flows, np.exp(-gaps / EVIDENCE_MEMORY))
    return evidence


def average_along_flow(maps: list[np.ndarray], flows: Sequence[np.ndarray], keep: np.ndarray) -> None:
    """Smooth the maps in place, forwards and then backwards, following each pixel as it moves."""
    weight = 1.0
    for step, flow in enumerate(flows):
        weight = 1 + keep[step] * weight
        carried = pull(maps[step], reverse(flow))
        maps[step + 1] = cv2.addWeighted(maps[step + 1], 1 / weight, carried, 1 - 1 / weight, 0)
    for step in reversed(range(len(flows))):
        carried = pull(maps[step + 1], flows[step])
        maps[step] = cv2.addWeighted(maps[step], 1 - keep[step], carried, keep[step], 0)


def _gain_over_camera(shot: Shot, step: int) -> np.ndarray:
    """By how many grey levels flow beats the camera. Each takes its better neighbour in time, since
    background that is about to be covered is still visible in the other direction."""
    picture = shot.pictures[step]
    neighbours = []
    if step < len(shot.flows):
        camera = camera_flow(shot.cameras[step], picture.shape)
        neighbours.append((shot.pictures[step + 1], camera, shot.flows[step]))
    if step > 0:
        camera = camera_flow(shot.cameras[step - 1], picture.shape)
        neighbours.append((shot.pictures[step - 1], reverse(camera), reverse(shot.flows[step - 1])))
    by_camera = np.minimum.reduce([_error(picture, other, camera) for other, camera, _ in neighbours])
    by_flow = np.minimum.reduce([_error(picture, other, flow) for other, _, flow in neighbours])
    return np.maximum(by_camera - by_flow, 0)


def _error(picture: np.ndarray, other: np.ndarray, flow: np.ndarray) -> np.ndarray:
    return cv2.boxFilter(cv2.absdiff(picture, pull(other, flow)), cv2.CV_32F, (3, 3))


def _halve(field: np.ndarray) -> np.ndarray:
    return cv2.resize(field, (field.shape[1] // 2, field.shape[0] // 2), interpolation=cv2.INTER_AREA)
