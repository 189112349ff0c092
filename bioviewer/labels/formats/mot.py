"""MOTChallenge: a folder with gt/gt.txt. Frames, ids and pixels count from 1."""

import re
from contextlib import suppress
from pathlib import Path

import numpy as np

from bioviewer.errors import LabelError
from bioviewer.labels.formats.export import Export
from bioviewer.labels.formats.folders import replacing_folder
from bioviewer.labels.formats.losses import about_images, tally
from bioviewer.labels.formats.reading import Reading
from bioviewer.labels.formats.sheets import BareSheet, column_key, find_start, is_number, read_text
from bioviewer.vocabulary import Category

PLACES = ("gt/gt.txt", "gt.txt", "det/det.txt")
OCCLUDED = 0.5  # the visibility at and below which an object counts as occluded
USUAL_FPS = 25


def write(export: Export, folder: Path) -> None:
    known = export.known_frames()
    with replacing_folder(folder) as draft:
        (draft / "gt").mkdir()
        (draft / "gt/labels.txt").write_text("".join(f"{category}\n" for category in Category))
        with (draft / "gt/gt.txt").open("w") as file:
            for frame, rows in export.whole_frames(known, lambda frame: draft / f"img1/{frame + 1:06d}.jpg"):
                for row in rows:
                    (x, y, width, height), seen = row.box, OCCLUDED if row.state.occluded else 1
                    box = f"{x + 1:.2f},{y + 1:.2f},{width:.2f},{height:.2f}"
                    file.write(f"{frame + 1},{row.track.id},{box},1,{row.category.number},{seen}\n")
        if export.has_size:
            (draft / "seqinfo.ini").write_text(_seqinfo(export, known[-1] + 1 if known else 0), encoding="utf-8")


def _seqinfo(export: Export, length: int) -> str:
    """datumaro takes exactly these keys, and only a whole rate; configparser takes a % for a reference."""
    name = re.sub(r"[\s%]+", " ", Path(export.labels.video.name).stem)
    keys = {"name": name, "imDir": "img1", "frameRate": max(round(export.fps or USUAL_FPS), 1), "seqLength": length}
    keys |= {"imWidth": export.size[0], "imHeight": export.size[1], "imExt": ".jpg"}
    return "[Sequence]\n" + "".join(f"{key}={value}\n" for key, value in keys.items())


def remarks(export: Export) -> list[str]:
    known = export.known_frames()
    gaps = known[-1] + 1 - len(known) if known else 0
    why = "between keyframes" if export.keyframes else "that nobody has checked"
    said = tally(f"Frames {why}, which get no image but which MOT cannot tell from empty ones", gaps)
    said += tally("Frames with boxes that nobody has checked", int(np.sum(~export.checked[known])))
    if not export.has_size:
        said.append("seqinfo.ini is not written, as the frames' size is not known.")
    elif not export.fps:
        said.append(f"The frame rate is not known, so seqinfo.ini says {USUAL_FPS}.")
    return said + about_images(export)


def file_in(folder: Path) -> Path | None:
    return next((folder / place for place in PLACES if (folder / place).is_file()), None)


def _is_row(cells: list[str]) -> bool:
    return 6 <= len(cells) <= 10 and all(map(is_number, cells))


def recognises(head: str) -> bool:
    return bool(find_start(head, _is_row))


def read(path: Path, reading: Reading) -> None:
    if path.is_dir():
        if not (file := file_in(path)):
            raise LabelError(f"{path.name} holds no gt/gt.txt.")
        path = file
    _read_seqinfo(path, reading)
    names = read_text(labels).splitlines() if (labels := path.with_name("labels.txt")).is_file() else []
    sheet, rows = BareSheet(path, _is_row, "frame, id, left, top, width and height as numbers"), []
    _check_header(sheet)
    for cells in sheet.rows():
        if not 6 <= len(cells) <= 10:
            raise sheet.error(f"it has {len(cells)} values, not 6 to 10")
        numbers = [sheet.number(cell) for cell in cells[2:]]
        rows.append((sheet.whole(cells[0]), sheet.whole(cells[1]), numbers))
    reading.skipped["lines above the first box"] += sheet.titles
    base = 0 if any(frame == 0 for frame, _, _ in rows) else 1
    if not base:
        reading.remarks.append("The file has a frame 0, against MOT's rule, so frames and pixels were counted from 0.")
    for frame, identity, (x, y, width, height, *rest) in rows:
        name, attributes = "", None
        if len(rest) in (2, 3) and rest[1] >= 0:  # ground truth: consider, class, visibility
            name = names[int(rest[1]) - 1].strip() if 1 <= rest[1] <= len(names) else f"{rest[1]:g}"
            name += " (not considered)" * (rest[0] == 0)
            attributes = {"occluded": True} if 0 <= rest[-1] <= OCCLUDED and len(rest) == 3 else None
        elif rest and abs(rest[0]) != 1:
            reading.skipped["confidence scores"] += 1
        reading.add(
            frame - base, None if identity < 0 else identity, (x - base, y - base, width, height), name, attributes
        )


def _check_header(sheet: BareSheet) -> None:
    """Any table of numbers looks like MOT, unless its header tells otherwise."""
    keys = [column_key(cell) for cell in sheet.above[-1]] if sheet.above else []
    if len(keys) >= 6 and not (keys[0].startswith("f") and "w" in keys[4] and "h" in keys[5]):
        raise sheet.error("these are neither MOT's columns, nor do they include frame, x, y, width and height")


def _read_seqinfo(path: Path, reading: Reading) -> None:
    folder = path.resolve().parent
    info = (folder.parent if folder.name in ("gt", "det") else folder) / "seqinfo.ini"
    if info.is_file():
        pairs = (line.partition("=") for line in read_text(info).splitlines())
        keys = {key.strip().lower(): value.strip() for key, _, value in pairs}
        reading.name = keys.get("name", "")
        with suppress(KeyError, ValueError):
            reading.set_size(int(keys["imwidth"]), int(keys["imheight"]))
        with suppress(KeyError, ValueError):
            reading.frames, reading.fps = int(keys["seqlength"]), float(keys["framerate"])
