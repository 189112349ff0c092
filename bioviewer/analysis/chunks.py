"""The chunk: the unit of work and of caching. Its bounds depend on the video alone."""

from dataclasses import dataclass

import numpy as np

from bioviewer.video import Video

PREVIEW_SECONDS = 1.0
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

    @property
    def length(self) -> int:
        return self.stop - self.start

    def share_at(self, frame: int) -> float:
        """How much of the chunk is done on reaching a frame."""
        return min(max((frame - self.start) / self.length, 0), 1)


def plan_chunks(video: Video) -> list[Chunk]:
    times, count = video.times, video.frame_count
    chunks, first, start = list[Chunk](), 0, 0
    while True:
        stop = max(int(np.searchsorted(times, times[start] + CHUNK_SECONDS)), start + LEAST_FRAMES)
        next_first = _reach(times, min(stop, count - 1), -1)
        # Starting anywhere else means decoding, unseen, all the way from the keyframe before.
        near = video.seek_points[
            slice(
                *np.searchsorted(
                    video.seek_points, (next_first - (stop - start) // 2, next_first + (stop - start) // 3)
                )
            )
        ]
        if len(near := near[near > start]):
            next_first = int(near[np.abs(near - next_first).argmin()])
            stop = _reach(times, next_first, 1)
        if stop + LEAST_MARGIN >= count or times[-1] - times[stop] < 2 * MARGIN_SECONDS:
            break
        chunks.append(Chunk(first, start, stop, _reach(times, stop, 1)))
        first, start = next_first, stop
    return [*chunks, Chunk(first, start, count, count)]


def preview_chunk(video: Video) -> Chunk | None:
    """The opening moment, to show while the first chunk is at work; None if that would save little."""
    stop = max(int(np.searchsorted(video.times, PREVIEW_SECONDS)), LEAST_FRAMES)
    return Chunk(0, 0, stop, stop) if 2 * stop < video.frame_count else None


def _reach(times: np.ndarray, frame: int, direction: int) -> int:
    """The frame one margin later (1) or earlier (-1)."""
    frames = abs(int(np.searchsorted(times, times[frame] + direction * MARGIN_SECONDS)) - frame)
    return int(np.clip(frame + direction * max(frames, LEAST_MARGIN), 0, len(times)))
