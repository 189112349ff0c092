"""CSV: a row for each visible box in each frame."""

from collections import Counter
from collections.abc import Iterator
from operator import itemgetter
from pathlib import Path

from bioviewer.errors import LabelError
from bioviewer.files import spreadsheet_text, write_csv
from bioviewer.labels.formats.export import Export
from bioviewer.labels.formats.losses import tally
from bioviewer.labels.formats.reading import DETAILS, Reading
from bioviewer.labels.formats.sheets import Sheet, column_key, find_start, has_columns, is_number, unguarded

COLUMNS = ["video", "frame", "track", "x", "y", "width", "height", "category", "time"]
COLUMNS += ["keyframe", "occluded", "origin", "camera_motion", "continues", "checked", *DETAILS]
BOX = ("x", "y", "width", "height")
BOX_OF = itemgetter(*BOX)
IS_HEADER = has_columns("frame", *BOX)
KNOWN = {*map(column_key, COLUMNS), "trackid", "id", "class", "label", "detected", ""}


def write(export: Export, path: Path) -> None:
    write_csv(path, COLUMNS, rows(export, export.labels.video.name))


def rows(export: Export, video: str) -> Iterator[list[object]]:
    """For the columns of COLUMNS."""
    name, camera, frame = spreadsheet_text(video), export.labels.camera_motion, -1
    details = {t.id: [spreadsheet_text(getattr(t, key)) for key in DETAILS] for t in export.labels.tracks}
    for row in export.rows():
        if row.frame != frame:
            frame, time, checked = row.frame, export.time(row.frame), int(export.checked[row.frame])
        flags = [int(row.keyframe), int(row.state.occluded), row.state.origin, camera, int(row.continues), checked]
        yield [name, frame, row.track.id, *row.box, row.category, time, *flags, *details[row.track.id]]


def remarks(export: Export) -> list[str]:
    return tally("Checked frames that have no box, and so no row", int((export.checked & ~export.boxed).sum()))


def recognises(head: str) -> bool:
    return bool(find_start(head, IS_HEADER))


def read(path: Path, reading: Reading) -> None:
    sheet = Sheet(path, IS_HEADER, "the columns frame, x, y, width and height")
    records = [(sheet.line, sheet.whole(record["frame"]), record) for record in sheet.records()]
    video = _choose_video(Counter(record.get("video", "") for *_, record in records), reading)
    reading.name = unguarded(video)
    for sheet.line, frame, record in records:
        if record.get("video", "") != video:
            reading.skipped["rows of other videos"] += 1
        elif sheet.flag(record.get("detected", "")) is False:
            reading.skipped["detections below their threshold"] += 1
        else:
            _add(frame, record, sheet, reading)
    if records:
        reading.set_camera_motion(
            next((r.get("cameramotion") for *_, r in records if r.get("video", "") == video), None)
        )
        if unread := [key for key in records[0][2] if key not in KNOWN]:
            reading.remarks.append(f"Skipped columns: {', '.join(unread)}.")


def _add(frame: int, record: dict[str, str], sheet: Sheet, reading: Reading) -> None:
    get = record.get
    x, y, width, height = map(sheet.number, BOX_OF(record))
    attributes: dict[str, object] = {key: sheet.flag(get(key, "")) for key in ("keyframe", "occluded", "continues")}
    attributes["origin"] = get("origin", "").lower()
    for key, column in zip(DETAILS, ("classname", *DETAILS[1:]), strict=True):
        if text := get(column):
            attributes[key] = unguarded(text)
    cell = get("track") or get("trackid") or get("id")
    track = sheet.whole(cell) if cell and is_number(cell) else cell
    name = unguarded(get("category") or get("class") or get("label") or get("classname") or "")
    reading.add(frame, None if track in (-1, "") else track, (x, y, width, height), name, attributes)
    if sheet.flag(get("checked", "")):
        reading.checked.add(frame)
    if frame and (time := get("time", "")) and is_number(time) and (seconds := sheet.number(time)) > 0:
        reading.fps = round(frame / seconds, 3)


def _choose_video(names: Counter[str], reading: Reading) -> str:
    if len(names) < 2:
        return next(iter(names), "")
    path = reading.video.path.as_posix() if reading.video else ""
    fitting = [name for name in names if name and path.endswith("/" + unguarded(name).replace("\\", "/"))]
    if not fitting:
        wish = f"none is {reading.video.path.name}" if reading.video else "choose one with --video"
        raise LabelError(f"{reading.source.name} holds the boxes of {len(names)} videos; {wish}.")
    return max(fitting, key=len)
