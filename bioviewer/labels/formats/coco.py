"""COCO: the labelled frames as images in a folder beside the JSON file, and their boxes and masks."""

import json
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

import numpy as np

from bioviewer.errors import LabelError
from bioviewer.files import read_json, write_text
from bioviewer.labels.formats.export import Export, Row, details_of
from bioviewer.labels.formats.folders import replacing_folder
from bioviewer.labels.formats.losses import about_frames, about_images
from bioviewer.vocabulary import Category


def write(export: Export, path: Path) -> None:
    folder, video = path.with_name(f"{path.stem}-images"), export.labels.video
    images, annotations = [], list[str]()
    is_used = export.video or folder.exists()
    with replacing_folder(folder, _images_named_in(path)) if is_used else nullcontext(folder) as draft:
        for frame, rows in export.whole_frames(export.known_frames(), lambda frame: draft / f"{frame:06d}.jpg"):
            # Ids count from 1: pycocotools scores a match with id 0 as a miss.
            image = {"id": frame + 1, "file_name": f"{folder.name}/{frame:06d}.jpg", "width": video.width}
            image |= {"height": video.height, "frame": frame, "time": export.time(frame)}
            images.append(image | {"checked": bool(export.checked[frame])})
            annotations += [json.dumps(_annotation(n, row, export)) for n, row in enumerate(rows, len(annotations) + 1)]
        info = {"description": video.name, "camera_motion": export.labels.camera_motion}
        head = {
            "info": info | {"frames": video.frames, "fps": export.fps},
            "licenses": [],
            "categories": [{"id": category.number, "name": category} for category in Category],
            "images": images,
        }
    listed = ",\n".join(annotations)
    write_text(path, f'{json.dumps(head)[:-1]}, "annotations": [\n{listed}\n]}}\n')


def _annotation(number: int, row: Row, export: Export) -> dict[str, Any]:
    state = row.state
    attributes = {"track_id": row.track.id, "occluded": state.occluded, "origin": state.origin}
    attributes |= {"keyframe": row.keyframe, **details_of(row.track)}
    if export.keyframes:
        attributes["continues"] = row.continues
    found = {"id": number, "image_id": row.frame + 1, "category_id": row.category.number, "bbox": row.box}
    found |= {"area": round(state.box[2] * state.box[3], 2), "iscrowd": 0, "attributes": attributes}
    if state.mask:
        flat = state.mask.pixels(*export.size).ravel(order="F")
        counts = np.diff(np.flatnonzero(np.diff(flat, prepend=False)), prepend=0, append=len(flat))
        found |= {"segmentation": {"size": export.size[::-1], "counts": counts.tolist()}, "area": int(flat.sum())}
    return found


def _images_named_in(path: Path) -> set[str]:
    """The images of an export from before their folder listed them."""
    if path.exists():
        with suppress(LabelError, LookupError, TypeError):
            earlier = read_json(path, "COCO file", LabelError)
            if "camera_motion" in earlier["info"]:
                return {Path(image["file_name"]).name for image in earlier["images"]}
    return set()


def remarks(export: Export) -> list[str]:
    return about_frames(export) + about_images(export)


def recognises(text: str) -> bool:
    return text.lstrip().startswith(("{", "[")) and any(
        f'"{key}"' in text for key in ("image_id", "file_name", "annotations")
    )
