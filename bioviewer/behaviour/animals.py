"""Put the detector's objects together into animals.

The detector sees only what moves, so someone who waves on the spot is two objects, one for each arm.
"""

from dataclasses import dataclass

import numpy as np

from bioviewer.boxes import interpolate
from bioviewer.detection.candidates import Candidates

THINNEST = 0.022  # of the picture's mean side: anything thinner is a flickering edge
SMALL_PART = 1 / 3  # of its host's area
PART_GAP = 0.5  # of its host's length
LIMB_GAP = 1.2  # of the reach of the larger limb
IN_STEP = 0.5  # correlation
LONGEST_ABSENCE = 0.3  # seconds


@dataclass(frozen=True, eq=False)
class Animal:
    tracks: list[int]
    """The detector's tracks that make it up. It is known by the first, which is the largest."""
    first_frame: int
    boxes: np.ndarray
    """(frames, 4), around all its moving parts."""
    is_seen: np.ndarray
    """False at frames where it is lost or in an ignored region, and its box only bridges the gap."""

    @property
    def frames(self) -> np.ndarray:
        return self.first_frame + np.arange(len(self.boxes))


@dataclass(frozen=True, eq=False)
class _Part:
    track: int
    frames: np.ndarray
    boxes: np.ndarray
    path: np.ndarray
    """Its complex centre, less the camera's motion."""

    def between(self, first: int, last: int) -> slice:
        return slice(*np.searchsorted(self.frames, (first, last + 1)))


def find_animals(candidates: Candidates, camera_steps: np.ndarray, size: tuple[int, int], fps: float) -> list[Animal]:
    """In order of track. Each track joins at most one larger one, so that no fragment can unite two animals."""
    parts = sorted(_parts(candidates, camera_steps, size), key=lambda part: -part.boxes[:, 2:].prod(axis=1).sum())
    firsts, lasts = np.array([part.frames[[0, -1]] for part in parts]).reshape(-1, 2).T
    slack = LONGEST_ABSENCE * fps
    members: dict[int, list[_Part]] = {}
    heads: list[int] = []
    for number, part in enumerate(parts):
        about = np.flatnonzero((firsts[:number] <= lasts[number] + slack) & (lasts[:number] >= firsts[number] - slack))
        heads.append(next((heads[host] for host in about if _belongs(part, parts[host])), part.track))
        members.setdefault(heads[-1], []).append(part)
    return [_united(members[track]) for track in sorted(members)]


def _parts(candidates: Candidates, camera_steps: np.ndarray, size: tuple[int, int]) -> list[_Part]:
    parts = []
    ignored = np.broadcast_to(candidates.ignored, len(candidates))
    for track in candidates.track[candidates.track_starts].tolist():
        rows = candidates.rows_of(track)
        frames, boxes = candidates.frame[rows][~ignored[rows]], candidates.box[rows][~ignored[rows]].astype(float)
        if len(frames) and np.median(boxes[:, 2:].min(axis=1)) >= THINNEST * np.sqrt(np.prod(size)):
            parts.append(_Part(track, frames, boxes, own_path(frames, boxes, camera_steps)))
    return parts


def own_path(frames: np.ndarray, boxes: np.ndarray, camera_steps: np.ndarray) -> np.ndarray:
    """The boxes' complex centres, less the camera's motion since the first."""
    centres = (boxes[:, :2] + boxes[:, 2:] / 2) @ (1, 1j)
    carried = camera_steps[frames[:-1], 0] * centres[:-1] + camera_steps[frames[:-1], 1]
    return centres - np.append(0, np.cumsum(carried))


def _belongs(part: _Part, host: _Part) -> bool:
    first, last = max(part.frames[0], host.frames[0]), min(part.frames[-1], host.frames[-1])
    _, own, hosts = np.intersect1d(part.frames, host.frames[host.between(first, last)], return_indices=True)
    if len(own) < 3:
        ends = [each.boxes[np.abs(each.frames - first).argmin()] for each in (part, host)]
        return bool(_gap(*ends) <= 0)
    hosts += host.between(first, last).start
    boxes, host_boxes = part.boxes[own], host.boxes[hosts]
    gap = np.median(_gap(boxes, host_boxes)) / np.median(host_boxes[:, 2:].max(axis=1))
    if np.median(boxes[:, 2:].prod(axis=1) / host_boxes[:, 2:].prod(axis=1)) < SMALL_PART and gap < PART_GAP:
        return True
    if _travels(part.path[own], boxes) or _travels(host.path[hosts], host_boxes):
        return False
    swept = [_around(each) for each in (boxes, host_boxes)]
    apart = _gap(*swept) / max(box[2:].max() for box in swept)
    return bool(apart <= 0 or (apart < LIMB_GAP and _are_in_step(part.path[own], host.path[hosts])))


def _travels(path: np.ndarray, boxes: np.ndarray) -> bool:
    return bool(max(np.ptp(path.real), np.ptp(path.imag)) > 2.5 * np.median(boxes[:, 2:].max(axis=1)))


def _are_in_step(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether two paths move alike, or as each other's mirror image."""
    a, b = first - first.mean(), second - second.mean()
    shared = abs(a.real @ b.real) + abs(a.imag @ b.imag)
    return bool(shared > IN_STEP * np.linalg.norm(a) * np.linalg.norm(b))


def _gap(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """How far apart boxes are; negative where they overlap."""
    ends = np.minimum(first[..., :2] + first[..., 2:], second[..., :2] + second[..., 2:])
    return (np.maximum(first[..., :2], second[..., :2]) - ends).max(axis=-1)


def _around(boxes: np.ndarray) -> np.ndarray:
    low = boxes[:, :2].min(axis=0)
    return np.append(low, (boxes[:, :2] + boxes[:, 2:]).max(axis=0) - low)


def _united(parts: list[_Part]) -> Animal:
    frames, boxes = np.concatenate([part.frames for part in parts]), np.concatenate([part.boxes for part in parts])
    seen, rows = np.unique(frames, return_inverse=True)
    low, high = np.full((len(seen), 2), np.inf), np.full((len(seen), 2), -np.inf)
    np.minimum.at(low, rows, boxes[:, :2])
    np.maximum.at(high, rows, boxes[:, :2] + boxes[:, 2:])
    frames = np.arange(seen[0], seen[-1] + 1)
    filled = interpolate(frames, seen, np.hstack([low, high - low])).astype(np.float32)
    return Animal([part.track for part in parts], int(seen[0]), filled, np.isin(frames, seen))
