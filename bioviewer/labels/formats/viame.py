"""VIAME CSV, as DIVE reads and writes it."""

import re
from collections.abc import Iterator
from pathlib import Path

from bioviewer.files import spreadsheet_text, write_csv
from bioviewer.labels.formats import pixels
from bioviewer.labels.formats.export import Export, details_of
from bioviewer.labels.formats.reading import Reading
from bioviewer.labels.formats.sheets import BareSheet, find_start, is_number, unguarded

HEADER = ["# 1: Detection or Track-id", "2: Video or Image Identifier", "3: Unique Frame Identifier"]
HEADER += ["4-7: Img-bbox(TL_x", "TL_y", "BR_x", "BR_y)", "8: Detection or Length Confidence"]
HEADER += ["9: Target Length (0 or -1 if invalid)", "10-11+: Repeated Species", "Confidence Pairs or Attributes"]
SAME_RATE = 0.01


def write(export: Export, path: Path) -> None:
    write_csv(path, HEADER, _rows(export))


def _rows(export: Export) -> Iterator[list[object]]:
    yield ["# metadata", *([f"fps: {export.fps:.6g}"] if export.fps else []), "exported_by: bioviewer"]
    name, frame = spreadsheet_text(export.labels.video.name), -1
    details = {t.id: [f"(trk-atr) {key} {value}" for key, value in details_of(t).items()] for t in export.labels.tracks}
    for row in export.rows():
        if row.frame != frame:
            frame, time = row.frame, export.time(row.frame)
            when = name if time is None else f"{time // 3600:02.0f}:{time // 60 % 60:02.0f}:{time % 60:09.6f}"
        x, y, width, height = row.box
        tokens = [f"(atr) keyframe {str(row.keyframe).lower()}"] + [f"(atr) origin {row.state.origin}"] * row.keyframe
        tokens += ["(atr) occluded true"] * row.state.occluded
        tokens += ["(atr) continues true"] * (export.keyframes and row.continues)
        corners = [x, y, round(x + width, 2), round(y + height, 2)]
        yield [row.track.id, when, frame, *corners, 1, -1, row.category, 1, *tokens, *details[row.track.id]]


def _is_row(cells: list[str]) -> bool:
    return len(cells) >= 7 and all(map(is_number, [cells[0], *cells[2:9]]))


def recognises(head: str) -> bool:
    return head.startswith(HEADER[0]) or bool(find_start(head, _is_row))


def read(path: Path, reading: Reading) -> None:
    sheet = BareSheet(path, _is_row, "an id, a name, a frame and a box's four corners")
    reading.skipped["lines above the first box"] += sheet.titles
    if rate := re.search(r"fps: *([0-9]{1,9}(\.[0-9]+)?)", str(sheet.above), re.IGNORECASE):
        reading.fps = float(rate[1])
    rows = [(sheet.line, cells) for cells in sheet.rows()]
    # DIVE numbers the frames of its own rate, which can be lower than the video's.
    video, fps = reading.video, reading.fps
    is_resampled = bool(video and fps and video.frame_count > 1 and abs(fps / video.fps - 1) > SAME_RATE)
    if is_resampled:
        reading.remarks.append(f"The file counts {fps:g} frames a second, so its frames were placed by their time.")
        present = {(cells[0], sheet.whole(cells[2])) for sheet.line, cells in rows if len(cells) > 2}
    for sheet.line, cells in rows:
        if len(cells) < 7:
            raise sheet.error(f"it has {len(cells)} values, but a box takes at least 7")
        frame, identity = sheet.whole(cells[2]), sheet.whole(cells[0])
        left, top, right, bottom = map(sheet.number, cells[3:7])
        name, attributes, outlines = _read_tail(cells[9:], sheet, reading)
        reading.check_frame(frame)
        if is_resampled and video and fps:
            attributes.setdefault("continues", str((cells[0], frame + 1) in present))
            seconds = frame / fps
            frame = video.frame_at(seconds + 0.5 / video.fps) if seconds < video.duration else video.frame_count
        if len(cells) > 7 and abs(sheet.number(cells[7])) != 1:
            reading.skipped["confidence scores"] += 1
        mask = pixels.filled([pixels.outline_of(one, reading) for one in outlines], reading) if outlines else None
        reading.add(
            frame, None if identity < 0 else identity, (left, top, right - left, bottom - top), name, attributes, mask
        )


def _read_tail(cells: list[str], sheet: BareSheet, reading: Reading) -> tuple[str, dict[str, str], list[list[float]]]:
    """The best class of the name and score pairs, then the attributes and polygons."""
    scores, attributes, outlines, rest = {}, {}, [], iter(cells)
    for cell in rest:
        token, _, content = cell.partition(" ")
        if token in ("(atr)", "(trk-atr)"):
            key, _, attributes[key] = content.partition(" ")
        elif token == "(poly)":
            outlines.append([sheet.number(word) for word in content.split() if is_number(word)])
        elif re.fullmatch(r"\([\w+-]+\)", token):
            reading.skipped[f"{token} entries"] += 1
        elif cell:
            scores[unguarded(cell)] = sheet.number(next(rest, "") or "1")
    return max(scores, key=scores.__getitem__, default=""), attributes, outlines
