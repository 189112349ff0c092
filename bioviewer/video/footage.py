"""A run of frames, as a method sees it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from bioviewer.video.base import Reader, Size, Video


@dataclass(frozen=True)
class Footage:
    video: Video
    frames: range
    reader: Reader
    reached: Callable[[int], None]
    """Reports progress, and raises if the work has been cancelled."""

    def grey(self, frame: int, size: Size) -> np.ndarray:
        self.reached(frame)
        return self.reader.grey(frame, size)

    def check(self) -> None:
        """Call this often in slow work that follows the reading."""
        self.reached(self.frames.stop)
