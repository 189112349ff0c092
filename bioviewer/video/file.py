"""A video file, read so that a frame is the same picture however it was reached."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from pathlib import Path

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from bioviewer.errors import VideoError
from bioviewer.video.base import Reader, Size, Video
from bioviewer.video.container import Container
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
        self._converter = VideoReformatter()
        self._begin(self._container.packets(), 0)

    def picture(self, frame: int, size: Size | None = None) -> np.ndarray:
        return self.upright(self.decoded(frame), size or (self._video.width, self._video.height), "rgb24")

    def grey(self, frame: int, size: Size) -> np.ndarray:
        return self.upright(self.decoded(frame), size, "gray")

    def decoded(self, frame: int) -> av.VideoFrame:
        self._video.check_frame(frame)
        for number, recent in self._recent:
            if number == frame:
                return recent
        key = int(np.searchsorted(self._video.seek_points, frame, side="right")) - 1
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
            if self._next is None or self._next[0] > frame:
                self.damaged |= self._current is not None
                break
            (self._number, self._current), self._next = self._next, None
        if self._current is not None:
            self.damaged |= self._current.is_corrupt
        return self._current

    def _seek(self, key: int) -> None:
        """Start decoding at keyframe number `key`, or at the file's start for -1."""
        index, keyframes = self._video.index, self._video.seek_points
        wanted = int(index.shown[keyframes[key]]) if key >= 0 else 0
        # Some formats land late, so aim earlier until the landing is at or before the packet.
        for aim in (key, key - 1, key - 4):
            if aim >= 0 and (packets := self._jump(int(index.shown[keyframes[aim]]), wanted)):
                return self._begin(packets, wanted)
        self._container.close()
        self._container = Container(self._video.path, threads=self._threads)
        return self._begin(islice(self._container.packets(), wanted, None), wanted)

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

    def upright(self, frame: av.VideoFrame, size: Size, pixels: str) -> np.ndarray:
        turn = self._video.index.orientation
        width, height = size if turn[0, 0] else size[::-1]
        picture: np.ndarray = self._converter.reformat(
            frame, width, height, pixels, interpolation="AREA", dst_color_range="JPEG", threads=1
        ).to_ndarray()
        if not turn[0, 0]:
            picture = cv2.transpose(picture)
        for row, flip_code in zip(turn, (1, 0), strict=True):
            if row.sum() < 0:
                picture = cv2.flip(picture, flip_code)
        return np.ascontiguousarray(picture)
