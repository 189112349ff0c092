"""Small videos whose frames show their own number."""

from fractions import Fraction

import av
import numpy as np

from bioviewer.scenes.sprites import mottled

BITS = 8


def numbered(number):
    picture = np.roll(mottled(128, 96, (120, 120, 120), 0), 2 * number, axis=1)
    for bit in range(BITS):
        picture[:16, 16 * bit : 16 * bit + 16] = 255 * (number >> bit & 1)
    return picture


def number_of(picture):
    return sum(int(picture[8, 16 * bit + 8, 1] > 127) << bit for bit in range(BITS))


def encode(path, codec="libx264", *, count=60, stamps=None, options=None, muxing=None, prepare=None):
    """`stamps` are in 25ths of a second."""
    with av.open(str(path), "w", options=muxing or {}) as container:
        stream = container.add_stream(codec, 25, {"g": "12"} | (options or {}))
        stream.cctx.width, stream.cctx.height = 128, 96
        stream.cctx.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        if prepare:
            prepare(stream)
        for number, stamp in enumerate(stamps or range(count)):
            frame = av.VideoFrame.from_ndarray(numbered(number), "rgb24")
            frame.pts, frame.time_base = stamp, Fraction(1, 25)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def truncate(path, share=0.7):
    content = path.read_bytes()
    path.write_bytes(content[: int(len(content) * share)])
    return path
