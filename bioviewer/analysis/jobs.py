"""One chunk's way through a method's stages and the cache."""

from collections.abc import Callable
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

from bioviewer.analysis.cache.records import Cache
from bioviewer.analysis.chunks import Chunk
from bioviewer.analysis.methods import METHODS, Method
from bioviewer.detection.pieces import Pieces
from bioviewer.settings import MethodSettings, Stage
from bioviewer.video import Video, fingerprint
from bioviewer.video.footage import Footage


@dataclass
class Tracked:
    record: Any
    damaged: bool
    """Whether any frame failed to decode cleanly."""


@dataclass
class Answer:
    pieces: Pieces
    damaged: bool


@dataclass(frozen=True)
class ChunkJob:
    """Each result comes from the cache, or else is computed, calling `reached(frame)` often; it may raise."""

    video: Video
    settings: MethodSettings
    chunk: Chunk
    cache: Cache

    @property
    def method(self) -> Method:
        return METHODS[self.settings.method]

    def answer(self, reached: Callable[[int], None], threads: int | None = None) -> Answer:
        if (answer := self.cached_answer()) is None:
            tracked = self.tracked(reached, threads)
            answer = Answer(self.method.make_pieces(tracked.record, self.video, self.settings), tracked.damaged)
            self.keep_answer(answer)
        return answer

    def cached_answer(self) -> Answer | None:
        return self.cache.load(Answer, self.answer_key())

    def keep_answer(self, answer: Answer) -> None:
        self.cache.store(answer, self.answer_key())

    def tracked(self, reached: Callable[[int], None] = lambda _: None, threads: int | None = None) -> Tracked:
        if (tracked := self.cached_tracked()) is None:
            if threads is None:  # Someone may be waiting for a video's start, so that may have every core.
                threads = 1 if self.chunk.start else 0
            with self.video.reader(threads=threads) as reader:
                footage = Footage(self.video, range(self.chunk.first, self.chunk.end), reader, reached)
                tracked = Tracked(self.method.track(footage, self.settings), reader.damaged)
            self.cache.store(tracked, self.key())
        return tracked

    def cached_tracked(self) -> Tracked | None:
        return self.cache.load(Tracked, self.key(), record=self.method.record)

    def key(self) -> list[object]:
        """All that the chunk's tracking depends on."""
        method = [self.settings.method, self.method.version, self.settings.of_stages(Stage.TRACKING)]
        return [self.video.fingerprint, self.video.fps, astuple(self.chunk), method]

    def answer_key(self) -> list[object]:
        # These settings name files, and it is their content that counts.
        files = [fingerprint.of_file(Path(name)) for name in self.settings.of_stages(Stage.PIECES).values()]
        return [self.key(), files]
