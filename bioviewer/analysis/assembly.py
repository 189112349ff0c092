"""From the answers of a video's chunks to its analysis."""

import numpy as np

from bioviewer.analysis.jobs import Answer, ChunkJob
from bioviewer.analysis.result import Analysis
from bioviewer.analysis.stitching import Stitcher
from bioviewer.analysis.trails import TrailSource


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

    def result(self) -> Analysis:
        """Up to the first chunk that has not answered."""
        job, stitcher = self._jobs[0], self._stitcher
        return Analysis(
            job.video,
            job.settings,
            candidates=job.method.measure(stitcher.rows(), job.video, job.settings).ignoring(self._ignored),
            frames=stitcher.frames,
            incomplete=job.video.incomplete or stitcher.damaged,
            cuts=stitcher.cuts(),
            windows=stitcher.windows(),
            camera_steps=stitcher.camera_steps(),
            _trails=self._trails,
            _tracks_of_objects=list(stitcher.tracks_of_objects),
        )
