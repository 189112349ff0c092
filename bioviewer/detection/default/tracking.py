"""The slow stage: from pictures to objects and the trajectories on them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from bioviewer.detection.default.foreground import foreground
from bioviewer.detection.default.linking import Linker
from bioviewer.detection.default.looks import looks
from bioviewer.detection.default.misfit import misfit, thinned
from bioviewer.detection.default.regions import Field, Region
from bioviewer.motion import closeup
from bioviewer.motion.camera import basis
from bioviewer.motion.flow import double, sample_between
from bioviewer.motion.shots import Shot, split_into_shots
from bioviewer.motion.steps import choose_steps
from bioviewer.motion.trajectories import PointFollower, Trajectories
from bioviewer.settings import Settings
from bioviewer.video.footage import Footage

LEAST_SIGHTINGS = 3
SIGHTING = np.dtype(
    [("step", "i4"), ("object", "i4"), ("box", "f4", 4), ("area", "f4"), ("strength", "f4"), ("misfit", "f4", 2)]
)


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
    starts, cameras, sightings, pixels, pictures = [], [], [], [], []
    for shot in split_into_shots(choose_steps(footage, settings.detail)):
        follower.end_all()
        linker = Linker(linker.next_identity)
        for step, field in enumerate(_fields(shot)):
            footage.check()
            objects = linker.link(shot.times[step], field.regions(settings.least_evidence), field)
            follower.settle({identity: region.pixels for identity, region in objects.items()}, field.evidence.shape)
            if step < len(shot.flows):
                follower.advance(
                    _moves(follower, objects, field, *shot.pictures[step : step + 2]), field.evidence.shape
                )
            sightings += [
                (len(frames) + step, n, region.box, region.area, region.strength, np.nan)
                for n, region in objects.items()
            ]
            pixels += [thinned(region.pixels) for region in objects.values()]
        starts.append(len(frames))
        frames += shot.frames
        times += shot.times
        pictures += shot.pictures
        cameras += [*shot.cameras, np.zeros((6, 2), np.float32)]
    tracking = Tracking(
        np.array(shot.pictures[0].shape),
        np.array(frames),
        np.array(times),
        np.isin(np.arange(len(frames)), starts),
        np.array(cameras),
        np.array(sightings, SIGHTING),
        follower.trajectories(),
    )
    for look in looks(tracking.times, tracking.sightings, tracking.trajectories):
        tracking.sightings["misfit"][look.sighting] = misfit(
            look, pixels[look.sighting], pictures, tracking.trajectories
        )
    return tracking


def _fields(shot: Shot) -> Iterator[Field]:
    """At full size. The last step has no flow of its own, and takes that of the one before."""
    nothing = np.zeros(shot.pictures[0].shape, np.float32)
    # A codec's keyframe changes one step of a still scene; an animal changes several.
    evidence = foreground(shot) if shot.moving_steps >= LEAST_SIGHTINGS else []
    for step in range(len(shot.pictures)):
        if not shot.flows:
            yield Field(nothing, np.dstack([nothing, nothing]), 1)
        else:
            own = min(step, len(shot.flows) - 1)
            seconds = shot.times[own + 1] - shot.times[own]
            yield Field(double(evidence[step]) if evidence else nothing, double(2 * shot.flows[own]), seconds)


def _moves(
    follower: PointFollower, objects: dict[int, Region], field: Field, before: np.ndarray, after: np.ndarray
) -> np.ndarray:
    moves = sample_between(field.flow, follower.points)
    for identity, region in objects.items():
        if region.box[2:].max() <= closeup.SIDE and (own := follower.owners == identity).any():
            shift = region.velocity * field.seconds
            moves[own] = closeup.closeup_moves(before, after, region.box, shift, follower.points[own])
    return moves
