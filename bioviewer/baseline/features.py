"""The slow stage: moving trajectories with their descriptors, and proposals made of them."""

from dataclasses import dataclass, replace

import numpy as np

from bioviewer.baseline.proposals import propose
from bioviewer.detection.report import pruning
from bioviewer.motion.dense import extraction
from bioviewer.motion.dense.descriptors import BINS
from bioviewer.motion.dense.extraction import DenseTrajectories
from bioviewer.motion.dense.layer import LENGTH
from bioviewer.settings import MethodSettings
from bioviewer.video.footage import Footage

STRIDE = 10
MOST_TRAJECTORIES = 8000
COLUMNS = {"hog": slice(0, 96), "hof": slice(96, 204), "mbh": slice(204, 396), "shape": slice(396, 426)}


@dataclass
class Features:
    dense: DenseTrajectories
    """Its descriptors are laid out as `COLUMNS` says."""
    members: np.ndarray
    """(proposals, trajectories) booleans."""

    def tube(self, members: np.ndarray) -> np.ndarray:
        """(steps, 4): the box around the members' points at each step, or NaN."""
        points = self.dense.points[members].ravel()
        steps = (self.dense.starts[members, None] + np.arange(LENGTH + 1)).ravel()
        low, high = np.full((2, 2, len(self.dense.frames)), np.nan)
        for axis, values in enumerate((points.real, points.imag)):
            np.fmin.at(low[axis], steps, values - STRIDE / 2)
            np.fmax.at(high[axis], steps, values + STRIDE / 2)
        return np.vstack([low, high - low]).T


def find_features(footage: Footage, settings: MethodSettings) -> Features:
    dense = extraction.extract(footage, flow=extraction.fast_flow, stride=STRIDE, kinds=tuple(BINS))
    own_paths = np.cumsum(np.pad(dense.own_steps, ((0, 0), (1, 0))), axis=1)
    removed = pruning.first_broken(pruning.static_rules(own_paths) | pruning.random_rules(own_paths))
    rows = np.flatnonzero((removed == 0) & ~pruning.follows_camera(dense.own_steps))
    rows = np.sort(np.random.default_rng(0).permutation(rows)[:MOST_TRAJECTORIES])
    steps = dense.own_steps[rows] / np.abs(dense.own_steps[rows]).sum(axis=1, keepdims=True)
    descriptors = np.hstack([dense.descriptors[rows], steps.real, steps.imag]).astype(np.float16)
    dense = replace(
        dense,
        starts=dense.starts[rows],
        points=dense.points[rows],
        own_steps=dense.own_steps[rows],
        descriptors=descriptors,
    )
    middles = dense.points.mean(axis=1)
    places = np.stack([middles.real, middles.imag, dense.starts], axis=1)
    return Features(dense, propose(places, [descriptors[:, columns] for columns in COLUMNS.values()], footage.check))
