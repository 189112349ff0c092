"""A video file, read so that a frame is the same picture however it was reached."""

from collections import deque
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from pathlib import Path

import av
import numpy as np

from bioviewer.errors import VideoError
from bioviewer.video.base import Reader, Size, Video
from bioviewer.video.container import Container
from bioviewer.video.converting import Converter, orientation_of
from bioviewer.video.index import NO_TIME, Index


@dataclass(frozen=True, eq=False)
class VideoFile(Video):
    index: Index

    @classmethod
    def from_index(cls, path: Path, fingerprint: str, index: Index) -> "VideoFile":
        width, height = np.abs(index.orientation @ index.stored_size).tolist()
        aspect = index.stored_aspect if index.orientation[0, 0] else 1 / index.stored_aspect
        return cls(path, fingerprint, index.times, width, height, float(aspect), bool(index.incomplete), index)

    def reader(self, *, threads: int = 0) -> Reader:
        return FileReader(self, threads)

    @cached_property
    def frame_of_packet(self) -> np.ndarray:
        """Each packet's frame number, or -1 if it is never shown."""
        frames = np.full(len(self.index.packets), -1)
        frames[self.index.shown] = np.arange(self.frame_count)
        return frames

    @cached_property
    def seek_points(self) -> np.ndarray:
        return np.flatnonzero(self.index.packets["key"][self.index.shown])

    @cached_property
    def key_packets(self) -> dict[tuple[int, int], int]:
        """Key packets' ordinals by (pts, size), to tell where a seek has landed; -1 if ambiguous."""
        ordinals: dict[tuple[int, int], int] = {}
        for ordinal in np.flatnonzero(self.index.packets["key"]).tolist():
            mark = self.index.packets[["pts", "size"]][ordinal].item()
            ordinals[mark] = -1 if mark in ordinals else ordinal
        return ordinals


class FileReader(Reader):
    def __init__(self, video: VideoFile, threads: int) -> None:
        self._video = video
        self._threads = threads
        self._container = Container(video.path, threads=threads)
        # A player reads a little ahead, and pausing must not cost it a seek back.
        self._recent: deque[tuple[int, av.VideoFrame]] = deque(maxlen=4)
        self._convert = Converter(video.index.orientation)
        self._begin(self._container.packets(), 0)

    def picture(self, frame: int, size: Size | None = None) -> np.ndarray:
        return self._convert(self.decoded(frame), size or (self._video.width, self._video.height))

    def grey(self, frame: int, size: Size) -> np.ndarray:
        return self._convert(self.decoded(frame), size, "gray")

    def decoded(self, frame: int) -> av.VideoFrame:
        self._video.check_frame(frame)
        for number, recent in self._recent:
            if number == frame:
                return recent
        key = self._key_before(frame)
        if frame < self._number or (key >= 0 and self._video.seek_points[key] > self._number + 1):
            self._seek(key)
        # A packet can be flagged as a keyframe and yet need what came before it.
        while (decoded := self._advance(frame)) is None and key >= 0:
            key -= 1
            self._seek(key)
        if decoded is None:
            raise VideoError(f"Frame {frame} of {self._video.path.name} cannot be decoded.")
        self._recent.append((frame, decoded))
        return decoded

    def close(self) -> None:
        self._container.close()

    def _begin(self, packets: Iterator[av.Packet], ordinal: int) -> None:
        numbers = self._video.frame_of_packet
        self._frames = (
            (int(numbers[source]), frame)
            for source, frame in self._container.decode(packets, ordinal)
            if source < len(numbers) and numbers[source] >= 0
        )
        self._number = -1
        self._current: av.VideoFrame | None = None
        self._next: tuple[int, av.VideoFrame] | None = None

    def _advance(self, frame: int) -> av.VideoFrame | None:
        """Decode up to `frame`; if that one is damaged, the last good picture stands in."""
        while self._number < frame:
            self._next = self._next or next(self._frames, None)
            if self._next is None and self._threads != 1:
                return self._advance_alone(frame)
            if self._next is None or self._next[0] > frame:
                self.damaged |= self._current is not None
                break
            (self._number, self._current), self._next = self._next, None
        if self._current is not None:
            self.damaged |= self._current.is_corrupt
        return self._current

    def _advance_alone(self, frame: int) -> av.VideoFrame | None:
        """One thread reaches the last frames of a damaged file, which several drop."""
        self._threads = 1
        self._reopen(0)
        self._seek(self._key_before(frame))
        return self._advance(frame)

    def _key_before(self, frame: int) -> int:
        return int(np.searchsorted(self._video.seek_points, frame, side="right")) - 1

    def _seek(self, key: int) -> None:
        """Start decoding at keyframe number `key`, or at the file's start for -1."""
        index, keyframes = self._video.index, self._video.seek_points
        wanted = int(index.shown[keyframes[key]]) if key >= 0 else 0
        if self._container.stream.cctx.pix_fmt == "pal8" and not self._container.palette:
            next(self._container.packets(), None)
        # Some formats land late, so aim earlier until the landing is at or before the packet.
        for aim in (key, key - 1, key - 4):
            if aim >= 0 and (packets := self._jump(int(index.shown[keyframes[aim]]), wanted)):
                return self._begin(packets, wanted)
        return self._reopen(wanted)

    def _reopen(self, ordinal: int) -> None:
        self._container.close()
        self._container = Container(self._video.path, threads=self._threads)
        self._begin(islice(self._container.packets(), ordinal, None), ordinal)

    def _jump(self, aim: int, wanted: int) -> Iterator[av.Packet] | None:
        """The packets from ordinal `wanted` on, if seeking to packet `aim` leads to them."""
        stamp = int(self._video.index.packets["pts"][aim])
        if stamp == NO_TIME:
            return None
        try:
            self._container.av.seek(stamp, stream=self._container.stream)
        except (av.FFmpegError, OSError):
            return None
        packets = self._container.packets()
        for packet in packets:
            if packet.is_keyframe and packet.pts is not None:
                landed = self._video.key_packets.get((packet.pts, packet.size), -1)
                if not 0 <= landed <= wanted:
                    return None
                return islice(chain([packet], packets), wanted - landed, None)
        return None


def first_picture(path: Path) -> np.ndarray:
    """Without the video's index, which takes reading the whole file."""
    with closing(Container(path, threads=1)) as container:
        for _, frame in islice(container.decode(container.packets(), 0), 1):
            return Converter(orientation_of(frame))(frame)
    raise VideoError(f"{path.name} has no picture that can be read.")
