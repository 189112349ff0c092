"""Other tools' formats: one module each, listed in `FORMATS`. See docs/exchange.md."""

import json
from collections.abc import Callable
from pathlib import Path
from threading import Event
from typing import NamedTuple

from bioviewer.errors import LabelError
from bioviewer.files import read_bytes
from bioviewer.labels.formats import (
    coco,
    coco_reading,
    cvat,
    cvat_reading,
    davis,
    megadetector,
    mot,
    own,
    table,
    viame,
    yolo,
)
from bioviewer.labels.formats.export import Export
from bioviewer.labels.formats.importing import Classes, Imported, to_labels
from bioviewer.labels.formats.losses import ALL_OF_TRACKS, Part, lost
from bioviewer.labels.formats.reading import Reading
from bioviewer.labels.formats.sheets import HEAD
from bioviewer.labels.model import Labels
from bioviewer.labels.storage import SUFFIX
from bioviewer.labels.values import in_bulk
from bioviewer.video import Video


class Format(NamedTuple):
    title: str
    suffix: str
    """Empty for a format that is a folder."""
    write: Callable[[Export, Path], None]
    read: Callable[[Path, Reading], None] | None
    carries: Part
    recognises: Callable[[str], bool]
    """From a file's text."""
    remarks: Callable[[Export], list[str]] = lambda _: []
    needs_size: bool = False
    is_in: Callable[[Path], object] = lambda _: False
    """Whether a folder holds it."""


_MOT = Part.IDS | Part.CATEGORIES | Part.OCCLUSION
_CSV = ALL_OF_TRACKS | Part.CAMERA | Part.CHECKED
_IMAGES = Part.CATEGORIES | Part.CHECKED
_MASKS = Part.IDS | Part.MASKS | Part.CHECKED
FORMATS = {
    "csv": Format("CSV", ".csv", table.write, table.read, _CSV, table.recognises, table.remarks),
    "cvat": Format(
        "CVAT for video", ".xml", cvat.write, cvat_reading.read, ALL_OF_TRACKS, cvat.recognises, cvat.remarks
    ),
    "mot": Format("MOT", "", mot.write, mot.read, _MOT, mot.recognises, mot.remarks, is_in=mot.file_in),
    "coco": Format(
        "COCO", ".json", coco.write, coco_reading.read, _CSV | Part.MASKS, coco.recognises, coco.remarks, True
    ),
    "yolo": Format("YOLO", "", yolo.write, yolo.read, _IMAGES, yolo.recognises, yolo.remarks, True, yolo.is_in),
    "viame": Format("VIAME CSV", ".csv", viame.write, viame.read, ALL_OF_TRACKS, viame.recognises),
    "davis": Format(
        "DAVIS masks", "", davis.write, davis.read, _MASKS, davis.recognises, davis.remarks, True, davis.files_in
    ),
    "megadetector": Format(
        "MegaDetector JSON",
        ".json",
        megadetector.write,
        None,
        _IMAGES,
        megadetector.recognises,
        megadetector.remarks,
        True,
    ),
    "bioviewer": Format("bioviewer labels", ".json", own.write, own.read, ~Part(0), own.recognises),
}
# Other formats' files can pass for these, so they are tried last, in this order.
_LOOSE = ("coco", "csv", "yolo", "mot", "viame")


def export_labels(
    labels: Labels,
    video: Video | None,
    path: Path | str,
    to: str,
    *,
    keyframes: bool = False,
    on_progress: Callable[[float], object] | None = None,
    cancel: Event | None = None,
) -> list[str]:
    """Write every box in every frame, or only `keyframes`, in the format named by `to`. Returns `export_remarks`."""
    kind, path, export = _format(to), Path(path), Export(labels, video, keyframes, on_progress, cancel)
    remarks = export_remarks(labels, video, to, keyframes=keyframes)
    try:
        if kind.suffix:
            check_replaceable(path, to)
        kind.write(export, path)
    except OSError as cause:
        raise LabelError(f"{path} cannot be written: {cause.strerror}.") from cause
    return remarks


def export_remarks(labels: Labels, video: Video | None, to: str, *, keyframes: bool = False) -> list[str]:
    """What an export of these very labels leaves out or changes, in sentences. Raises if it is not possible."""
    kind, export = _format(to), Export(labels, video, keyframes)
    if kind.needs_size and not export.has_size:
        raise LabelError(f"{kind.title} needs the frames' size, which the source lacks; give --video or --size.")
    missing = lost(labels, kind.carries)
    said = [f"{kind.title} cannot carry: {'; '.join(missing)}."] if missing else []
    return said + kind.remarks(export)


def check_replaceable(path: Path, to: str) -> None:
    """An export replaces only a file of its own format, and never the labels that a video keeps."""
    if path.name.endswith(SUFFIX) and (path.exists() or to != "bioviewer"):
        raise LabelError(
            f"{path.name} is the name of a video's own label file; choose another, or import in the window."
        )
    if path.is_file():
        with path.open("rb") as file:
            if not (head := file.read(HEAD)) or _format_of(head) == to:
                return
    if path.exists():
        raise LabelError(f"{path} is not a {FORMATS[to].title} file, and will not be replaced.")


@in_bulk()
def import_labels(
    path: Path | str,
    video: Video | None = None,
    *,
    classes: Classes | None = None,
    format: str | None = None,
    size: tuple[int, int] | None = None,
    checked: bool | None = None,
) -> Imported:
    """Read another tool's labels. `classes` maps names, or "*" for the rest, to a category or to None to skip them."""
    return to_labels(read_source(Path(path), video, format=format, size=size), classes, checked=checked)


@in_bulk()
def read_source(
    path: Path, video: Video | None = None, *, format: str | None = None, size: tuple[int, int] | None = None
) -> Reading:
    """The first half of an import, which tells the class names; `to_labels` is the second."""
    try:
        path = _labels_in(path) if path.is_dir() and not format else path
        kind = _format(format or recognise(path))
        if not kind.read:
            raise LabelError(f"{path.name} is {kind.title}, which bioviewer writes but does not read.")
        reading = Reading(path, video)
        if video:
            reading.set_size(video.width, video.height)
        if size:
            reading.set_size(*size)
        kind.read(path, reading)
    except OSError as cause:
        raise LabelError(f"{path.name} cannot be read: {cause.strerror}.") from cause
    return reading


def recognise(path: Path) -> str:
    """The name of a file's or folder's format."""
    if path.is_dir():
        name = next((name for name, kind in FORMATS.items() if kind.is_in(path)), None)
    else:
        name = _format_of(read_bytes(path, LabelError))
    if not name:
        if path.is_file() and not path.stat().st_size:
            raise LabelError(f"{path.name} is empty.")
        advice = "unpack it first" if path.suffix.lower() == ".zip" else "if it is one, name its format with --from"
        raise LabelError(f"{path.name} is not in a label format that bioviewer recognises; {advice}.")
    return name


def _labels_in(folder: Path) -> Path:
    """An unpacked CVAT or COCO export is known by its one file."""
    files = [
        file for pattern in ("annotations.xml", "annotations/*.json", "*.coco.json") for file in folder.glob(pattern)
    ]
    return files[0] if len(files) == 1 else folder


def _format_of(content: bytes) -> str | None:
    text = content.decode(json.detect_encoding(content), "replace")
    names = [*(name for name in FORMATS if name not in _LOOSE), *_LOOSE]
    return next((name for name in names if FORMATS[name].recognises(text)), None)


def _format(name: str) -> Format:
    if name not in FORMATS:
        raise LabelError(f"There is no format called {name}; choose from {', '.join(FORMATS)}.")
    return FORMATS[name]
