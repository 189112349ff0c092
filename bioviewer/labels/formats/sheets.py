"""Tables as people save them: any separator, a byte order mark, titles above, empty rows, decimal commas."""

import csv
import io
import json
import math
import re
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from bioviewer.errors import LabelError
from bioviewer.files import read_bytes, spreadsheet_text

SEPARATORS = ",;\t| "
MOST_LINES_ABOVE = 200
HEAD = 2**18  # characters that are searched for a table's start
YES, NO = ("1", "1.0", "true", "yes", "y"), ("0", "0.0", "false", "no", "n")
DECIMAL = re.compile(r"[-+−]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")

IsFirst = Callable[[list[str]], bool]


def read_text(path: Path) -> str:
    content = read_bytes(path, LabelError)
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as cause:
        raise LabelError(f"{path.name} is not Unicode text; save it as UTF-8.") from cause


def column_key(title: str) -> str:
    """A header cell in small letters and digits alone: "Start (s)" is "starts"."""
    return "".join(filter(str.isalnum, title.casefold()))


def has_columns(*keys: str) -> IsFirst:
    return lambda cells: set(keys) <= set(map(column_key, cells))


def is_number(cell: str) -> bool:
    return len(cell) < 40 and bool(DECIMAL.fullmatch(cell))


def unguarded(cell: str) -> str:
    """The text that `spreadsheet_text` was given."""
    return cell[1:] if cell and spreadsheet_text(cell[1:]) == cell else cell


def find_start(text: str, is_first: IsFirst) -> tuple[str, int] | None:
    """The separator that makes a line pass for a table's first, and how many lines lie above that one."""
    for above, line in enumerate(_first_lines(text)):
        for separator in SEPARATORS:
            if is_first(_cells(line, separator)):
                return separator, above
    return None


def _first_lines(text: str) -> list[str]:
    return list(islice(io.StringIO(text[:HEAD], newline=""), MOST_LINES_ABOVE))


def _cells(line: str, separator: str) -> list[str]:
    cells = next(csv.reader([line.strip(" ")[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True))
    return _tidy(cells)


def _tidy(cells: list[str]) -> list[str]:
    cells = list(map(str.strip, cells))
    while cells and not cells[-1]:
        cells.pop()
    return cells


class Sheet:
    """The table that starts at the first line whose cells pass `is_first`. `wanted` describes that line."""

    def __init__(self, path: Path, is_first: IsFirst, wanted: str) -> None:
        self.path, text = path, read_text(path)
        if not (start := self._find_start(text, is_first)) and text.strip():
            raise LabelError(f"{path.name} has no line with {wanted}.")
        self._separator, self.line = start or (",", 0)
        self._lines = io.StringIO(text, newline="")
        self.above = [cells for line in islice(self._lines, self.line) if (cells := _cells(line, self._separator))]
        """The rows before the table."""

    def _find_start(self, text: str, is_first: IsFirst) -> tuple[str, int] | None:
        return find_start(text, is_first)

    def rows(self) -> Iterator[list[str]]:
        """Each row that is not empty, without the spaces around its cells or the empty cells at its end."""
        reader, above = csv.reader(self._lines, delimiter=self._separator, skipinitialspace=True), self.line
        try:
            for cells in reader:
                self.line = above + reader.line_num
                if cells := _tidy(cells):
                    yield cells
        except csv.Error as cause:
            raise self.error(str(cause)) from cause

    def records(self) -> Iterator[dict[str, str]]:
        """Each row under the header, by `column_key`. Every column is there, if only as ""."""
        rows = self.rows()
        header = next(rows, [])
        keys = [column_key(title) for title in header]
        if len(set(named := [key for key in keys if key])) < len(named):
            raise self.error("two columns have the same name")
        blank = dict.fromkeys(keys, "")
        for cells in rows:
            if len(cells) > len(keys):
                raise self.error(f"it has {len(cells)} cells, but the header has {len(keys)}")
            if cells != header:  # tables get pasted one below the other
                yield blank | dict(zip(keys, cells, strict=False))

    def number(self, cell: str) -> float:
        try:
            value = float(cell)
        except ValueError:
            if not is_number(cell):
                raise self.error(f"“{cell[:40]}” is not a number" if cell else "a number is missing") from None
            if self._separator != ";" and re.fullmatch(r"\D?[1-9]\d{0,2},\d{3}", cell):
                raise self.error(
                    f"the comma in “{cell}” could mark decimals or thousands; use a point or none"
                ) from None
            value = float(cell.replace(",", ".").replace("−", "-"))
        if not math.isfinite(value):
            raise self.error(f"“{cell[:40]}” is not a finite number")
        return value

    def whole(self, cell: str) -> int:
        if not (value := self.number(cell)).is_integer():
            raise self.error(f"“{cell[:40]}” is not a whole number")
        return int(value)

    def flag(self, cell: str) -> bool | None:
        """None for an empty cell."""
        if cell and cell.lower() not in YES + NO:
            raise self.error(f"“{cell[:40]}” is neither 1 nor 0")
        return cell.lower() in YES if cell else None

    def error(self, problem: str) -> LabelError:
        """About the row that was read last."""
        return LabelError(f"{self.path.name}, line {self.line}: {problem}.")


class BareSheet(Sheet):
    """A table without a header. `is_first` knows a sound row; lines that start with # are comments."""

    def _find_start(self, text: str, is_first: IsFirst) -> tuple[str, int] | None:
        lines = _first_lines(text)
        if not (start := find_start(text, is_first)):
            return (",", len(lines)) if all(line.strip(' "\r\n')[:1] in "#" for line in lines) else None
        # A first row with a fault in it must be reported, not taken for a title.
        rows = (_cells(line, start[0]) for line in lines)
        return start[0], next(n for n, cells in enumerate(rows) if n == start[1] or _has_numbers(cells))

    def rows(self) -> Iterator[list[str]]:
        return (cells for cells in super().rows() if not cells[0].startswith("#"))

    @property
    def titles(self) -> int:
        """How many lines above the table are not comments."""
        return sum(not cells[0].startswith("#") for cells in self.above)


def _has_numbers(cells: list[str]) -> bool:
    return sum(map(is_number, cells)) >= max(len(cells) / 2, 3) and not cells[0].startswith("#")
