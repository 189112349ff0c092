"""YOLO: a text file for each image, with boxes in shares of the frame."""

from itertools import cycle
from operator import mul
from pathlib import Path

import numpy as np
import yaml
from PIL import Image

from bioviewer.errors import LabelError
from bioviewer.labels.formats import pixels
from bioviewer.labels.formats.export import Export
from bioviewer.labels.formats.folders import replacing_folder
from bioviewer.labels.formats.losses import about_images, tally
from bioviewer.labels.formats.reading import Reading
from bioviewer.labels.formats.sheets import BareSheet, find_start, is_number, read_text
from bioviewer.vocabulary import Category

NOT_LABELS = {"classes", "labels", "train", "val", "valid", "test"}
IMAGE_SUFFIXES = (".jpg", ".png", ".jpeg", ".JPG", ".PNG", ".bmp", ".webp")
MOST_YAML = 2**20
FARTHEST_SHARE = 2  # tools let boxes reach past the frame a little


def write(export: Export, folder: Path) -> None:
    """A file without rows says that nothing is there, so only checked frames get one."""
    frames, size = export.known_frames(only_checked=True), np.array(export.size)
    with replacing_folder(folder) as draft:
        (draft / "labels").mkdir()
        for frame, rows in export.whole_frames(frames, lambda frame: draft / f"images/{frame:06d}.jpg"):
            boxes = np.array([row.state.box for row in rows]).reshape(-1, 4)
            low, high = np.clip(boxes[:, :2] / size, 0, 1), np.clip((boxes[:, :2] + boxes[:, 2:]) / size, 0, 1)
            lines = [
                f"{row.category.number - 1} {x:.6f} {y:.6f} {width:.6f} {height:.6f}\n"
                for row, (x, y, width, height) in zip(
                    rows, np.hstack([(low + high) / 2, high - low]).tolist(), strict=True
                )
                if min(width, height) > 0
            ]
            (draft / f"labels/{frame:06d}.txt").write_text("".join(lines))
        names = [category.value for category in Category]
        (draft / "data.yaml").write_text(yaml.safe_dump({"train": "images", "val": "images", "nc": 6, "names": names}))


def remarks(export: Export) -> list[str]:
    if not export.known_frames(only_checked=True):
        raise LabelError("YOLO takes only checked frames, and there are none: mark some, or convert with --checked.")
    width, height = export.size
    boxes = (key.box for track in export.labels.tracks for key in track.keyframes if not key.outside)
    cut = any(x < 0 or y < 0 or x + w > width or y + h > height for x, y, w, h in boxes)
    left_out = tally("Frames left out because nobody has checked them", int((~export.checked).sum()))
    return left_out + ["Boxes are cut off at the frame's edge."] * cut + about_images(export)


def files_in(folder: Path) -> list[Path]:
    found = (path for path in folder.rglob("[!.]*.[tT][xX][tT]") if path.is_file())
    return sorted(p for p in found if p.stem.lower() not in NOT_LABELS and not p.stem.lower().startswith("readme"))


def is_in(folder: Path) -> bool:
    return any(not file.stat().st_size or recognises(read_text(file)) for file in files_in(folder)[:20])


def _is_row(cells: list[str]) -> bool:
    return len(cells) >= 5 and all(map(is_number, cells))


def recognises(head: str) -> bool:
    def is_in_shares(cells: list[str]) -> bool:
        return _is_row(cells) and (
            len(cells) == 5 or all(cell[0] in "01.-" and cell[1:2] in ".," for cell in cells[1:5])
        )

    start = find_start(head, _is_row)
    return bool(start and start == find_start(head, is_in_shares) and start[0] != ",")


