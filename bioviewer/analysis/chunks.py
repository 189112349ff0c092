"""The chunk: the unit of work and of caching. Its bounds depend on the video alone."""

from collections.abc import Callable, Iterator
from dataclasses import astuple, dataclass
from itertools import chain, repeat

import cv2
import numpy as np

from bioviewer.analysis.cache import Cache
from bioviewer.detection.pieces import Pieces, make_pieces
from bioviewer.detection.tracking import Tracking, track
from bioviewer.motion import steps
from bioviewer.settings import Settings, Stage
from bioviewer.video import Reader, Video

# Raise a version whenever its stage's output changes.
TRACKING_VERSION = 1
PIECES_VERSION = 1

OPENING_SECONDS = (2.5, 5.5)  # short, so that the first results come soon
CHUNK_SECONDS = 8.0
MARGIN_SECONDS = 0.5
LEAST_FRAMES = 24
LEAST_MARGIN = 3  # frames
MOST_ENLARGEMENT = 1.5
SIDES = (32, 1000)  # flow needs the first; trajectories' 16-bit positions allow the second


@dataclass(frozen=True)
class Chunk:
    """Answers for frames `start` to `stop`, and reads `first` to `end` for context. Both ends exclusive."""

    first: int
    start: int
    stop: int
    end: int


def plan_chunks(times: np.ndarray) -> list[Chunk]:
    count, chunks, start = len(times), list[Chunk](), 0
    for seconds in chain(OPENING_SECONDS, repeat(CHUNK_SECONDS)):
        stop = max(int(np.searchsorted(times, times[start] + seconds)), start + LEAST_FRAMES)
        if stop + LEAST_MARGIN >= count or times[-1] - times[stop] < 2 * MARGIN_SECONDS:
            stop = count
        first, end = np.searchsorted(times, (times[start] - MARGIN_SECONDS, times[stop - 1] + MARGIN_SECONDS))
        first, end = max(min(first, start - LEAST_MARGIN), 0), min(max(end, stop + LEAST_MARGIN), count)
        chunks.append(Chunk(int(first), start, stop, int(end)))
        if (start := stop) == count:
            break
    return chunks


def analysed_size(video: Video, detail: int) -> tuple[int, int]:
    """The same area whatever the video's shape, so that constants in pixels mean the same in all."""
    scale = min(detail * np.sqrt(16 / 9 / (video.width * video.height)), MOST_ENLARGEMENT)
    width, height = (
        int(np.clip(2 * round(side * scale / 2), *SIDES)) for side in (video.width, video.height)
    )
    return width, height


@dataclass(frozen=True)
class ChunkJob:
    video: Video
    settings: Settings
    chunk: Chunk
    cache: Cache

    def pieces(self, reached: Callable[[int], None]) -> Pieces:
        """From the cache, or else computed, calling `reached(frame)` often; it may raise to stop the work."""
        key = [self._key(), PIECES_VERSION]
        if (pieces := self.cache.load(Pieces, key)) is None:
            tracking, damaged = self._track(reached)
            pieces = make_pieces(tracking, self.video.times, (self.video.width, self.video.height), damaged)
            self.cache.store(pieces, key)
        return pieces

    def tracking(self) -> Tracking:
        """The trajectories behind `pieces`, computed again if the cache has lost them."""
        return self.cache.load(Tracking, self._key()) or self._track(lambda _: None)[0]

    def _track(self, reached: Callable[[int], None]) -> tuple[Tracking, bool]:
        with self.video.reader(threads=1) as reader:
            tracking = track(
                self._steps(reader, reached), self.settings.least_evidence, lambda: reached(self.chunk.end)
            )
        self.cache.store(tracking, self._key())
        return tracking, reader.damaged

    def _steps(
        self, reader: Reader, reached: Callable[[int], None]
    ) -> Iterator[tuple[int, float, np.ndarray]]:
        size = analysed_size(self.video, self.settings.detail)
        last: np.ndarray = np.empty(0)
        last_time = -np.inf
        for frame in range(self.chunk.first, self.chunk.end):
            reached(frame)
            time = float(self.video.times[frame])
            is_due = time - last_time >= steps.LONGEST_STEP or frame == self.chunk.end - 1
            if is_due or time - last_time >= steps.SHORTEST_STEP:
                picture = cv2.cvtColor(reader.picture(frame, size), cv2.COLOR_RGB2GRAY)
                if is_due or steps.has_moved(last, picture):
                    last_time, last = time, picture
                    yield frame, time, picture

    def _key(self) -> list[object]:
        settings = self.settings.of_stages(Stage.TRACKING)
        return [self.video.fingerprint, self.video.fps, astuple(self.chunk), settings, TRACKING_VERSION]
