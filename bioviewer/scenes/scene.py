"""Actors in a room, seen by a camera that can pan, zoom and roll."""

from cmath import exp
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from bioviewer.scenes.actors import Actor
from bioviewer.scenes.nuisances import Effect
from bioviewer.scenes.sprites import Colour, Placed, affine, bounds, mottled
from bioviewer.video.writing import write_video

ROOM_WIDTH, ROOM_HEIGHT = 960, 540
FLOOR = 390


@dataclass(frozen=True)
class Camera:
    pan: complex = 0
    """Scene pixels a second."""
    zoom: float = 0
    """Growth in log scale a second."""
    roll: float = 0
    """Radians a second."""
    shake: float = 0
    """Scene pixels."""


@dataclass(frozen=True)
class Scene:
    actors: Sequence[Actor]
    seconds: float = 3
    camera: Camera = Camera()
    fps: float = 30
    size: tuple[int, int] = (640, 360)
    seed: int = 0
    shelves: Sequence[tuple[int, int, int]] = ()
    """Left, right and top of each."""
    bare: Colour | None = None
    """A plain colour in place of the room."""
    effects: Sequence[Effect] = ()
    repeats: int = 1
    """How many times each picture is shown."""

    @property
    def frame_count(self) -> int:
        return round(self.seconds * self.fps)

    def picture(self, frame: int) -> np.ndarray:
        view = affine(*self.view(frame))
        picture = cv2.warpAffine(self._room, view, self.size, borderMode=cv2.BORDER_REFLECT)
        for actor in self.actors:
            for piece in self._pieces(actor, frame):
                piece.draw(picture)
        for effect in self.effects:
            picture = effect(picture, self.time(frame))
        return picture

    def time(self, frame: int) -> float:
        return (frame - frame % self.repeats) / self.fps

    def box(self, actor: Actor, frame: int) -> np.ndarray:
        """The actor's true box; it has no area while the actor is out of view."""
        return bounds(np.concatenate([piece.outline for piece in self._pieces(actor, frame)]), self.size[::-1])

    def write(self, path: Path) -> Path:
        write_video(path, map(self.picture, range(self.frame_count)), self.fps)
        return path

    def view(self, frame: int) -> tuple[complex, complex]:
        """(turn, shift): the scene's point z shows at `turn * z + shift`."""
        time = self.time(frame)
        turn = self.size[0] / ROOM_WIDTH * exp(complex(self.camera.zoom, self.camera.roll) * time)
        looks_at = complex(ROOM_WIDTH, ROOM_HEIGHT) / 2 + self.camera.pan * time
        looks_at += self.camera.shake * (exp(17j * time) + exp(-29j * time)) / 2
        return turn, complex(*self.size) / 2 - turn * looks_at

    def _pieces(self, actor: Actor, frame: int) -> list[Placed]:
        turn, shift = self.view(frame)
        return [Placed(p.sprite, turn * p.position + shift, turn * p.turn) for p in actor.pose(self.time(frame))]

    @cached_property
    def _room(self) -> np.ndarray:
        if self.bare:
            return np.full((ROOM_HEIGHT, ROOM_WIDTH, 3), self.bare, np.uint8)
        room = mottled(ROOM_WIDTH, ROOM_HEIGHT, (196, 202, 200), self.seed + 100, contrast=7)
        room[FLOOR:] = mottled(ROOM_WIDTH, ROOM_HEIGHT - FLOOR, (150, 122, 94), self.seed + 101, contrast=9)
        room[FLOOR - 12 : FLOOR] = (228, 226, 218)
        for left, right, top in self.shelves:
            room[top : top + 10, left:right] = (112, 86, 62)
        return room
