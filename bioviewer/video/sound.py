"""The sound that goes with a run of frames."""

from collections.abc import Generator, Iterator
from contextlib import closing, suppress

import av

from bioviewer.video.base import Video
from bioviewer.video.container import Container
from bioviewer.video.file import VideoFile
from bioviewer.video.index import NO_TIME

RATE = 48_000
LEAD_SECONDS = 1  # Sound may be stored ahead of its pictures, and its decoder needs a run-up.


def read_sound(video: Video, first: int, seconds: float) -> Generator[av.AudioFrame, None, None]:
    """Mono or stereo at `RATE`, timed from frame `first`. As much as can be decoded, which may be none."""
    if not isinstance(video, VideoFile):
        return
    with closing(Container(video.path)) as container, suppress(av.FFmpegError, OSError, ValueError):
        stream = next((each for each in container.av.streams.audio if each.cctx), None)
        if not stream or (start := _clock_at(video, container.stream, first)) is None:
            return
        if video.times[first] > LEAD_SECONDS:
            with suppress(av.FFmpegError):  # Then it is read from the beginning.
                container.av.seek(round((start - LEAD_SECONDS) * av.time_base))
        # These options cut what comes before zero, and fill gaps with silence.
        layout = "mono" if stream.cctx.channels == 1 else "stereo"
        resampler = av.AudioResampler("fltp", layout, RATE, options={"async": "1", "first_pts": "0"})
        for frame in _decoded(container, stream):
            if frame.pts is None or frame.time is None or frame.time + frame.samples / frame.rate <= start:
                continue
            if frame.time >= start + seconds:
                break
            frame.pts -= round(start / float(frame.time_base))
            yield from resampler.resample(frame)
        yield from resampler.resample(None)


def _clock_at(video: VideoFile, stream: av.VideoStream, frame: int) -> float | None:
    """A frame's time on the file's own clock; None if that clock jumps back, as in recordings joined end to end."""
    stamps, tick = video.index.packets["pts"][video.index.shown[[0, -1]]].tolist(), float(stream.time_base)
    if NO_TIME in stamps or stream.container.format.name == "avi":  # AVI has no stamps but FFmpeg's guesses
        return (stream.start_time or 0) * tick + float(video.times[frame])
    is_steady = abs((stamps[1] - stamps[0]) * tick - video.times[-1]) < LEAD_SECONDS
    return stamps[0] * tick + float(video.times[frame]) if is_steady else None


def _decoded(container: Container, stream: av.AudioStream) -> Iterator[av.AudioFrame]:
    for packet in container.av.demux(stream):
        with suppress(av.InvalidDataError):
            yield from packet.decode()
