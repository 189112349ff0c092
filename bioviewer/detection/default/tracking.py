"""The slow stage: from pictures to objects and the trajectories on them."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from bioviewer.detection.default.foreground import foreground
from bioviewer.detection.default.linking import Linker
from bioviewer.detection.default.regions import Regions, find_regions
from bioviewer.motion.camera import basis
from bioviewer.motion.shots import Shot, split_into_shots
from bioviewer.motion.steps import choose_steps
from bioviewer.motion.trajectories import PointFollower, Trajectories
from bioviewer.settings import Settings
from bioviewer.video.footage import Footage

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

    def own_paths(self) -> np.ndarray:
        """Running sums of each slot's moves less the camera's: differences within a life are true motion."""
        points = self.trajectories.points_at()
        moves = np.diff(points, axis=0) - basis(points[:-1], tuple(self.shape)) @ self.cameras[:-1]
        moves[self.trajectories.ages[1:] < 2] = 0
        return np.concatenate([np.zeros_like(points[:1]), np.cumsum(moves, axis=0)])

    def centroid(self, owner: int) -> np.ndarray:
        """The running sum of the mean move of the object's points, which does not jump as they come and go."""
        moving = (self.trajectories.owners[1:] == owner) & (self.trajectories.ages[1:] > 1)
        moves = (np.diff(self.own_paths() @ (1, 1j), axis=0) * moving).sum(axis=1)
        return np.append(0, np.cumsum(moves / np.maximum(moving.sum(axis=1), 1)))


def track(footage: Footage, settings: Settings) -> Tracking:
    follower, linker = PointFollower(), Linker(0)
    frames: list[int] = []
    times: list[float] = []
    starts, cameras, sightings = [], [], []
    for shot in split_into_shots(choose_steps(footage, settings.detail)):
        follower.end_all()
        linker = Linker(linker.next_identity)
        for step, regions in enumerate(_regions_of(shot, settings.least_evidence)):
            footage.check()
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