def read(path: Path, reading: Reading) -> None:
    files = files_in(path) if path.is_dir() else [path]
    if not files:
        raise LabelError(f"{path.name} holds no YOLO text files.")
    names, has_keypoints = _class_names(files[0].resolve())
    for file, frame in zip(files, reading.frames_named([file.name for file in files]), strict=True):
        if not (size := reading.size or _image_size(file.resolve())):
            raise LabelError(f"{file.name} gives boxes in shares of a frame; give its size with --video or --size.")
        reading.checked.add(frame)
        sheet = BareSheet(file, _is_row, "a class and four numbers")
        reading.skipped["lines above the first box"] += sheet.titles
        for cells in sheet.rows():
            _add(cells, sheet, frame, size, names, has_keypoints, reading)
    if not reading.size and len(sizes := {_image_size(file.resolve()) for file in files}) == 1:
        reading.set_size(*sizes.pop() or ())


def _add(
    cells: list[str],
    sheet: BareSheet,
    frame: int,
    size: tuple[int, int],
    names: dict[str, str],
    has_keypoints: bool,
    reading: Reading,
) -> None:
    if len(cells) < 5:
        raise sheet.error(f"it has {len(cells)} values, but a box takes 5")
    number, values, mask = str(sheet.whole(cells[0])), [sheet.number(cell) for cell in cells[1:]], None
    is_polygon = len(values) >= 6 and not has_keypoints
    shares = values[: len(values) // 2 * 2 if is_polygon else 4]
    if max(map(abs, shares)) > FARTHEST_SHARE:
        raise sheet.error("its numbers are not shares of the frame, from 0 to 1")
    if len(shares) < len(values):
        reading.skipped["keypoints" if has_keypoints else "confidence scores"] += 1
        if not has_keypoints:
            reading.checked.discard(frame)  # a detector's word, not a person's
    places = list(map(mul, shares, cycle(size)))
    if is_polygon:
        outline = pixels.outline_of(places, reading)
        box, mask = pixels.box_around(outline), pixels.filled([outline], reading)
    else:
        x, y, width, height = places
        box = (x - width / 2, y - height / 2, width, height)
    reading.add(frame, None, box, names.get(number, number), mask=mask)


def _image_size(file: Path) -> tuple[int, int] | None:
    """Of the image beside the text file, or under `images` in place of `labels`."""
    before, found, after = file.as_posix().rpartition("/labels/")
    twin = Path(f"{before}/images/{after}") if found else file
    for image in (place.with_suffix(suffix) for place in (file, twin) for suffix in IMAGE_SUFFIXES):
        if image.is_file():
            try:
                with Image.open(image, formats=["JPEG", "PNG", "BMP", "WEBP"]) as opened:
                    return opened.size
            except (OSError, ValueError, Image.DecompressionBombError) as cause:
                raise LabelError(f"{image} is not a readable image.") from cause
    return None


def _class_names(file: Path) -> tuple[dict[str, str], bool]:
    """By class number, from the nearest list; and whether rows end in keypoints."""
    for folder in file.parents[:3]:
        for path in (folder / "data.yaml", folder / "dataset.yaml"):
            if path.is_file():
                return _read_yaml(path)
        for path in (folder / "classes.txt", *sorted(folder.glob("*.names"))):
            if path.is_file():
                return {str(number): name.strip() for number, name in enumerate(read_text(path).splitlines())}, False
    return {}, False


def _read_yaml(path: Path) -> tuple[dict[str, str], bool]:
    if path.stat().st_size > MOST_YAML:
        raise LabelError(f"{path.name} is larger than the limit of 1 MB.")
    try:
        content = yaml.load(read_text(path), yaml.BaseLoader)  # makes only text, lists and dictionaries
    except (yaml.YAMLError, RecursionError) as cause:
        raise LabelError(f"{path.name} is not valid YAML.") from cause
    names = content.get("names", []) if isinstance(content, dict) else []
    pairs = names.items() if isinstance(names, dict) else enumerate(names if isinstance(names, list) else [])
    return {str(number): name for number, name in pairs if isinstance(name, str)}, "kpt_shape" in (content or ())
