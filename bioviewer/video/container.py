"""Packets and decoded frames of a file, each known by its packet's place in the file.

Timestamps can be missing, repeated or out of order; a packet's ordinal never is. It is written into
the packet's `pts`, which every decoder hands on to the frame.
"""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path

import av
from av.packet import PacketSideData
from av.stream import Disposition

from bioviewer.errors import VideoError
from bioviewer.video.limits import MOST_PIXELS, check_mp4, check_size
from bioviewer.video.pulse import pulse

# FFmpeg would otherwise show a text file as a film of a terminal.
TEXT_CODECS = {"ansi", "bintext", "xbin", "idf"}

BOUNDED = {"max_pixels": str(MOST_PIXELS)}


class Container:
    def __init__(self, path: Path, *, threads: int = 0, header_only: bool = False) -> None:
        """With `header_only`, no frame is decoded to learn about the stream."""
        # With no protocol allowed, a playlist can reach neither other files nor the network.
        options = {"protocol_whitelist": "none"} | ({"codec_whitelist": "none"} if header_only else BOUNDED)
        with ExitStack() as opened:
            try:
                file = opened.enter_context(path.open("rb"))
                check_mp4(path.name, file)
            except OSError as cause:
                raise VideoError(f"{path.name} cannot be read: {cause.strerror}.") from cause
            try:
                self.av = opened.enter_context(av.open(file, "r", options=options))
            except (av.FFmpegError, OSError) as cause:
                raise VideoError(f"{path.name} is not a video, or its header is missing or damaged.") from cause
            self.stream = self._picture_stream(path.name)
            decoder = self.stream.cctx
            check_size(path.name, decoder.width, decoder.height)
            self._opened = opened.pop_all()
        decoder.thread_type = "AUTO"
        decoder.thread_count, decoder.options = threads, dict(BOUNDED)
        self.failed = False
        self.palette: PacketSideData | None = None
        """The last that was read. It comes only with the packet from which it holds."""

    def _picture_stream(self, name: str) -> av.VideoStream:
        streams = [s for s in self.av.streams.video if not s.disposition & Disposition.attached_pic]
        if not streams and self.av.streams.audio:
            raise VideoError(f"{name} has sound but no pictures.")
        streams = [s for s in streams if s.cctx and s.cctx.name not in TEXT_CODECS]
        if not streams:
            raise VideoError(f"{name} is not a video that FFmpeg can decode.")
        return max(streams, key=lambda s: s.cctx.width * s.cctx.height)

    def packets(self) -> Iterator[av.Packet]:
        """The stream's packets from the current position, as far as they can be read."""
        try:
            for packet in self.av.demux(self.stream):
                if packet.size:
                    pulse.beat()
                    if packet.has_sidedata("palette"):
                        self.palette = packet.get_sidedata("palette")
                    yield packet
        except (av.FFmpegError, OSError):
            self.failed = True

    def decode(self, packets: Iterable[av.Packet], first: int) -> Iterator[tuple[int, av.VideoFrame]]:
        """(packet ordinal, frame) in showing order, for packets that start at ordinal `first`.

        On several threads, a bad packet among the last few silently takes the frames after it along.
        """
        for ordinal, packet in enumerate(packets, first):
            packet.pts = packet.dts = ordinal
            if ordinal == first and self.palette:
                packet.set_sidedata(self.palette)
            yield from self._frames(packet)
        yield from self._frames(None)

    def _frames(self, packet: av.Packet | None) -> Iterator[tuple[int, av.VideoFrame]]:
        try:
            frames = self.stream.cctx.decode(packet)
        except av.FFmpegError:
            self.failed = True
            return
        yield from ((frame.pts, frame) for frame in frames if frame.pts is not None)

    def close(self) -> None:
        self._opened.close()
