"""When a video was recorded, and how that is known."""

import re
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from bioviewer.errors import VideoError
from bioviewer.video.container import Container

FILE_DATE = "file date"
# As in VID_20240517_213004 and 2024-05-17 21.30.04.
IN_NAME = re.compile(r"(?<!\d)(\d{4})[-_.]?(\d\d)[-_.]?(\d\d)(?:[-_ T]| at )?(\d\d)[-_.:h]?(\d\d)[-_.:m]?(\d\d)")
# The first has the local time and its offset.
TAGS = ("com.apple.quicktime.creationdate", "creation_time")
YEARS = range(1990, 2100)  # a clock that was never set says 1904, 1970 or 1980


class Capture(NamedTuple):
    time: str
    """ISO 8601, with an offset only where the source gives one."""
    source: str


def capture_of(path: Path) -> Capture:
    """The name comes first: converting a video renews its metadata, and copying it may renew its date."""
    for source, time in _claims(path):
        if time.year in YEARS:
            return Capture(time.isoformat(timespec="seconds"), source)
    return Capture("", "")


def _claims(path: Path) -> Iterator[tuple[str, datetime]]:
    for match in IN_NAME.finditer(path.stem):
        with suppress(ValueError):
            yield "file name", datetime.fromisoformat("{}-{}-{}T{}:{}:{}".format(*match.groups()))
    with suppress(VideoError), closing(Container(path, header_only=True)) as container:
        tags = container.stream.metadata | container.av.metadata
        for tag in TAGS:
            with suppress(ValueError):
                yield "video metadata", datetime.fromisoformat(tags.get(tag, ""))
    with suppress(OSError, ValueError):
        yield FILE_DATE, datetime.fromtimestamp(path.stat().st_mtime)
