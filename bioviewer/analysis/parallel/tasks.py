"""What worker processes do for a batch. A task names its video, because a long one's index is large."""

import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path

from bioviewer.analysis.cache.records import Cache, NoCache
from bioviewer.analysis.chunks import Chunk
from bioviewer.analysis.jobs import Answer, ChunkJob
from bioviewer.analysis.opening import open_video
from bioviewer.errors import VideoError
from bioviewer.settings import MethodSettings
from bioviewer.video import Video
from bioviewer.video.pulse import pulse


@dataclass(frozen=True)
class Source:
    """How to open a video, in any process."""

    path: Path
    fps: float | None
    cache: bool
    run: str = field(default_factory=lambda: uuid.uuid4().hex)
    """Tells one analysis from the next, between which the file may have changed."""

    def open(self) -> Video:
        return _opened(self)

    def task(self, job: ChunkJob, threads: int = 1) -> Callable[[], Answer]:
        return partial(self._answer, job.key(), job.settings, job.chunk, threads)

    def _answer(self, key: list[object], settings: MethodSettings, chunk: Chunk, threads: int) -> Answer:
        job = ChunkJob(self.open(), settings, chunk, Cache() if self.cache else NoCache())
        if job.key() != key:
            raise VideoError(f"{self.path.name} changed during the run, or a worker has another version of bioviewer.")
        return job.answer(pulse.reached, threads)


@lru_cache(maxsize=4)
def _opened(source: Source) -> Video:
    return open_video(source.path, fps=source.fps, cache=source.cache)
