"""Packets and decoded frames of a file, each known by its packet's place in the file.

Timestamps can be missing, repeated or out of order; a packet's ordinal never is. It is written into
the packet's `pts`, which every decoder hands on to the frame.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path

import av
from av.stream import Disposition

from bioviewer.errors import VideoError
from bioviewer.video.pulse import pulse

# FFmpeg would otherwise show a text file as a film of a terminal.
TEXT_CODECS = {"ansi", "bintext", "xbin", "idf"}


class Container:
    def __init__(self, path: Path, *, threads: int = 0) -> None:
        try:
            self._file = path.open("rb")
        except OSError as cause:
            raise VideoError(f"{path.name} cannot be read: {cause.strerror}.") from cause
        try:
            # With no protocol allowed, a playlist can reach neither other files nor the network.
            self.av = av.open(self._file, "r", options={"protocol_whitelist": "none"}, metadata_errors="replace")
        except (av.FFmpegError, OSError) as cause:
            self._file.close()
            raise VideoError(f"{path.name} is not a video, or its header is missing or damaged.") from cause
        try:
            self.stream = self._picture_stream(path.name)
        except VideoError:
            self.close()
            raise
        self.stream.thread_type = "AUTO"
        self.stream.codec_context.thread_count = threads
        self.failed = False

    def _picture_stream(self, name: str) -> av.VideoStream:
        streams = [s for s in self.av.streams.video if not s.disposition & Disposition.attached_pic]
        if not streams and self.av.streams.audio:
            raise VideoError(f"{name} has sound but no pictures.")
        streams = [s for s in streams if s.codec_context and s.codec_context.name not in TEXT_CODECS]
        if not streams:
            raise VideoError(f"{name} is not a video that FFmpeg can decode.")
        return max(streams, key=lambda s: s.codec_context.width * s.codec_context.height)

    def packets(self) -> Iterator[av.Packet]:
        """The stream's packets from the current position, as far as they can be read."""
        try:
            for packet in self.av.demux(self.stream):
                if packet.size:
                    pulse.beat()
                    yield packet
        except (av.FFmpegError, OSError):
            self.failed = True

    def decode(self, packets: Iterable[av.Packet], first: int) -> Iterator[tuple[int, av.VideoFrame]]:
        """(packet ordinal, frame) in showing order, for packets that start at ordinal `first`."""
        for ordinal, packet in enumerate(packets, first):
            packet.pts = packet.dts = ordinal
            yield from self._frames(packet)
        yield from self._frames(None)

    def _frames(self, packet: av.Packet | None) -> Iterator[tuple[int, av.VideoFrame]]:
        try:
            frames = self.stream.codec_context.decode(packet)
        except av.FFmpegError:
            self.failed = True
            return
        yield from ((frame.pts, frame) for frame in frames if frame.pts is not None)

    def close(self) -> None:
        self.av.close()
        self._file.close()
