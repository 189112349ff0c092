"""Put the detector's objects together into animals.

The detector sees only what moves, so someone who waves on the spot is two objects, one for each arm.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bioviewer.boxes import interpolate
from bioviewer.detection.candidates import Candidates
from bioviewer.settings import Measure

THINNEST = 0.022  # of the picture's mean side: anything thinner is a flickering outline
THINNEST_AT_EDGE = 0.06
SMALL_PART = 1 / 3  # of its host's area
PART_GAP = 0.5  # of its host's length
TOUCHING = 0.1
LIMB_GAP = 1.5  # of its host's reach
ON_THE_SPOT = 0.28  # Λ
SWINGING = 0.6  # lengths a second
ROUNDS = 3
IN_STEP = 0.4  # correlation
LONGEST_ABSENCE = 0.3  # seconds
CONTEXT = 1.5
BRIEF = 1.5


@dataclass(frozen=True, eq=False)
class Animal:
    tracks: list[int]
    """The detector's tracks that make it up. It is known by the first, which is the largest."""
    frames: np.ndarray
    """Rising; without those where it is lost, or in an ignored region."""
    boxes: np.ndarray
    """(frames, 4), around all its moving parts."""
    path: np.ndarray
    """The box's complex centre, less the camera's motion."""
    locomotion: np.ndarray
    """The detector's Λ: how steadily its points advance."""

    def between(self, first: int, last: int) -> "Animal":
        rows = slice(*np.searchsorted(self.frames, np.array([first, last + 1], self.frames.dtype)))
        return Animal(self.tracks, self.frames[rows], self.boxes[rows], self.path[rows], self.locomotion[rows])

    def boxes_at(self, frames: np.ndarray) -> np.ndarray:
        """At rising frames, bridging any where it is lost."""
        first, last = np.searchsorted(self.frames, frames[[0, -1]].astype(self.frames.dtype))
        near = slice(max(first - 1, 0), last + 1)
        return interpolate(frames, self.frames[near], self.boxes[near]).astype(np.float32)

    @cached_property
    def length(self) -> float:
        return float(np.median(self.boxes[:, 2:].max(axis=1)))

    @cached_property
    def reach(self) -> float:
        """The length of the area that it sweeps."""
        return self.length + float(max(np.ptp(self.path.real), np.ptp(self.path.imag)))

    @property
    def is_on_the_spot(self) -> bool:
        return bool(np.median(self.locomotion) < ON_THE_SPOT)

    def swings(self, fps: float) -> bool:
        """Whether it moves about as briskly as a limb does."""
        return bool(np.abs(np.diff(self.path)).sum() * fps / len(self.path) > SWINGING * self.length)


def find_animals(candidates: Candidates, camera_steps: np.ndarray, size: tuple[int, int], fps: float) -> list[Animal]:
    """In order of track."""
    animals = []
    kept = ~np.broadcast_to(candidates.ignored, len(candidates))
    for track in candidates.track[candidates.track_starts].tolist():
        span = candidates.rows_of(track)
        rows = span.start + np.flatnonzero(kept[span])
        frames, boxes = candidates.frame[rows], candidates.box[rows]
        if len(frames) and not _is_sliver(boxes, size):
            locomotion = candidates.measures[rows, Measure.LOCOMOTION.column]
            animals.append(Animal([track], frames, boxes, _own_path(frames, boxes, camera_steps), locomotion))
    # Later rounds join what the first has pieced together, such as two arms that were each lost at times.
    for _ in range(ROUNDS):
        animals = [_united(parts, camera_steps) for parts in _families(animals, fps)]
    return sorted(animals, key=lambda animal: animal.tracks[0])


