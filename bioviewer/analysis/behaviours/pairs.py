"""The pairs of trajectories at one frame, for people to look at."""

from typing import NamedTuple

import numpy as np

from bioviewer.analysis.result import Analysis
from bioviewer.analysis.trails import Trails
from bioviewer.behaviour.animals import find_animals
from bioviewer.behaviour.pairs import choose_pairs
from bioviewer.detection.candidates import Candidates
from bioviewer.motion.steps import analysed_size
from bioviewer.settings import Settings

CONTEXT_SECONDS = 1.5  # each way, to tell which objects are parts of one animal


class Pairs(NamedTuple):
    """(N, T, 2) trails in the frame's pixels, newest point last, with the camera's motion removed."""

    anchors: np.ndarray
    swings: np.ndarray


def pairs_at(analysis: Analysis, frame: int, trails: Trails | None = None) -> Pairs:
    """Given the frame's `trails`, it reads nothing from the cache."""
    video, trails = analysis.video, trails or analysis.trails(frame)
    scale = analysed_size(video.width, video.height, Settings().detail)[0] / video.width
    moves = np.diff(trails.own @ (1, 1j), axis=1) * scale
    # A young trail repeats its start.
    is_full = (trails.seen[:, :1] != trails.seen[:, 1:2]).any(axis=(1, 2))
    chosen = [np.empty((2, 0), int)]
    for animal in find_animals(_near(analysis, frame), analysis.camera_steps, (video.width, video.height), video.fps):
        rows = np.flatnonzero(np.isin(trails.track, animal.tracks) & is_full)
        chosen.append(rows[np.array(choose_pairs(moves[rows]))])
    return Pairs(*trails.own[np.hstack(chosen)])


def _near(analysis: Analysis, frame: int) -> Candidates:
    """The objects of this frame, for a moment before and after it."""
    found, reach = analysis.candidates, round(CONTEXT_SECONDS * analysis.video.fps)
    now = found.rows_at(frame)
    now = now[~np.broadcast_to(found.ignored, len(found))[now]]
    around = np.clip(now[:, None] + np.arange(-reach, reach + 1), 0, len(found) - 1)
    rows = np.unique(around[found.track[around] == found.track[now, None]])
    return Candidates(
        *(each[rows] for each in (found.frame, found.track, found.box, found.ellipse, found.measures, found.horizontal))
    )
