"""What moves or changes in a scene without being an animal."""

from cmath import rect
from collections.abc import Callable
from math import sin, tau

import cv2
import numpy as np

from bioviewer.motion.flow import pixel_grid, pull
from bioviewer.scenes.actors import Actor
from bioviewer.scenes.sprites import Placed, capsule, mottled
from bioviewer.vocabulary import Category

Effect = Callable[[np.ndarray, float], np.ndarray]
"""From a picture and its time to another picture."""


def post(foot: complex, width: float = 40, drift: float = 0, seed: int = 0) -> Actor:
    """A trunk in the foreground. To a travelling camera it seems to `drift` against the far wall."""
    trunk = capsule(700, width / 2, (88, 74, 60), seed)
    return Actor("post", Category.NONBIO_STILL, lambda time: [Placed(trunk, foot + drift * time - 700j)])


def foliage(centre: complex, radius: float = 110, seed: int = 0) -> Actor:
    """Leaves that each sway at their own pace, on a branch that sways too."""
    random = np.random.default_rng(seed)
    leaves = [capsule(22, 7, (50 + 8 * shade, 100 + 12 * shade, 44), seed + shade) for shade in range(6)]
    places = centre + radius * np.sqrt(random.random(150)) * np.exp(1j * tau * random.random(150))
    rates, phases = random.uniform(0.6, 2, 150), random.uniform(0, tau, 150)

    def pose(time: float) -> list[Placed]:
        return [
            Placed(
                leaves[n % 6],
                place + 9 * sin(3 * time + place.imag / 90),
                rect(1, phase + 0.5 * sin(tau * rate * time + phase)),
            )
            for n, (place, rate, phase) in enumerate(zip(places, rates, phases, strict=True))
        ]

    return Actor("foliage", Category.NONBIO_OSCILLATION, pose)


def water(picture: np.ndarray, time: float) -> np.ndarray:
    """The top third ripples and drifts."""
    height, width = picture.shape[0] // 3, picture.shape[1]
    x, y = np.moveaxis(pixel_grid(height, width), 2, 0) * 640 / width
    ripples = np.dstack([3 * np.sin(y / 4 + 5 * time + x / 50) - 12 * time, 2 * np.sin(x / 13 - 4 * time + y / 6)])
    surface = pull(mottled(width, height, (60, 100, 130), 1), (ripples * width / 640).astype(np.float32))
    return np.vstack([surface, picture[height:]])


def shadows(picture: np.ndarray, time: float) -> np.ndarray:
    """Soft shadows of branches sway over everything."""
    shade = cv2.resize(mottled(80, 45, (128, 128, 128), 2, contrast=60), picture.shape[1::-1])
    sway = np.full((*picture.shape[:2], 2), (sin(2.5 * time), 0.4 * sin(4 * time)), np.float32) * picture.shape[1] / 60
    return (picture * (0.7 + pull(shade, sway) * np.float32(0.3 / 255))).astype(np.uint8)


def flicker(picture: np.ndarray, time: float) -> np.ndarray:
    return cv2.convertScaleAbs(picture, alpha=0.9 + 0.1 * sin(tau * 7 * time))


def exposure(picture: np.ndarray, time: float) -> np.ndarray:
    """The picture darkens by half within a few frames, and slowly recovers."""
    return cv2.convertScaleAbs(picture, alpha=float(np.interp(time, (1, 1.15, 3), (1, 0.5, 1))))


def clock(picture: np.ndarray, time: float) -> np.ndarray:
    size = picture.shape[0] / 360
    picture[: round(34 * size)] = 0
    place = round(300 * size), round(26 * size)
    return cv2.putText(
        picture, f"21C  03:14:{7 + time:06.3f}", place, cv2.FONT_HERSHEY_SIMPLEX, 0.8 * size, (255,) * 3, 2
    )


def grain(picture: np.ndarray, time: float) -> np.ndarray:
    """A sensor's noise."""
    noise = np.random.default_rng(round(1000 * time)).standard_normal(picture.shape[:2], np.float32)
    return np.clip(picture + 3 * noise[..., None], 0, 255).astype(np.uint8)
