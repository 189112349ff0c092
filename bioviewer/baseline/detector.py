"""Score a chunk's proposals with a model, and keep the best that do not overlap."""

from pathlib import Path

import numpy as np

from bioviewer.baseline.features import Features
from bioviewer.baseline.model import Model
from bioviewer.boxes import iou
from bioviewer.detection.candidates import Candidates
from bioviewer.detection.pieces import Pieces, gather, row_type, shaped_rows
from bioviewer.runs import split_at_gaps
from bioviewer.settings import LearnedSettings, Measure
from bioviewer.video import Video

ROW = row_type(1)
MOST_OVERLAP = 0.2
MOST_AT_ONCE = 8
LEAST_STEPS = 8


def make_pieces(features: Features, video: Video, settings: LearnedSettings) -> Pieces:
    dense, probabilities = features.dense, Model.load(Path(settings.model)).probabilities(features)
    tubes, parts = np.empty((0, len(dense.frames), 4)), list[np.ndarray]()
    for proposal in np.argsort(-probabilities, kind="stable"):
        tube = features.tube(features.members[proposal])
        is_clear = ~(iou(tubes, tube) > MOST_OVERLAP).any(axis=0) & (
            np.isfinite(tubes[..., 0]).sum(axis=0) < MOST_AT_ONCE
        )
        steps = np.flatnonzero(np.isfinite(tube[:, 0]) & is_clear)
        for run in split_at_gaps(steps, steps):
            if len(run) >= LEAST_STEPS:
                x, y, width, height = tube[run].T
                # The ellipse is the one that fits the box.
                extents = [
                    x,
                    y,
                    width,
                    height,
                    x + width / 2,
                    y + height / 2,
                    width**2 / 16,
                    0 * x,
                    height**2 / 16,
                ]
                parts.append(shaped_rows(ROW, len(parts), dense.frames[run], np.stack(extents, 1), dense.shape, video))
                parts[-1]["cues"] = probabilities[proposal]
                tubes = np.concatenate([tubes, np.full((1, *tube.shape), np.nan)])
                tubes[-1, run] = tube[run]
    return gather(parts, ROW, dense, np.zeros((len(dense.frames), 2), complex), video)


def measure(rows: np.ndarray, video: Video, settings: LearnedSettings) -> Candidates:
    return Candidates.from_rows(rows, np.zeros((len(rows), len(Measure))), np.zeros(len(rows)), rows["cues"][:, 0])
