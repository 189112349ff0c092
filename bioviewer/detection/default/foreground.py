"""Evidence, pixel by pixel, that something moves otherwise than the background."""

from collections.abc import Sequence
from functools import reduce

import cv2
import numpy as np

from bioviewer.detection.default.scenery import speed_against_scenery
from bioviewer.motion.camera import background_speed, camera_flow, inverse, is_mostly_bare
from bioviewer.motion.flow import length, pull, reverse
from bioviewer.motion.shots import Shot

VELOCITY_MEMORY = 0.35  # seconds: long enough for ripples and leaves to cancel themselves
EVIDENCE_MEMORY = 0.18
NOISE_FACTOR = 3.0
SLOWEST = 0.5  # pixels a second
GREY_NOISE = 1.0
DRIFT = 3.0  # pixels a second, at which water and parallax may creep however clean the flow


def foreground(shot: Shot) -> list[np.ndarray]:
    """A map from 0 to 1 for each step of a shot of two steps or more.

    A pixel counts if it keeps moving against the background, and if its own flow predicts its
    brightness better than the camera's does. The second test removes the halo that flow smears
    around every mover.
    """
    keep = np.exp(-np.diff(shot.times) / EVIDENCE_MEMORY)
    evidence: list[np.ndarray] = []
    weight, scatters = 1.0, _scatter_speeds(shot)
    for step, velocity in enumerate(_steady_velocities(shot)):
        back = reverse(shot.flows[step - 1]) if step else None
        size = shot.pictures[0].shape[::-1]
        speed: np.ndarray = cv2.resize(length(velocity), size)
        # Averaging cannot add noise, so any more is an animal's own speed, smeared over bare ground.
        typical = min(background_speed(speed, shot.textures[step]), scatters[step] + DRIFT)
        noise = NOISE_FACTOR * typical + SLOWEST
        if not is_mostly_bare(shot.textures[step]):  # There, what moves along the border is the animal's own flow.
            speed = cv2.resize(speed_against_scenery(velocity, noise), size)
        gain = _gain_over_camera(shot, step, back)
        speed *= speed
        evidence.append(speed * gain / ((speed + noise**2) * (gain + GREY_NOISE)))
        if back is not None:
            weight = 1 + keep[step - 1] * weight
            evidence[-1] = _blend(evidence[-1], evidence[-2], back, 1 - 1 / weight)
    _smooth_backwards(evidence, shot.flows, keep)
    return evidence


def _scatter_speeds(shot: Shot) -> list[float]:
    """Around each step, the speed at which the background seems to move before any averaging."""
    times = np.array(shot.times)
    nearness = np.exp(-np.abs(times[:, None] - times[:-1]) / VELOCITY_MEMORY)
    return list((nearness @ shot.scatters / (nearness @ np.diff(times))).tolist())


def _steady_velocities(shot: Shot) -> list[np.ndarray]:
    """Velocity against the background at half size, averaged along the flow."""
    gaps = np.diff(shot.times)
    keep = np.exp(-gaps / VELOCITY_MEMORY)
    halved = [_halve(flow) for flow in shot.flows]
    velocities = [
        (flow - camera_flow(camera, flow.shape)) / float(gap)
        for flow, camera, gap in zip(halved, shot.cameras, gaps, strict=True)
    ]
    weight = 1.0
    for step, flow in enumerate(halved):
        flow /= 2
        weight = 1 + keep[step] * weight
        if step + 1 < len(halved):
            velocities[step + 1] = _blend(velocities[step + 1], velocities[step], reverse(flow), 1 - 1 / weight)
    velocities.append(pull(velocities[-1], reverse(halved[-1])))
    _smooth_backwards(velocities, halved, keep)
    return velocities


def _smooth_backwards(maps: list[np.ndarray], flows: Sequence[np.ndarray], keep: np.ndarray) -> None:
    for step in reversed(range(len(flows))):
        maps[step] = _blend(maps[step], maps[step + 1], flows[step], keep[step])


def _blend(own: np.ndarray, neighbour: np.ndarray, flow: np.ndarray, share: float) -> np.ndarray:
    return cv2.addWeighted(own, 1 - share, pull(neighbour, flow), share, 0)


def _gain_over_camera(shot: Shot, step: int, back: np.ndarray | None) -> np.ndarray:
    """By how many grey levels flow beats the camera.

    Each takes its better neighbour in time: background about to be covered is still visible the other way.
    """
    picture = shot.pictures[step]
    neighbours = []
    if step < len(shot.flows):
        neighbours.append((shot.pictures[step + 1], camera_flow(shot.cameras[step], picture.shape), shot.flows[step]))
    if back is not None:
        neighbours.append(
            (shot.pictures[step - 1], camera_flow(inverse(shot.cameras[step - 1], picture.shape), picture.shape), back)
        )
    by_camera = reduce(cv2.min, [_error(picture, other, camera) for other, camera, _ in neighbours])
    by_flow = reduce(cv2.min, [_error(picture, other, flow) for other, _, flow in neighbours])
    return np.maximum(by_camera - by_flow, 0)


def _error(picture: np.ndarray, other: np.ndarray, flow: np.ndarray) -> np.ndarray:
    return cv2.boxFilter(cv2.absdiff(picture, pull(other, flow)), cv2.CV_32F, (3, 3))


def _halve(field: np.ndarray) -> np.ndarray:
    return cv2.resize(field, (field.shape[1] // 2, field.shape[0] // 2), interpolation=cv2.INTER_AREA)
