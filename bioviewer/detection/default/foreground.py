"""Evidence, pixel by pixel, that something moves otherwise than the background. Maps are at half size."""

from functools import reduce

import cv2
import numpy as np

from bioviewer.detection.default.scenery import speed_against_scenery
from bioviewer.detection.default.slip import slip
from bioviewer.motion.camera import background_speed, camera_flow, inverse, is_mostly_bare
from bioviewer.motion.flow import double, length, pull, reverse
from bioviewer.motion.shots import Shot

VELOCITY_MEMORY = 0.35  # seconds: long enough for ripples and leaves to cancel themselves
EVIDENCE_MEMORY = 0.2
NOISE_FACTOR = 3.0
GREY_NOISE = 1.0
# In the whole picture's pixels a second.
SLOWEST = 0.5
DRIFT = 3.0  # at which water and parallax may creep however clean the flow
LOST_FLOW = 20.0  # background that seems this fast is plain ground, where flow is lost, more than it is noise


def foreground(shot: Shot) -> list[np.ndarray]:
    """A map from 0 to 1 for each step of a shot of two steps or more.

    A pixel counts if it keeps moving against the background, and if its own flow predicts its
    brightness better than the camera's does. The second test removes the halo that flow smears
    around every mover.
    """
    gaps, backs = np.diff(shot.times), [reverse(flow) for flow in shot.flows]
    velocities = [
        (2 * flow - camera_flow(camera, flow.shape)) / gap
        for flow, camera, gap in zip(shot.flows, shot.cameras, gaps.tolist(), strict=True)
    ]
    velocities.append(pull(velocities[-1], backs[-1]))
    _average_along(velocities, shot.flows, backs, np.exp(-gaps / VELOCITY_MEMORY))
    evidence = []
    for step, scatter in enumerate(_scatter_speeds(shot)):
        velocity, textured, gain = velocities[step], shot.textures[step], _gain_over_camera(shot, step, backs)
        # Where nearly all is bare, what spreads over the picture is the animal's own flow.
        has_ground = not is_mostly_bare(textured)
        if has_ground and (missed := slip(velocity, DRIFT)).any():
            velocity -= camera_flow(missed, velocity.shape)
        speed = length(velocity)
        # Averaging cannot add noise, so any more is an animal's own speed, smeared over bare ground.
        typical = min(background_speed(double(speed), textured), scatter + DRIFT)
        noise = NOISE_FACTOR * typical / (1 + typical / LOST_FLOW) + SLOWEST
        square = (speed_against_scenery(velocity, noise) if has_ground else speed) ** 2
        evidence.append(square * gain / ((square + noise**2) * (gain + GREY_NOISE)))
    _average_along(evidence, shot.flows, backs, np.exp(-gaps / EVIDENCE_MEMORY))
    return evidence


def _scatter_speeds(shot: Shot) -> list[float]:
    """Around each step, the speed at which the background seems to move before any averaging."""
    times = np.array(shot.times)
    nearness = np.exp(-np.abs(times[:, None] - times[:-1]) / VELOCITY_MEMORY)
    return list((nearness @ shot.scatters / (nearness @ np.diff(times))).tolist())


def _average_along(maps: list[np.ndarray], flows: list[np.ndarray], backs: list[np.ndarray], keep: np.ndarray) -> None:
    """In place, following the flow forwards in time and then backwards."""
    weight = 1.0
    for step, back in enumerate(backs):
        weight = 1 + keep[step] * weight
        maps[step + 1] = _blend(maps[step + 1], maps[step], back, 1 - 1 / weight)
    for step in reversed(range(len(flows))):
        maps[step] = _blend(maps[step], maps[step + 1], flows[step], keep[step])


def _blend(own: np.ndarray, neighbour: np.ndarray, flow: np.ndarray, share: float) -> np.ndarray:
    return cv2.addWeighted(own, 1 - share, pull(neighbour, flow), share, 0)


def _gain_over_camera(shot: Shot, step: int, backs: list[np.ndarray]) -> np.ndarray:
    """By how many grey levels flow beats the camera.

    Each takes its better neighbour in time: background about to be covered is still visible the other way.
    """
    errors = shot.errors[step : step + 1]
    if step:
        (by_camera, by_flow), back = shot.errors[step - 1], backs[step - 1]
        undone = camera_flow(inverse(shot.cameras[step - 1], shot.pictures[0].shape) / 2, back.shape)
        errors.append((pull(by_camera, undone), pull(by_flow, back)))
    by_camera, by_flow = (reduce(cv2.min, both_ways) for both_ways in zip(*errors, strict=True))
    return np.maximum(by_camera - by_flow, 0)
