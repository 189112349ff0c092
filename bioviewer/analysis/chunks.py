"""The chunk: the unit of work and of caching. Its bounds depend on the video alone."""

from dataclasses import dataclass
from itertools import chain, repeat

import numpy as np

OPENING_SECONDS = (2.5, 5.5)  # short, so that the first results come soon
CHUNK_SECONDS = 8.0
MARGIN_SECONDS = 0.5
LEAST_FRAMES = 24
LEAST_MARGIN = 3  # frames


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
