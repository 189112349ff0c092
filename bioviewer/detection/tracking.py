"""The slow stage: from pictures to objects and the trajectories on them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from bioviewer.detection.foreground import foreground
from bioviewer.detection.linking import Linker
from bioviewer.detection.regions import Regions, find_regions
from bioviewer.motion.shots import Shot, split_into_shots
from bioviewer.motion.trajectories import PointFollower, Trajectories

SIGHTING = np.dtype([("step", "i4"), ("object", "i4"), ("box", "f4", 4), ("area", "f4"), ("strength", "f4")])


@dataclass
class Tracking:
    """What was seen at each step of a run of frames, in the pixels of the analysed picture."""

    shape: np.ndarray
    """The analysed picture's height and width."""
    frames: np.ndarray
    times: np.ndarray
    starts_shot: np.ndarray
    cameras: np.ndarray
    """(steps, 6, 2): the background's flow to the next step; zero at the end of a shot."""
    sightings: np.ndarray
    """One `SIGHTING` for each object at each step where it was seen."""
    trajectories: Trajectories


def track(
    steps: Iterable[tuple[int, float, np.ndarray]], least_evidence: float, check: Callable[[], None]
) -> Tracking:
    """Track through (frame, time, grey picture) steps, calling `check` often so that it can raise."""
    follower, linker = PointFollower(), Linker(0)
    frames: list[int] = []
    times: list[float] = []
    starts, cameras, sightings = [], [], []
    for shot in split_into_shots(steps):
        follower.end_all()
        linker = Linker(linker.next_identity)
        for step, regions in enumerate(_regions_of(shot, least_evidence)):
            check()
            identities = linker.link(shot.times[step], regions.boxes, _velocities(shot, step, regions))
            follower.settle(regions.labels, identities)
            if step < len(shot.flows):
                follower.advance(shot.flows[step])
            seen = zip(identities, regions.boxes, regions.areas, regions.strengths, strict=True)
            sightings += [(len(frames) + step, *sighting) for sighting in seen]
        starts.append(len(frames))
        frames += shot.frames
        times += shot.times
        cameras += [*shot.cameras, np.zeros((6, 2), np.float32)]
    return Tracking(
        np.array(shot.pictures[0].shape),
        np.array(frames),
        np.array(times),
        np.isin(np.arange(len(frames)), starts),
        np.array(cameras),
        np.array(sightings, SIGHTING),
        follower.trajectories(),
    )


def _regions_of(shot: Shot, least_evidence: float) -> Iterator[Regions]:
    maps = foreground(shot) if shot.flows else [np.zeros(shot.pictures[0].shape, np.float32)]
    return (find_regions(evidence, least_evidence) for evidence in maps)


def _velocities(shot: Shot, step: int, regions: Regions) -> np.ndarray:
    """Each region's mean velocity across the picture."""
    velocities = np.zeros((len(regions.boxes), 2))
    if step < len(shot.flows):
        for region, (x, y, width, height) in enumerate(regions.boxes.astype(int)):
            window = np.s_[y : y + height, x : x + width]
            mask = (regions.labels[window] == region + 1).view(np.uint8)
            velocities[region] = np.array(cv2.mean(shot.flows[step][window], mask))[:2]
        velocities /= shot.times[step + 1] - shot.times[step]
    return velocities
