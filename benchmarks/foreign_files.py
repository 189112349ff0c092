"""Check other tools' real files against what a reader must find in them.

python benchmarks/foreign_files.py FOLDER

FOLDER/expected.json maps each file's path to {"expect": {fact: value}}. Facts about a file's spelling, such as its
number of columns, have no counterpart in labels and are passed over.
"""

import json
import sys
from collections import Counter
from pathlib import Path

import numpy as np

from bioviewer.labels.formats import read_source
from bioviewer.labels.formats.importing import to_labels

YOLO_SIZE = (1000, 1000)


def pairs(path: Path, expect: dict):
    """The fact's name, what was read, and what is expected."""
    kind = next(part for part in reversed(path.parts) if part in CHECKS)
    reading = read_source(path, size=YOLO_SIZE if kind == "yolo" else None)
    labels = to_labels(reading).labels
    boxes = list(labels.visible())
    count = next(
        expect[key] for key in ("visible_boxes", "boxes", "annotations", "results", "objects") if key in expect
    )
    yield "boxes", len(boxes), len(count) if isinstance(count, dict) else count
    if "size_wh" in expect:
        yield "size", [labels.video.width, labels.video.height], list(map(int, expect["size_wh"]))
    if "frames_with_boxes" in expect:
        yield "frames", len({key.frame for _, key in boxes}), expect["frames_with_boxes"]
        yield "tracks", len(labels.tracks), expect["tracks"]
    yield from CHECKS[kind](reading, labels, boxes, expect)


def has(boxes, box, frame=None):
    return any(np.allclose(key.box, box, atol=0.01) and frame in (None, key.frame) for _, key in boxes)


def from_corners(corners):
    left, top, right, bottom = map(float, corners)
    return left, top, right - left, bottom - top


def cvat(reading, labels, boxes, expect):
    first = expect["first_box"]
    box = from_corners(first[side] for side in ("xtl", "ytl", "xbr", "ybr"))
    yield "first box", has(boxes, box, int(first["frame"])), True
    yield "occluded", sum(key.occluded for _, key in boxes), expect["occluded_shapes"]
    skipped = sum(count for what, count in reading.skipped.items() if what.endswith("tracks"))
    yield "tracks, read or skipped", len(labels.tracks) + skipped, expect["top_level_tracks"]
    yield "classes", {track.class_name for track in labels.tracks} <= set(expect["track_labels"]), True
    yield "frames", {key.frame for _, key in boxes} <= set(expect["frames"]), True


def mot(reading, labels, boxes, expect):
    base, (frame, _, x, y, width, height, *_) = (
        min(expect["frame_range_as_written"][0], 1),
        json.loads(f"[{expect['first_row']}]"),
    )
    yield "first box", has(boxes, (x - base, y - base, width, height), frame - base), True
    yield "frame range", [boxes[0][1].frame + base, boxes[-1][1].frame + base], expect["frame_range_as_written"]
    yield "classes", len(reading.classes), len(expect["col8_values"])
    if expect["id_range"][0] > 0:
        yield "ids", [labels.tracks[0].id, labels.tracks[-1].id], expect["id_range"]


def coco(reading, labels, boxes, expect):
    yield "first box", has(boxes, expect.get("first_bbox") or expect["first"]["bbox"]), True
    yield "images", len({key.frame for _, key in boxes}), expect["images"]
    yield "masks", sum(bool(key.mask) for _, key in boxes), sum(expect.get("segmentation", {}).values())
    if "categories_used" in expect:
        yield "classes", len(reading.classes), expect["categories_used"]


def yolo(reading, labels, boxes, expect):
    points = np.array(expect["first_row"].split()[1:], float).reshape(-1, 2) * YOLO_SIZE
    low, size = (points[0] - points[1] / 2, points[1]) if len(points) == 2 else (points.min(0), np.ptp(points, axis=0))
    yield "first box", has(boxes, [*low, *size]), True
    yield "classes", sorted(reading.classes.values()), sorted(expect["classes"].values())
    yield "masks", any(key.mask for _, key in boxes), max(expect["values_per_row"]) > 6


def davis(reading, labels, boxes, expect):
    found = {
        str(track.id): {
            "pixels": int(key.mask.cropped().sum()),
            "xyxy_inclusive": [x, y, x + width - 1, y + height - 1],
        }
        for track, key in boxes
        for x, y, width, height in [key.box]
    }
    yield "objects", found, expect["objects"]


def viame(reading, labels, boxes, expect):
    yield "first box", has(boxes, from_corners(expect["first_box_xyxy"])), True
    yield "frame range", [boxes[0][1].frame, boxes[-1][1].frame], expect["frame_range"]
    yield "classes", Counter(track.class_name for track, _ in boxes), expect["first_class_counts"]


CHECKS = {check.__name__: check for check in (cvat, mot, coco, yolo, davis, viame)}


def main(folder: Path) -> None:
    files = facts = wrong = 0
    for name, entry in json.loads((folder / "expected.json").read_text()).items():
        if name.split("/")[0] in CHECKS and "lines" not in entry["expect"]:
            found = list(pairs(folder / name, entry["expect"]))
            faults = [f"{fact}: {read}, not {expected}" for fact, read, expected in found if read != expected]
            print(f"{name}: {'; '.join(faults) or 'as expected'}")
            files, facts, wrong = files + 1, facts + len(found), wrong + len(faults)
    print(f"{facts - wrong} of {facts} facts hold, in {files} files.")
    sys.exit(bool(wrong or not files))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
