"""What the rest of the program knows about a video."""

import os
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import cv2
import numpy as np

Size = tuple[int, int]

# OpenCV itself heeds this variable only where it runs on pthreads: not on Windows or macOS.
if os.environ.get("OPENCV_FOR_THREADS_NUM") == "1":
    cv2.setNumThreads(0)


class Reader(ABC):
    """Gives pictures by frame number, fastest in rising order. Use each from one thread."""

    damaged: bool = False
    """Whether a frame read so far failed to decode cleanly."""

    @abstractmethod
    def picture(self, frame: int, size: Size | None = None) -> np.ndarray:
        """The upright frame as (height, width, 3) RGB bytes, scaled to `size` = (width, height)."""

    def grey(self, frame: int, size: Size) -> np.ndarray:
        """The same as (height, width) bytes."""
        return cv2.cvtColor(self.picture(frame, size), cv2.COLOR_RGB2GRAY)

    def close(self) -> None:  # noqa: B027 - only some readers hold a file open
        pass

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


@dataclass(frozen=True, eq=False)
class Video(ABC):
    path: Path
    fingerprint: str
    """Identifies the content, whatever the file is called."""
    times: np.ndarray
    """Seconds from the first frame, one for each frame."""
    width: int
    height: int
    pixel_aspect: float
    """A pixel's width over its height; applied on screen only."""
    incomplete: bool
    """Whether the file ends before it should."""

    @property
    def frame_count(self) -> int:
        return len(self.times)

    @cached_property
    def fps(self) -> float:
        """The mean rate, for display: everything timed uses `times`."""
        return (self.frame_count - 1) / float(self.times[-1]) if self.times[-1] > 0 else 1.0

    @property
    def duration(self) -> float:
        return float(self.times[-1]) + 1 / self.fps

    def frame_at(self, seconds: float) -> int:
        """The frame on screen at a time."""
        return max(int(np.searchsorted(self.times, seconds + 1e-6, side="right")) - 1, 0)

    @cached_property
    def seek_points(self) -> np.ndarray:
        """Frames that can be read without decoding earlier ones."""
        return np.arange(self.frame_count)

    @abstractmethod
    def reader(self, *, threads: int = 0) -> Reader:
        """A new reader that decodes on `threads` threads, or on every core for 0."""

    def check_frame(self, frame: int) -> None:
        if not 0 <= frame < self.frame_count:
            raise IndexError(f"{self.path.name} has frames 0 to {self.frame_count - 1}, not {frame}.")
