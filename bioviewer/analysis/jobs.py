"""One chunk's way through a method's stages and the cache."""

from collections.abc import Callable
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

from bioviewer.analysis.cache import Cache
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

    def answer(self, reached: Callable[[int], None]) -> Answer:
        # These settings name files, and it is their content that counts.
        files = [fingerprint.of_file(Path(name)) for name in self.settings.of_stages(Stage.PIECES).values()]
        key = [self._key(), files]
        if (answer := self.cache.load(Answer, key)) is None:
            tracked = self.tracked(reached)
            answer = Answer(self.method.make_pieces(tracked.record, self.video, self.settings), tracked.damaged)
            self.cache.store(answer, key)
        return answer

    def tracked(self, reached: Callable[[int], None] = lambda _: None) -> Tracked:
        if (tracked := self.cache.load(Tracked, self._key(), record=self.method.record)) is None:
            # Someone may be waiting for a video's start, so that may have every core.
            with self.video.reader(threads=1 if self.chunk.start else 0) as reader:
                footage = Footage(self.video, range(self.chunk.first, self.chunk.end), reader, reached)
                tracked = Tracked(self.method.track(footage, self.settings), reader.damaged)
            self.cache.store(tracked, self._key())
        return tracked

    def _key(self) -> list[object]:
        method = [self.settings.method, self.method.version, self.settings.of_stages(Stage.TRACKING)]
        return [self.video.fingerprint, self.video.fps, astuple(self.chunk), method]
