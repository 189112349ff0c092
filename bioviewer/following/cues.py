"""What a frame shows near an object: colour, and motion other than the camera's.

Measuring these is the slow part of following. They do not depend on the boxes drawn, so they are kept, and a
correction only has to weigh them again.
"""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from bioviewer.following.pictures import Pictures
from bioviewer.following.views import Shelf, View
from bioviewer.motion.camera import CameraFitter, camera_flow, texture
from bioviewer.motion.flow import dense_flow, length, pull
from bioviewer.motion.shots import is_cut
from bioviewer.motion.steps import SHORTEST_STEP, SIDES
from bioviewer.video import Video

OVERVIEW_AREA = 284 * 160  # pixels in which a whole frame's motion is measured
TILE_SIDE = 224  # pixels in which a small object's is
MOST_ENLARGEMENT = 1.5  # from there to an object's view
KEPT_PIXELS = 22_000_000  # 290 MB
FLOW_NOISE = 0.12  # pixels
COLOUR_NOISE = 3.0  # levels
CHANNEL_WEIGHTS = np.array([[1, 1.5, 1.5]], np.float32)
# Logarithms are kept as bytes, and flow as 16 bits.
LOG_STEPS, FLOW_STEPS = 40, 64


class Cues(NamedTuple):
    picture: np.ndarray
    """YCrCb."""
    drift: np.ndarray
    """Log speed against the background."""
    change: np.ndarray
    """Log difference from the neighbouring frames, once the camera's motion is undone."""
    flow: np.ndarray
    """To the frame that the object was followed from."""
    is_cut: bool
    """Whether that frame belongs to another shot."""
    grain: float
    """The video's pixels to one that these were measured at."""


class Measured(NamedTuple):
    picture: np.ndarray
    drift: np.ndarray
    change: np.ndarray
    flows: dict[int, np.ndarray]
    cuts: dict[int, bool]


class Clip:
    """A video's cues, at about 30 steps a second however many frames it has."""

    def __init__(self, video: Video) -> None:
        self.video = video
        self.whole = np.array([video.width, video.height])
        self.check: Callable[[], None] = lambda: None
        self._stride = int(np.ceil(SHORTEST_STEP * video.fps))
        self._overview = min(float(np.sqrt(OVERVIEW_AREA / self.whole.prod())), MOST_ENLARGEMENT)
        self._pictures = Pictures(video, self._stride)
        self._shelf: Shelf[Measured] = Shelf(KEPT_PIXELS, self.whole)

    def steps(self, start: int, stop: int) -> list[int]:
        """The frames to look at from `start` to `stop`, with both."""
        low, high = sorted((start, stop))
        steps = sorted({low, high, *range(low - low % -self._stride, high, self._stride)})
        return steps if start <= stop else steps[::-1]

    def cues(self, frame: int, view: View, came_from: int) -> Cues:
        self.check()
        neighbours = self._neighbours(frame, came_from)
        tile, measured = self._measured(frame, neighbours, view, backwards=came_from > frame)
        drift, change = (view.of(m, tile) * np.float32(1 / LOG_STEPS) for m in (measured.drift, measured.change))
        flow = view.of(measured.flows[came_from], tile) * np.float32(view.zoom / tile.zoom / FLOW_STEPS)
        return Cues(view.of(measured.picture, tile), drift, change, flow, measured.cuts[came_from], 1 / tile.zoom)

    def close(self) -> None:
        self._pictures.close()

    def _neighbours(self, frame: int, came_from: int) -> tuple[int, ...]:
        onward = frame + (self._stride if came_from < frame else -self._stride)
        return tuple(sorted({came_from, onward} if 0 <= onward < self.video.frame_count else {came_from}))

    def _measured(self, frame: int, neighbours: tuple[int, ...], view: View, backwards: bool) -> tuple[View, Measured]:
        # An object whose size hovers between two zooms may use either.
        zooms = [self._tile_zoom(view.zoom * slack) for slack in (1, 0.75, 1.33)]
        for zoom in zooms:
            if kept := self._shelf.find((frame, neighbours, zoom), view):
                return kept
        side = TILE_SIDE if zooms[0] > self._overview else OVERVIEW_AREA
        tile = view.surroundings(zooms[0], side, self.whole)
        tile = View(tile.corner, tile.zoom, (max(tile.size[0], SIDES[0]), max(tile.size[1], SIDES[0])))
        order = sorted((frame, *neighbours), reverse=backwards)
        pictures = {number: self._pictures.seen(number, tile, backwards, self.check) for number in order}
        return self._shelf.keep((frame, neighbours, tile.zoom), tile, _measure(pictures.pop(frame), pictures))

    def _tile_zoom(self, wanted: float) -> float:
        zoom = self._overview
        while zoom < 1 and wanted > MOST_ENLARGEMENT * zoom:
            zoom = min(2 * zoom, 1)
        return zoom


def _measure(picture: np.ndarray, neighbours: dict[int, np.ndarray]) -> Measured:
    grey = cv2.extractChannel(picture, 0)
    textured = texture(grey)
    flows, cuts, speeds, differences = {}, {}, [], []
    for number, other in neighbours.items():
        other_grey = cv2.extractChannel(other, 0)
        flow = dense_flow(grey, other_grey)
        camera = camera_flow(CameraFitter(grey.shape).fit(grey, other_grey, flow, textured)[0], grey.shape)
        flows[number], cuts[number] = (flow * FLOW_STEPS).astype(np.int16), is_cut(grey, other_grey, flow, camera)
        speeds.append(length(flow - camera))
        differences.append(cv2.transform(cv2.absdiff(picture, pull(other, camera)), CHANNEL_WEIGHTS))
    # Background that the object has just left, or is about to cover, differs from one neighbour only.
    speed, difference = np.minimum.reduce(speeds), cv2.blur(np.minimum.reduce(differences), (3, 3))
    drift, change = (
        cv2.convertScaleAbs(np.log1p(values / np.float32(noise)), alpha=LOG_STEPS)
        for values, noise in ((speed, FLOW_NOISE), (difference, COLOUR_NOISE))
    )
    return Measured(picture, drift, change, flows, cuts)
