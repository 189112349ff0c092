"""An object's pixels in one frame."""

from typing import Annotated, Self

import cv2
import numpy as np
from pydantic import Field, model_validator

from bioviewer.labels.values import MOST_PIXELS, Box, Side, Value

Corner = Annotated[int, Field(ge=-MOST_PIXELS, le=MOST_PIXELS)]


class Mask(Value):
    crop: tuple[Corner, Corner, Side, Side] = Field(
        description="x, y, width, height of the pixels that the runs cover."
    )
    runs: tuple[Annotated[int, Field(ge=0)], ...] = Field(
        description="Lengths of background and object in turn, background first, row by row."
    )

    @model_validator(mode="after")
    def _runs_fill_the_crop(self) -> Self:
        if sum(self.runs) != self.crop[2] * self.crop[3]:
            raise ValueError("a mask's runs must add up to its crop's area")
        return self

    @classmethod
    def of(cls, pixels: np.ndarray, left: int = 0, top: int = 0) -> Self | None:
        """From (height, width) truth values whose corner is at `left`, `top`; None if none is true."""
        x, y, width, height = cv2.boundingRect(pixels.astype(np.uint8))
        if not width:
            return None
        flat = pixels[y : y + height, x : x + width].astype(bool).ravel()
        edges = np.flatnonzero(np.diff(flat, prepend=False))
        runs = np.diff(edges, prepend=0, append=len(flat))
        return cls(crop=(left + x, top + y, width, height), runs=tuple(runs.tolist()))

    def cropped(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.runs)) % 2 == 1, self.runs).reshape(self.crop[3], self.crop[2])

    def pixels(self, width: int, height: int) -> np.ndarray:
        """Over a whole frame of this size."""
        shift = np.array([[1, 0, self.crop[0]], [0, 1, self.crop[1]]], float)
        return cv2.warpAffine(self.cropped().view(np.uint8), shift, (width, height), flags=cv2.INTER_NEAREST) > 0

    def carried(self, before: Box, after: Box) -> "Mask":
        """Moved and stretched as its box was."""
        scale = np.divide(after[2:], before[2:])
        left, top = np.round(after[:2] + scale * np.subtract(self.crop[:2], before[:2])).astype(int).tolist()
        size = np.clip(np.round(scale * self.crop[2:]), 1, MOST_PIXELS).astype(int).tolist()
        stretched = cv2.resize(self.cropped().view(np.uint8), size, interpolation=cv2.INTER_NEAREST_EXACT)
        return Mask.of(stretched, left, top) or self