def margins(boxes: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """How far each box is from the picture's nearest edge."""
    return np.minimum(boxes[:, :2], size - boxes[:, :2] - boxes[:, 2:]).min(axis=1)


def _is_sliver(boxes: np.ndarray, size: tuple[int, int]) -> bool:
    thickness, margin = np.median([boxes[:, 2:].min(axis=1), margins(boxes, size)], axis=1) / np.sqrt(np.prod(size))
    return bool(thickness < (THINNEST_AT_EDGE if margin < THINNEST else THINNEST))


def _own_path(frames: np.ndarray, boxes: np.ndarray, camera_steps: np.ndarray) -> np.ndarray:
    centres = (boxes[:, :2] + boxes[:, 2:] / 2) @ (1, 1j)
    carried = camera_steps[frames[:-1], 0] * centres[:-1] + camera_steps[frames[:-1], 1]
    return centres - np.append(0, np.cumsum(carried * np.diff(frames)))


def _families(parts: list[Animal], fps: float) -> list[list[Animal]]:
    """Each part joins at most one larger one, so that no fragment can unite two animals."""
    parts = sorted(parts, key=lambda part: -part.boxes[:, 2:].prod(axis=1).sum())
    firsts, lasts = np.array([part.frames[[0, -1]] for part in parts]).reshape(-1, 2).T
    slack = LONGEST_ABSENCE * fps
    families: dict[int, list[Animal]] = {}
    heads: list[int] = []
    for number, part in enumerate(parts):
        about = np.flatnonzero((firsts[:number] <= lasts[number] + slack) & (lasts[:number] >= firsts[number] - slack))
        heads.append(next((heads[host] for host in about if _belongs(part, parts[host], fps)), number))
        families.setdefault(heads[-1], []).append(part)
    return list(families.values())


def _belongs(part: Animal, host: Animal, fps: float) -> bool:
    context = round(CONTEXT * fps)
    host = host.between(part.frames[0] - context, part.frames[-1] + context)
    if not len(host.frames):
        return False
    _, own, hosts = np.intersect1d(part.frames, host.frames, assume_unique=True, return_indices=True)
    if len(own) <= LONGEST_ABSENCE * fps:
        moment = max(part.frames[0], host.frames[0])
        if _gap(*(each.boxes[np.abs(each.frames - moment).argmin()] for each in (part, host))) <= 0:
            return True
    area, host_area = (np.median(each.boxes[:, 2:].prod(axis=1)) for each in (part, host))
    is_beside, is_brief = 2 * len(own) > len(part.frames), len(part.frames) < BRIEF * fps
    if is_beside and len(host.tracks) == 1 and area < SMALL_PART * host_area:
        gap = np.quantile(_gap(part.boxes[own], host.boxes[hosts]), 0.75) / host.length
        if gap < (PART_GAP if host.is_on_the_spot else TOUCHING):
            return True
    if not host.is_on_the_spot or not (is_beside or is_brief):
        return False
    # A limb of an animal on the spot stays in the area that the rest sweeps, or swings with it close by.
    gaps = _gap(part.boxes, _around(host.boxes)) / host.reach
    if gaps.max() <= TOUCHING and (is_brief or part.is_on_the_spot):
        return True
    is_in_step = is_brief or _are_in_step(part.path[own], host.path[hosts])
    return bool(gaps.max() < LIMB_GAP and part.swings(fps) and host.swings(fps) and is_in_step)


def _are_in_step(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether two paths move alike, or as each other's mirror image."""
    if len(first) < 3:
        return False
    a, b = (np.diff(path) - np.diff(path).mean() for path in (first, second))
    return bool(abs(a.real @ b.real) + abs(a.imag @ b.imag) > IN_STEP * np.linalg.norm(a) * np.linalg.norm(b))


def _gap(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """How far apart boxes are; negative where they overlap."""
    ends = np.minimum(first[..., :2] + first[..., 2:], second[..., :2] + second[..., 2:])
    return (np.maximum(first[..., :2], second[..., :2]) - ends).max(axis=-1)


def _around(boxes: np.ndarray) -> np.ndarray:
    low = boxes[:, :2].min(axis=0)
    return np.append(low, (boxes[:, :2] + boxes[:, 2:]).max(axis=0) - low)


def _united(parts: list[Animal], camera_steps: np.ndarray) -> Animal:
    if len(parts) == 1:
        return parts[0]
    every = np.concatenate([part.frames for part in parts])
    frames, largest, rows = np.unique(every, return_index=True, return_inverse=True)
    boxes = np.concatenate([part.boxes for part in parts])
    low, high = np.full((len(frames), 2), np.inf, np.float32), np.full((len(frames), 2), -np.inf, np.float32)
    np.minimum.at(low, rows, boxes[:, :2])
    np.maximum.at(high, rows, boxes[:, :2] + boxes[:, 2:])
    boxes = np.hstack([low, high - low])
    tracks = [track for part in parts for track in part.tracks]
    locomotion = np.concatenate([part.locomotion for part in parts])[largest]
    return Animal(tracks, frames, boxes, _own_path(frames, boxes, camera_steps), locomotion)
