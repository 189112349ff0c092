"""What one chunk shows of each animal, through the cache."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from bioviewer.analysis.jobs import ChunkJob
from bioviewer.baseline.features import COLUMNS, STRIDE
from bioviewer.behaviour.animals import Animal
from bioviewer.behaviour.pairs import SPAN, comparable, sample_pairs
from bioviewer.behaviour.signals import SIGNALS, measure_signals
from bioviewer.behaviour.swarm import gather_swarm, tick_at
from bioviewer.motion.dense.layer import LENGTH
from bioviewer.settings import LearnedSettings

VERSION = 1
"""Raise it whenever `Observed` changes."""
DENSE_A_FRAME = 4  # trajectories kept for each animal


@dataclass
class Observed:
    """Rows of signals and rows of pairs, each with its animal's track and its tick."""

    tracks: np.ndarray
    ticks: np.ndarray
    signals: np.ndarray
    pair_tracks: np.ndarray
    pair_ticks: np.ndarray
    pairs: np.ndarray


def observe(job: ChunkJob, objects_of: dict[int, list[int]], reached: Callable[[int], None]) -> Observed:
    """`objects_of` gives the chunk's objects for each animal's track."""
    key = [job.key(), sorted(objects_of.items()), VERSION]
    if (observed := job.cache.load(Observed, key)) is None:
        job.cache.store(observed := measure(job, objects_of, reached), key)
    return observed


def measure(job: ChunkJob, objects_of: dict[int, list[int]], reached: Callable[[int], None]) -> Observed:
    tracking, times = job.tracked(reached).record, job.video.times
    first, stop = tick_at(times[[job.chunk.start, min(job.chunk.stop, len(times) - 1)]])
    none = np.empty(0, int)
    parts = [(none, none, np.empty(0, SIGNALS), none, none, np.empty((0, 2 * SPAN), np.float16))]
    for track, objects in objects_of.items():
        if swarm := gather_swarm(tracking, objects):
            pair_ticks, pairs = sample_pairs(swarm)
            own, own_pairs = ((ticks >= first) & (ticks < stop) for ticks in (swarm.ticks, pair_ticks))
            signals = np.full(own.sum(), track), swarm.ticks[own], measure_signals(swarm)[own]
            kept = comparable(pairs[own_pairs]).astype(np.float16)
            parts.append((*signals, np.full(len(kept), track), pair_ticks[own_pairs], kept))
    return Observed(*map(np.concatenate, zip(*parts, strict=True)))


def dense_descriptors(
    job: ChunkJob, animals: list[Animal], names: list[str], reached: Callable[[int], None]
) -> Iterator[tuple[int, str, np.ndarray, np.ndarray]]:
    """For each animal and kind of descriptor: its track, the kind, and the ticks and descriptors in its box."""
    video, chunk = job.video, job.chunk
    dense = replace(job, settings=LearnedSettings(model="")).tracked(reached).record.dense
    frames, scale = dense.frames[dense.starts + LENGTH // 2], video.width / dense.shape[1]
    middles = dense.points[:, LENGTH // 2] * scale
    points = np.column_stack([middles.real, middles.imag])
    for animal in animals:
        boxes = animal.boxes_at(np.arange(chunk.first, chunk.end))[frames - chunk.first]
        is_inside = (np.abs(points - boxes[:, :2] - boxes[:, 2:] / 2) <= (boxes[:, 2:] + STRIDE * scale) / 2).all(1)
        rows = np.flatnonzero(is_inside & (frames >= chunk.start) & (frames < chunk.stop))
        rows = np.sort(np.random.default_rng(0).permutation(rows)[: DENSE_A_FRAME * chunk.length])
        for name in names:
            yield animal.tracks[0], name, tick_at(video.times[frames[rows]]), dense.descriptors[rows, COLUMNS[name]]
