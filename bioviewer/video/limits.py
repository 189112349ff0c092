"""The largest videos that are opened. A few kilobytes can claim, or unpack to, enough to exhaust any machine."""

import os
from collections.abc import Iterator
from typing import BinaryIO

from bioviewer.errors import VideoError

MOST_PIXELS = 120_000_000  # 12K video has 80 million
MOST_FRAMES = 10_000_000  # over 90 hours at 30 frames a second


def check_size(name: str, width: int, height: int) -> None:
    if width * height > MOST_PIXELS:
        raise VideoError(f"{name} has frames of {width}×{height}; the limit is {MOST_PIXELS // 10**6} megapixels.")


def check_count(name: str, frames: float) -> None:
    if frames > MOST_FRAMES:
        raise VideoError(f"{name} has more frames than the limit of {MOST_FRAMES:,}; split it into parts.")


def check_mp4(name: str, file: BinaryIO) -> None:
    """On opening an MP4 or MOV, FFmpeg at once fills a table as long as the header claims; so look first."""
    for start, end in _boxes(file, 0, file.seek(0, os.SEEK_END), b"moov", b"trak", b"mdia"):
        # Uncompressed sound counts every sample, and gets no such table.
        if all(_read(file, handler + 8) != b"soun" for handler, _ in _boxes(file, start, end, b"hdlr")):
            for sizes, _ in _boxes(file, start, end, b"minf", b"stbl", b"stsz"):
                check_count(name, int.from_bytes(_read(file, sizes + 8)))
    file.seek(0)


def _boxes(file: BinaryIO, start: int, end: int, kind: bytes, *inner: bytes) -> Iterator[tuple[int, int]]:
    """Where the contents of the boxes along a path of kinds start and end."""
    while start + 8 <= end:
        size, header = int.from_bytes(_read(file, start)) or end - start, 8
        if size == 1:
            size, header = int.from_bytes(_read(file, start + 8, 8)), 16
        if size < header:
            return
        if _read(file, start + 4) == kind:
            contents = start + header, min(start + size, end)
            yield from _boxes(file, *contents, *inner) if inner else [contents]
        start += size


def _read(file: BinaryIO, place: int, count: int = 4) -> bytes:
    file.seek(place)
    return file.read(count)
