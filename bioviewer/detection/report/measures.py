"""The second half of Algorithm 1: each cluster's four measures (§3.3)."""

from enum import IntEnum

import numpy as np

from bioviewer.detection.candidates import Candidates
from bioviewer.detection.pieces import Pieces, gather, row_type, shaped_rows
from bioviewer.detection.report import shapes, traces
from bioviewer.detection.report.tracking import Clusters, trimmed_mean
from bioviewer.detection.scores import confidence
from bioviewer.runs import split_at_gaps
from bioviewer.settings import ReportSettings
from bioviewer.video import Video


class Cue(IntEnum):
    FREQUENCY = 0
    INTEGRAL = 1
    DIFFERENTIAL = 2
    ASYMMETRY = 3
    DISSIMILARITY = 4
    WEIGHT = 5
    STEP_X = 6
    STEP_Y = 7


def weight(counts: np.ndarray) -> np.ndarray:
    """Equation 14, w_ν, with μ and σ taken over the steps that have any data."""
    seen = counts[counts > 0]
    return confidence(counts, abs(seen.mean() - seen.std()), 1) if len(seen) else np.zeros(len(counts))


def aggregate(values: np.ndarray, valid: np.ndarray) -> np.ndarray:
    """Equations 12, 21 and 24, from (steps, trajectories) values."""
    means, counts = trimmed_mean(values, valid)
    return np.nan_to_num(weight(counts) * means)


def locomotion(steps: np.ndarray, window: int) -> np.ndarray:
    """Equations 9 and 10, from the centroid's complex steps. As printed, ω + 1 terms are divided by ω."""
    now, totals = np.arange(1, len(steps) + 1), np.append(0, np.cumsum(steps))
    return np.abs(totals[now] - totals[np.maximum(now - window, 1) - 1]) / np.minimum(window, now)


def horizontality(steps: np.ndarray, window: int) -> np.ndarray:
    """Equation 27, w⊥, over as much of the window as the track has."""
    centroid = np.append(0, np.cumsum(steps))
    sums, counts = np.zeros((2, len(steps)))
    for lag in range(1, min(window, len(steps)) + 1):
        moves = centroid[lag:] - centroid[:-lag]
        sums[lag - 1 :] += np.abs(moves.real) / np.maximum(np.abs(moves), 1e-12)
        counts[lag - 1 :] += moves != 0
    return sums / np.maximum(counts, 1)


def make_pieces(clusters: Clusters, video: Video, settings: ReportSettings) -> Pieces:
    owners = clusters.trajectories.owners
    parts = [rows for owner in np.unique(owners[owners >= 0]) for rows in _cluster_rows(clusters, int(owner), video)]
    windows = clusters.frames[clusters.window_starts[1:]]
    return gather(parts, row_type(len(Cue)), clusters, clusters.camera_steps, video, windows)


def _cluster_rows(clusters: Clusters, owner: int, video: Video) -> list[np.ndarray]:
    trajectories, centroid = clusters.trajectories, clusters.centroid(owner)
    slots = np.flatnonzero((trajectories.owners == owner).any(axis=0))
    valid, ages = trajectories.owners[:, slots] == owner, trajectories.ages[:, slots]
    values = np.full((Cue.WEIGHT, *valid.shape), np.nan)
    for last, column in np.argwhere(valid & (np.roll(ages, -1, axis=0) <= 1)):
        life = slice(last + 1 - int(ages[last, column]), last + 1)
        path = clusters.stable_paths[life, slots[column]].astype(complex)
        trace = traces.detrend(path)
        amplitudes = [amplitude(trace.imag) for amplitude in traces.AMPLITUDES.values()]
        measured = [*amplitudes, traces.asymmetry(trace), traces.dissimilarity(path, centroid[life])]
        values[:, life, column] = np.array(measured)[:, None]
    moves = np.nan_to_num(np.diff(centroid, prepend=centroid[0]))
    support = weight(trimmed_mean(values[Cue.FREQUENCY], valid)[1])
    cues = np.stack([*(aggregate(each, valid) for each in values), support, moves.real, moves.imag], axis=1)

    points = trajectories.points_at(np.s_[:, slots]) @ (1, 1j)
    masks = shapes.smoothed(shapes.mixture_masks(points, valid, tuple(clusters.shape)))
    steps = np.flatnonzero(masks.any(axis=(1, 2)))
    parts = []
    for run in split_at_gaps(steps, steps):
        extents = np.array([shapes.extent(mask) for mask in masks[run]])
        rows = shaped_rows(row_type(len(Cue)), owner, clusters.frames[run], extents, clusters.shape, video)
        rows["cues"] = cues[np.searchsorted(clusters.frames, rows["frame"], side="right") - 1]
        parts.append(rows)
    return parts


def measure(rows: np.ndarray, video: Video, settings: ReportSettings) -> Candidates:
    """Measure rows sorted by track and frame. The windows of Λ and w⊥ are one second."""
    cues, window = rows["cues"], max(round(video.fps), 1)
    tracks = np.split(cues[:, Cue.STEP_X] + 1j * cues[:, Cue.STEP_Y], 1 + np.flatnonzero(np.diff(rows["track"])))
    advance, horizontal = (np.concatenate([f(steps, window) for steps in tracks]) for f in (locomotion, horizontality))
    others = cues[:, [Cue[settings.amplitude.upper()], Cue.ASYMMETRY, Cue.DISSIMILARITY, Cue.WEIGHT]]
    return Candidates.from_rows(rows, np.column_stack([advance, others]), horizontal)
