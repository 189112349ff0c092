"""What a writer is given: the labels as boxes frame by frame, and the video's pictures."""

import heapq
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from threading import Event
from typing import NamedTuple

import numpy as np

from bioviewer.errors import Cancelled
from bioviewer.labels.formats.importing import UNKNOWN_SIZE
from bioviewer.labels.formats.reading import DETAILS
from bioviewer.labels.model import Labels
from bioviewer.labels.track import Keyframe, Origin, Track
from bioviewer.labels.values import Box
from bioviewer.video import Video
from bioviewer.video.writing import write_image
from bioviewer.vocabulary import Category


class Between(NamedTuple):
    """What `Track.at` gives between two keyframes, at a fifth of the cost."""

    box: Box
    occluded: bool
    origin: Origin = Origin.INTERPOLATED
    mask: None = None


class Row(NamedTuple):
    """One visible box."""

    frame: int
    track: Track
    state: Keyframe | Between
    keyframe: bool
    continues: bool
    """Whether the object is still there in the next frame."""

    @property
    def category(self) -> Category:
        return self.track.category_at(self.frame)

    @property
    def box(self) -> list[float]:
        x, y, width, height = self.state.box
        # Rounding to a whole number is several times quicker than to decimals.
        return [
            round(100 * x) / 100,
            round(100 * y) / 100,
            (round(100 * width) or 1) / 100,
            (round(100 * height) or 1) / 100,
        ]


def details_of(track: Track) -> dict[str, str]:
    return {key: getattr(track, key) for key in DETAILS if getattr(track, key)}


def rows_of(track: Track, keyframes: bool) -> Iterator[Row]:
    """Asked for keyframes, it also gives the boxes where the category changes and the last before an absence."""
    changes = [frame for frame, _ in track.category_changes]
    for key, following in zip(track.keyframes, (*track.keyframes[1:], None), strict=True):
        if key.outside:
            continue
        between: Iterable[int] = range(key.frame + 1, following.frame if following else 0)
        last = key.frame if not following else following.frame - 1 if following.outside else -1
        if keyframes:
            between = sorted({frame for frame in (*changes, last) if frame in between})
        yield Row(key.frame, track, key, True, key.frame != last)
        if following:
            for frame in between:
                yield Row(frame, track, Between(key.box_towards(following, frame), key.occluded), False, frame != last)


@dataclass(frozen=True)
class Export:
    labels: Labels
    video: Video | None = None
    keyframes: bool = False
    on_progress: Callable[[float], object] | None = None
    cancel: Event | None = None

    @property
    def size(self) -> tuple[int, int]:
        return self.labels.video.width, self.labels.video.height

    @property
    def has_size(self) -> bool:
        return self.size != UNKNOWN_SIZE

    @property
    def fps(self) -> float | None:
        return self.video.fps if self.video else self.labels.video.fps

    @cached_property
    def checked(self) -> np.ndarray:
        return self.labels.checked_flags()

    @cached_property
    def boxed(self) -> np.ndarray:
        """Whether each frame has a box."""
        flags = np.zeros(self.labels.video.frames, bool)
        for track in self.labels.tracks:
            for key, following in zip(track.keyframes, (*track.keyframes[1:], None), strict=True):
                if not key.outside:
                    flags[key.frame : following.frame if following else key.frame + 1] = True
        return flags

    def known_frames(self, *, only_checked: bool = False) -> list[int]:
        """The frames for a format of single images: never one that is both empty and unchecked."""
        frames = np.flatnonzero(self.checked if only_checked else self.checked | self.boxed).tolist()
        if not self.keyframes:
            return frames
        keyed = {row.frame for track in self.labels.tracks for row in rows_of(track, True)}
        return [frame for frame in frames if frame in keyed]

    def time(self, frame: int) -> float | None:
        if self.video:
            return round(float(self.video.times[frame]), 4)
        return round(frame / self.fps, 4) if self.fps else None

    def tick(self, share: float) -> None:
        if self.cancel and self.cancel.is_set():
            raise Cancelled("The export was cancelled.")
        if self.on_progress:
            self.on_progress(share)

    def rows(self) -> Iterator[Row]:
        """In order of frame."""
        for frame, rows in self._by_frame(self.keyframes):
            self.tick(frame / self.labels.video.frames)
            yield from rows

    def whole_frames(
        self, frames: list[int], image: Callable[[int], Path] | None = None
    ) -> Iterator[tuple[int, list[Row]]]:
        """Each of the frames with all its boxes, keyframes or not. Its picture goes to `image(frame)`."""
        found = self._by_frame(False)
        ahead, rows = -1, list[Row]()
        with self.video.reader() if self.video and image else nullcontext() as reader:
            for done, frame in enumerate(frames):
                self.tick(done / len(frames))
                while ahead < frame:
                    ahead, rows = next(found, (self.labels.video.frames, []))
                if reader and image:
                    image(frame).parent.mkdir(exist_ok=True)
                    write_image(image(frame), reader.picture(frame))
                yield frame, rows if ahead == frame else []

    def _by_frame(self, keyframes: bool) -> Iterator[tuple[int, list[Row]]]:
        merged = heapq.merge(*(rows_of(track, keyframes) for track in self.labels.tracks), key=itemgetter(0))
        return ((frame, list(rows)) for frame, rows in groupby(merged, itemgetter(0)))
