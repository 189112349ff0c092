"""From the answers of a video's chunks to its analysis."""

from dataclasses import dataclass

import numpy as np

from bioviewer.analysis.jobs import Answer, ChunkJob
from bioviewer.analysis.result import Analysis
from bioviewer.analysis.stitching import Stitcher
from bioviewer.analysis.trails import TrailSource
from bioviewer.detection.candidates import Candidates
from bioviewer.detection.suggestions import suggest_camera_motion
from bioviewer.settings import Stage

MANY_CHUNKS = 20  # Fewer are stitched and measured again in a moment.


@dataclass
class Whole:
    """The chunks so far, stitched and measured."""

    candidates: Candidates
    frames: int
    damaged: bool
    cuts: np.ndarray
    windows: np.ndarray
    camera_steps: np.ndarray
    tracks: np.ndarray
    """(N, 3): a chunk's number, one of its objects, and that object's track."""


class Assembly:
    """Takes the jobs' answers in any order."""

    def __init__(self, jobs: list[ChunkJob], ignored: np.ndarray) -> None:
        self._jobs, self._ignored = jobs, ignored
        self._stitcher, self._trails = Stitcher(), TrailSource(jobs)
        self._early: dict[int, Answer] = {}
        self._next = 0

    @property
    def is_whole(self) -> bool:
        return self._next == len(self._jobs)

    def add(self, number: int, answer: Answer) -> None:
        self._early[number] = answer
        while due := self._early.pop(self._next, None):
            self._stitcher.add(self._jobs[self._next].chunk, due.pieces, due.damaged)
            self._next += 1

    def recall(self) -> Analysis | None:
        """A long video's finished analysis, if the cache has it in one piece."""
        whole = self._jobs[0].cache.load(Whole, self._key()) if len(self._jobs) >= MANY_CHUNKS else None
        return self._analysis(whole, len(self._jobs)) if whole else None

    def result(self) -> Analysis:
        """Up to the first chunk that has not answered."""
        job, stitcher = self._jobs[0], self._stitcher
        tracks = [(number, *pair) for number, own in enumerate(stitcher.tracks_of_objects) for pair in own.items()]
        whole = Whole(
            Candidates.joined([job.method.measure(rows, job.video, job.settings) for rows in stitcher.rows()]),
            stitcher.frames,
            stitcher.damaged,
            stitcher.cuts(),
            stitcher.windows(),
            stitcher.camera_steps(),
            np.array(tracks, int).reshape(-1, 3),
        )
        if self.is_whole and len(self._jobs) >= MANY_CHUNKS:
            job.cache.store(whole, self._key())
        return self._analysis(whole, self._next)

    def _key(self) -> list[object]:
        first = self._jobs[0]
        return [first.answer_key(), first.settings.of_stages(Stage.MEASURES), [job.chunk.first for job in self._jobs]]

    def _analysis(self, whole: Whole, chunks: int) -> Analysis:
        job, tracks_of_objects = self._jobs[0], [dict[int, int]() for _ in range(chunks)]
        for number, identity, track in whole.tracks.tolist():
            tracks_of_objects[number][identity] = track
        # Only the default method measures all three kinds of camera motion.
        is_known = chunks == len(self._jobs) and job.settings.method == "default"
        return Analysis(
            job.video,
            job.settings,
            candidates=whole.candidates.ignoring(self._ignored),
            frames=int(whole.frames),
            incomplete=bool(job.video.incomplete or whole.damaged),
            cuts=whole.cuts,
            windows=whole.windows,
            suggested_camera_motion=suggest_camera_motion(whole.camera_steps, job.video) if is_known else None,
            camera_steps=whole.camera_steps,
            _trails=self._trails,
            _tracks_of_objects=tracks_of_objects,
        )
