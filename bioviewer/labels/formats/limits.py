"""What a label file may hold before it is refused. docs/exchange.md states these."""

from bioviewer.errors import LabelError
from bioviewer.labels.values import MOST_PIXELS

MOST_BOXES = 20_000_000  # interpolated ones included
MOST_AREA = 2**26  # pixels of a frame or a mask: twice 8K
MOST_RUNS = 20_000_000  # of all masks together
MOST_MASKED = 2**35  # pixels in the crops of all masks together
MOST_XML_DEPTH = 32


def check_size(width: float, height: float, what: str) -> None:
    if not (1 <= width <= MOST_PIXELS and 1 <= height <= MOST_PIXELS and width * height <= MOST_AREA):
        limit = f"1 to {MOST_PIXELS:,} a side and {MOST_AREA:,} in all"
        raise LabelError(f"{what} is {width}×{height} pixels; the limit is {limit}.")


def check_count(count: int, most: int, source: str, what: str) -> None:
    if count > most:
        raise LabelError(f"{source} holds more than the limit of {most:,} {what}.")
