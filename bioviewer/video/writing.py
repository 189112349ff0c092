"""Write RGB pictures as images and as H.264 video."""

import math
from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from bioviewer.files import replacing

TICK = Fraction(1, 90_000)
BT601, LIMITED_RANGE = 5, 1  # FFmpeg's numbers


def write_video(
    path: Path,
    pictures: Iterable[np.ndarray],
    fps: float,
    *,
    crf: int = 18,
    keyframe_gap: int = 50,
    times: np.ndarray | None = None,
    sound: Iterable[av.AudioFrame] = (),
    threads: int = 1,
) -> None:
    """Encode RGB pictures of one even size, evenly spaced unless their `times` are given in seconds.

    With one thread, the same pictures give the same bytes on every machine. With 0, every core encodes while the
    next pictures are made.
    """
    sounds = iter(sound)
    with replacing(path) as draft, av.open(draft, "w") as container:
        options = {"crf": str(crf), "preset": "veryfast", "g": str(keyframe_gap)}
        stream = container.add_stream("libx264", Fraction(fps).limit_denominator(1001), options)
        assert isinstance(stream, av.VideoStream)
        stream.cctx.thread_type, stream.cctx.thread_count = "FRAME" if threads != 1 else "SLICE", threads
        # Untagged, players would take HD for BT.709 and shift the colours.
        stream.cctx.colorspace, stream.cctx.color_range = BT601, LIMITED_RANGE
        if times is not None:
            stream.cctx.time_base = TICK
        due = next(sounds, None)
        audio = due and container.add_stream("aac", due.rate, layout=due.layout)

        def add_sound(until: float) -> None:
            nonlocal due
            while audio and due and (due.time or 0) <= until:
                container.mux(audio.encode(due))
                due = next(sounds, None)

        stamp = -1
        for number, picture in enumerate(pictures):
            if number == 0:
                stream.cctx.height, stream.cctx.width = picture.shape[:2]
            frame = av.VideoFrame.from_ndarray(picture, "rgb24")
            if times is not None:
                stamp = max(round(times[number] / TICK), stamp + 1)
                frame.pts, frame.time_base = stamp, TICK
            container.mux(stream.encode(frame))
            add_sound(number / fps if times is None else times[number])
        add_sound(math.inf)
        container.mux([*stream.encode(), *(audio.encode() if audio else ())])


def write_image(path: Path, picture: np.ndarray) -> None:
    # cv2.imwrite cannot open every Unicode path on Windows.
    path.write_bytes(cv2.imencode(path.suffix, cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))[1].tobytes())
