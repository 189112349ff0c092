"""Discover the behaviours in a set of videos."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from threading import Event

import numpy as np

from bioviewer.analysis.behaviours.stage import dense_descriptors, observe
from bioviewer.analysis.jobs import ChunkJob
from bioviewer.analysis.parallel.threads import Progress, in_parallel, run_in_order
from bioviewer.analysis.result import Analysis
from bioviewer.analysis.running import analyse
from bioviewer.behaviour.activity import Activity
from bioviewer.behaviour.animals import Animal, find_animals, margins
from bioviewer.behaviour.choices import Descriptor
from bioviewer.behaviour.codebook import Bag, to_words
from bioviewer.behaviour.discovery import Behaviours, Subject
from bioviewer.behaviour.intervals import SHORTEST
from bioviewer.behaviour.signals import SIGNALS
from bioviewer.behaviour.space import CHANNELS
from bioviewer.behaviour.swarm import RATE, tick_at
from bioviewer.boxes import interpolate
from bioviewer.errors import Cancelled, VideoError
from bioviewer.motion.steps import analysed_size
from bioviewer.settings import Settings
from bioviewer.video import Video

VIDEOS_SHARE = 0.95  # of the progress; the rest is clustering
EDGE = 2  # analysed pixels

Rows = list[tuple[np.ndarray, np.ndarray]]
"""Ticks and values, a chunk at a time."""


def discover_behaviours(
    videos: Iterable[Video | Path | str],
    *,
    descriptor: Descriptor | str = Descriptor.DEFAULT,
    cache: bool = True,
    on_progress: Progress | None = None,
    on_unreadable: Callable[[VideoError], None] | None = None,
    on_analysed: Callable[[Analysis], None] | None = None,
    cancel: Event | None = None,
) -> Behaviours:
    """Cut what each animal does into intervals, and cluster those across all the videos.

    A file that cannot be read raises `VideoError`, unless `on_unreadable` takes it. `on_analysed` gets the
    detector's result for each video. Setting `cancel` raises `Cancelled`; finished chunks stay in the cache.
    """
    descriptor, stop, report = Descriptor(descriptor), cancel or Event(), on_progress or (lambda _: None)
    names = list(CHANNELS[descriptor])
    detecting = 0.9 if names == ["pot"] else 0.3

    def work(video: Video | Path | str, advance: Progress) -> tuple[Analysis, list[Subject]] | VideoError:
        try:
            # Whatever method the project has chosen, since the constants here suit these trajectories alone.
            analysis = analyse(
                video, Settings(), cache=cache, on_progress=lambda share: advance(detecting * share), cancel=stop
            )
            return analysis, _subjects(analysis, names, lambda done: advance(detecting + (1 - detecting) * done), stop)
        except VideoError as error:
            return error

    def check() -> None:
        if stop.is_set():
            raise Cancelled("The search for behaviours was cancelled.")

    subjects = []
    for result in in_parallel(list(videos), work, lambda share: report(VIDEOS_SHARE * share)):
        if not isinstance(result, VideoError):
            subjects += result[1]
            if on_analysed:
                on_analysed(result[0])
        elif on_unreadable:
            on_unreadable(result)
        else:
            raise result
    for name in names:
        check()
        for subject, words in zip(subjects, to_words([each.bags[name].words for each in subjects]), strict=True):
            subject.bags[name] = Bag(subject.bags[name].ticks, words)
    behaviours = Behaviours(subjects, descriptor, check)
    report(1)
    return behaviours


def _subjects(analysis: Analysis, names: list[str], on_progress: Progress, cancel: Event) -> list[Subject]:
    """The video's animals. Their bags hold descriptors until every video has had its say in the codebook."""
    video = analysis.video
    found = find_animals(analysis.candidates, analysis.camera_steps, (video.width, video.height), video.fps)
    animals = {each.tracks[0]: each for each in found if len(each.boxes) / video.fps >= SHORTEST / RATE}
    if analysis.too_sparse or not animals:
        return []
    head_of = {track: head for head, animal in animals.items() for track in animal.tracks}
    tracks_at = {job.chunk: tracks for job, tracks in analysis.chunks()}

    def stage(job: ChunkJob, reached: Callable[[int], None]) -> list[tuple[int, str, np.ndarray, np.ndarray]]:
        objects_of = defaultdict(list)
        for identity, track in tracks_at[job.chunk].items():
            if track in head_of:
                objects_of[head_of[track]].append(identity)
        if not objects_of:
            return []
        seen, parts = observe(job, objects_of, reached), []
        for head in objects_of:
            own, pairs = seen.tracks == head, seen.pair_tracks == head
            parts += [(head, "signals", seen.ticks[own], seen.signals[own])]
            parts += [(head, "pot", seen.pair_ticks[pairs], seen.pairs[pairs])]
        if dense := [name for name in names if name != "pot"]:
            parts += dense_descriptors(job, [animals[head] for head in objects_of], dense, reached)
        return parts

    rows: dict[tuple[int, str], Rows] = defaultdict(list)
    for parts in run_in_order([job for job, _ in analysis.chunks()], stage, on_progress, cancel):
        for head, name, ticks, values in parts:
            rows[head, name].append((ticks, values))

    def joined(head: int, name: str) -> list[np.ndarray]:
        return [np.concatenate(column) for column in zip(*rows.pop((head, name)), strict=True)]

    return [
        Subject(
            video,
            animal,
            _activity(analysis, animal, *joined(head, "signals")),
            {name: Bag(*joined(head, name)) for name in names},
            analysis.cuts,
        )
        for head, animal in animals.items()
    ]


def _activity(analysis: Analysis, animal: Animal, measured_ticks: np.ndarray, measured: np.ndarray) -> Activity:
    video, times = analysis.video, analysis.video.times[animal.frames]
    ticks = np.arange(*tick_at(times[[0, -1]]))
    scale = analysed_size(video.width, video.height, Settings().detail)[0] / video.width
    boxes = interpolate(ticks / RATE, times, animal.boxes)
    frames = np.searchsorted(video.times, ticks / RATE + 1e-5, side="right") - 1
    signals = np.zeros(len(ticks), SIGNALS)
    signals[np.isin(ticks, measured_ticks)] = measured[np.isin(measured_ticks, ticks)]
    signals[~np.isin(frames, animal.frames)] = 0
    return Activity(
        int(tick_at(times[0])),
        signals,
        boxes[:, 2:] * scale,
        np.interp(ticks / RATE, times, animal.path) * scale,
        margins(boxes, (video.width, video.height)) * scale > EDGE,
        np.interp(ticks / RATE, times, animal.locomotion),
    )
