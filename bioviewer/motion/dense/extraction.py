"""Dense trajectories at several scales, through a run of pictures."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from bioviewer.motion.dense.descriptors import BINS, TIME_CELLS
from bioviewer.motion.dense.homography import flow_of, homography, keypoints
from bioviewer.motion.dense.layer import LENGTH, Batch, Layer
from bioviewer.motion.flow import dense_flow
from bioviewer.motion.shots import is_cut
from bioviewer.video.footage import Footage

SHORT_SIDE = 320  # the frame height that the report's constants assume
LONGEST_SIDE = 1000
MOST_SCALES = 8
SMALLEST_SIDE = 32
FASTEST_RATE = 37.5  # Its constants in frames assume about 30 a second.

Flow = Callable[[np.ndarray, np.ndarray], np.ndarray]


@dataclass
class DenseTrajectories:
    """N trajectories of `LENGTH` steps, in the analysed picture's pixels."""

    shape: np.ndarray
    frames: np.ndarray
    """The frame of each step."""
    times: np.ndarray
    starts_shot: np.ndarray
    starts: np.ndarray
    """The step at which each trajectory begins."""
    points: np.ndarray
    """(N, LENGTH + 1) complex x + iy."""
    own_steps: np.ndarray
    """(N, LENGTH) complex displacements, less the homography's."""
    descriptors: np.ndarray
    """(N, values): those asked for, side by side."""

    @property
    def rate(self) -> float:
        """Steps a second."""
        return (len(self.times) - 1) / float(np.ptp(self.times)) if len(self.times) > 1 else 1.0


def fast_flow(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """The default method's flow, which works at half this size."""
    size = before.shape[1] // 2, before.shape[0] // 2
    halves = [cv2.resize(picture, size, interpolation=cv2.INTER_AREA) for picture in (before, after)]
    return 2 * cv2.resize(dense_flow(*halves), before.shape[::-1])


def farneback_flow(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    return cv2.calcOpticalFlowFarneback(before, after, None, 0.5, 4, 15, 3, 5, 1.2, 0)


FLOWS: dict[str, Flow] = {"fast": fast_flow, "farneback": farneback_flow}


def analysed_size(width: int, height: int) -> tuple[int, int]:
    scale = min(SHORT_SIDE / min(width, height), LONGEST_SIDE / max(width, height))
    across, down = (max(2 * round(side * scale / 2), 2 * SMALLEST_SIDE) for side in (width, height))
    return across, down


def stepped(frames: range, fps: float) -> np.ndarray:
    """The frames to use as steps: all of them, unless they come much faster than 30 a second."""
    return np.unique(np.append(frames[:: int(np.ceil(fps / FASTEST_RATE))], frames[-1]))


def extract(footage: Footage, *, flow: Flow, stride: int, kinds: tuple[str, ...]) -> DenseTrajectories:
    """Follow points seeded every `stride` pixels, gathering descriptors of the `kinds` in `BINS`."""
    video = footage.video
    frames, size = stepped(footage.frames, video.fps), analysed_size(video.width, video.height)
    pictures = (footage.grey(frame, size) for frame in frames)
    starts_shot = np.arange(len(frames)) == 0
    batches: list[Batch] = []
    layers: list[Layer] = []
    shape = size[::-1]
    scales = [scale for scale in np.sqrt(2) ** np.arange(MOST_SCALES) if min(shape) / scale >= SMALLEST_SIDE]
    for step, ((before, marks), (after, next_marks)) in enumerate(pairwise((p, keypoints(p)) for p in pictures)):
        moves = flow(before, after)
        camera = flow_of(homography(before, moves, marks, next_marks), shape)
        if is_cut(before, after, moves, camera):
            starts_shot[step + 1], layers = True, []
            continue
        layers = layers or [Layer(shape, scale, stride, kinds) for scale in scales]
        # A last full seeding, or the final frames would have only trajectories that never finish.
        everywhere = step == len(frames) - 1 - LENGTH
        own = moves - camera
        batches += filter(None, (layer.advance(step, before, moves, own, everywhere=everywhere) for layer in layers))

    def joined(name: str, *tail: int) -> np.ndarray:
        return np.concatenate([np.empty((0, *tail), np.float16), *(getattr(batch, name) for batch in batches)])

    return DenseTrajectories(
        np.array(shape),
        frames,
        video.times[frames],
        starts_shot,
        np.repeat([batch.start for batch in batches], [len(batch.points) for batch in batches]).astype(int),
        joined("points", LENGTH + 1, 2) @ (1, 1j),
        joined("own_steps", LENGTH, 2) @ (1, 1j),
        joined("descriptors", 4 * TIME_CELLS * sum(BINS[kind] for kind in kinds)),
    )
