"""MegaDetector's results file, version 1.6, as Timelapse and AddaxAI read it. It has an entry for each video."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from bioviewer.files import replacing
from bioviewer.labels.formats.export import Export, Row
from bioviewer.labels.formats.losses import tally
from bioviewer.labels.model import Labels
from bioviewer.vocabulary import Category

Entry = dict[str, Any]

ANIMAL, PERSON, VEHICLE, OTHER = "1234"
KINDS = {ANIMAL: "animal", PERSON: "person", VEHICLE: "vehicle", OTHER: "other"}
USUAL_FPS = 25


def write_entries(path: Path, entries: Iterable[Entry], threshold: float | None = None) -> None:
    """Write the entries as they come. `threshold` is the score from which a detection counts."""
    info: Entry = {"format_version": "1.6", "detector": "bioviewer"}
    if threshold is not None:
        info["detector_metadata"] = {"typical_detection_threshold": threshold}
    classes = {str(category.number): category for category in Category}
    head = json.dumps({"info": info, "detection_categories": KINDS, "classification_categories": classes}, indent=1)
    with replacing(path) as draft, draft.open("w", encoding="utf-8") as file:
        file.write(head.removesuffix("\n}") + ',\n "images": [')
        for number, entry in enumerate(entries):
            file.write(",\n"[not number :] + json.dumps(entry))
        file.write("\n]}\n")


def failed_entry(file: str, reason: str) -> Entry:
    """For a video that failed or was not looked at: an empty list would say that nothing is in it."""
    return {"file": file, "failure": reason, "frame_rate": -1, "frames_processed": [], "detections": None}


def video_entry(file: str, fps: float, processed: list[int], detections: list[Entry]) -> Entry:
    """Timelapse drops a video that has no rate."""
    return {"file": file, "frame_rate": round(fps, 4), "frames_processed": processed, "detections": detections}


def detection(frame: int, box: Sequence[float], size: tuple[int, int], score: float, kind: str = ANIMAL) -> Entry:
    left, right = (min(max(x / size[0], 0.0), 1.0) for x in (box[0], box[0] + box[2]))
    top, bottom = (min(max(y / size[1], 0.0), 1.0) for y in (box[1], box[1] + box[3]))
    shares = [round(share, 5) for share in (left, top, right - left, bottom - top)]
    return {"category": kind, "conf": round(score, 4), "frame_number": frame, "bbox": shares}


def labels_entry(file: str, labels: Labels, *, keyframes: bool = False) -> Entry:
    return _entry(file, Export(labels, keyframes=keyframes))


def write(export: Export, path: Path) -> None:
    write_entries(path, [_entry(export.labels.video.name, export)])


def _entry(file: str, export: Export) -> Entry:
    if not export.boxed.any() and not export.checked.all():
        return failed_entry(file, f"No boxes, but only {export.checked.sum()} of {len(export.checked)} frames checked")
    frames = export.known_frames()
    found = [_labelled(row, export) for _, rows in export.whole_frames(frames) for row in rows]
    return video_entry(file, export.fps or USUAL_FPS, frames, found)


def _labelled(row: Row, export: Export) -> Entry:
    if row.category.startswith("bio"):
        kind = PERSON if {"human", "person"} & {row.track.species.lower(), row.track.class_name.lower()} else ANIMAL
    else:
        kind = VEHICLE if row.category is Category.NONBIO_LOCOMOTION else OTHER
    found = detection(row.frame, row.state.box, export.size, 1.0, kind)
    return found | {"classifications": [[str(row.category.number), 1.0]]}


def remarks(export: Export) -> list[str]:
    said = tally(
        "Frames not listed as processed, as nobody has checked them", int((~export.checked & ~export.boxed).sum())
    )
    return said + [f"The frame rate is not known, so the file says {USUAL_FPS}."] * (not export.fps)


def recognises(text: str) -> bool:
    return text.lstrip().startswith("{") and '"detection_categories"' in text
