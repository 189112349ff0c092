"""Textured rigid pieces, and placing them in a picture. Points are complex numbers x + iy."""

from dataclasses import dataclass

import cv2
import numpy as np

Colour = tuple[int, int, int]


def mottled(width: int, height: int, colour: Colour, seed: int, contrast: float = 22) -> np.ndarray:
    """An RGB texture with detail at several sizes, so that flow can be measured on it."""
    random = np.random.default_rng(seed)
    shade = np.zeros((height, width), np.float32)
    for grain in (4, 9, 24):
        noise = random.standard_normal((height // grain + 2, width // grain + 2), np.float32)
        shade += cv2.resize(noise, (width, height), interpolation=cv2.INTER_CUBIC)
    return np.clip(np.array(colour) + contrast / 1.5 * shade[..., None], 0, 255).astype(np.uint8)


@dataclass(frozen=True, eq=False)
class Sprite:
    pixels: np.ndarray
    """RGBA."""
    pivot: complex
    outline: np.ndarray
    """Corners, relative to the pivot."""


def polygon(corners: np.ndarray | list[complex], colour: Colour, seed: int, contrast: float = 22) -> Sprite:
    outline = np.asarray(corners, complex)
    pivot = 2 + 2j - complex(outline.real.min(), outline.imag.min())
    placed = np.stack([(outline + pivot).real, (outline + pivot).imag], axis=1)
    width, height = (placed.max(axis=0) + 3).astype(int)
    alpha = np.zeros((height, width), np.uint8)
    cv2.fillPoly(alpha, [np.rint(placed * 16).astype(np.int32)], (255,), cv2.LINE_AA, 4)
    return Sprite(np.dstack([mottled(width, height, colour, seed, contrast), alpha]), pivot, outline)


def capsule(length: float, radius: float, colour: Colour, seed: int, contrast: float = 22) -> Sprite:
    """A limb that hangs down from its pivot; with no length, a disc."""
    half_circle = radius * np.exp(1j * np.linspace(0, np.pi, 16))
    return polygon(np.concatenate([-half_circle, half_circle + 1j * length]), colour, seed, contrast)


@dataclass(frozen=True)
class Placed:
    """A sprite whose point z, relative to its pivot, lands at `position + turn * z`."""

    sprite: Sprite
    position: complex
    turn: complex = 1

    @property
    def outline(self) -> np.ndarray:
        return self.position + self.turn * self.sprite.outline

    def draw(self, picture: np.ndarray) -> None:
        x, y, width, height = bounds(self.outline + np.array([[-2 - 2j], [2 + 2j]]), picture.shape).astype(int)
        if width and height:
            shift = self.position - self.turn * self.sprite.pivot - complex(x, y)
            pixels = cv2.warpAffine(self.sprite.pixels, affine(self.turn, shift), (width, height))
            alpha = pixels[..., 3] / np.float32(255)
            under = picture[y : y + height, x : x + width]
            under[:] = cv2.blendLinear(np.ascontiguousarray(pixels[..., :3]), under, alpha, 1 - alpha)


def affine(turn: complex, shift: complex) -> np.ndarray:
    return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]], float)


def bounds(points: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """The points' box, cut to a picture of `shape`."""
    left, right = np.clip([points.real.min(), points.real.max()], 0, shape[1])
    top, bottom = np.clip([points.imag.min(), points.imag.max()], 0, shape[0])
    return np.array([left, top, right - left, bottom - top])
