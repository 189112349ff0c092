"""The lanes' scale of time: the timeline's, until it is zoomed."""

from dataclasses import dataclass, replace

import numpy as np

from bioviewer.gui.panels.timeline import MARGIN
from bioviewer.video import Video

FEWEST_FRAMES = 20


@dataclass(frozen=True)
class Axis:
    video: Video
    width: int
    start: float = 0
    """Seconds at the left edge."""
    zoom: float = 1

    @property
    def whole(self) -> float:
        return max(float(self.video.times[-1]), 1e-9)

    @property
    def seconds(self) -> float:
        return self.whole / self.zoom

    @property
    def pixels(self) -> int:
        return max(self.width - 2 * MARGIN, 1)

    def x_at(self, time: float) -> float:
        return float(self.xs_at(np.array(time)))

    def xs_at(self, times: np.ndarray) -> np.ndarray:
        return MARGIN + (np.minimum(times, self.whole) - self.start) / self.seconds * self.pixels

    def time_at(self, x: float) -> float:
        return self.start + (x - MARGIN) / self.pixels * self.seconds

    def frame_at(self, x: float) -> int:
        """The nearest."""
        return self.video.frame_at(self.time_at(x) + 0.5 / self.video.fps)

    def from_time(self, start: float) -> "Axis":
        return replace(self, start=min(max(start, 0), self.whole - self.seconds))

    def zoomed(self, factor: float, about_x: float) -> "Axis":
        zoom = max(min(self.zoom * factor, self.video.frame_count / FEWEST_FRAMES), 1)
        closer = replace(self, zoom=zoom)
        return closer.from_time(self.start + self.time_at(about_x) - closer.time_at(about_x))

    def showing(self, time: float) -> "Axis":
        """Turned on a page, if the time is out of view."""
        is_in_view = self.start - 1e-6 <= time <= self.start + self.seconds + 1e-6
        return self if is_in_view else self.from_time(time - self.seconds / 5)
