"""Read COCO annotations, or a bare list of results."""

from pathlib import Path
from typing import Any

import numpy as np
from pydantic import AliasChoices, BaseModel, Field, ValidationError

from bioviewer.errors import LabelError
from bioviewer.files import first_problem, read_json
from bioviewer.labels.formats import limits, pixels
from bioviewer.labels.formats.reading import Reading
from bioviewer.labels.mask import Mask

Id = int | str


class _Image(BaseModel):
    id: Id
    file_name: str = ""
    width: int = 0
    height: int = 0
    frame: int | None = Field(None, validation_alias=AliasChoices("frame", "frame_index"))
    video_id: Id | None = None
    checked: bool | None = None


class _Runs(BaseModel):
    size: tuple[int, int]
    counts: list[int] | str


class _Annotation(BaseModel):
    image_id: Id
    category_id: Id = ""
    bbox: tuple[float, float, float, float] | tuple[()] | None = None
    segmentation: list[list[float]] | _Runs | None = None
    score: float | None = None
    keypoints: list[float] | None = None
    track_id: Id | None = Field(None, validation_alias=AliasChoices("track_id", "instance_id"))
    attributes: Any = None


class _Category(BaseModel):
    id: Id
    name: str


class _Info(BaseModel):
    description: Any = None
    camera_motion: str | None = None
    frames: int | None = None
    fps: float | None = None


class _Document(BaseModel):
    info: _Info | None = None
    images: list[_Image] = []
    categories: list[_Category] = []
    annotations: list[_Annotation]


def read(path: Path, reading: Reading) -> None:
    content = read_json(path, "COCO file", LabelError)
    try:
        document = _Document.model_validate({"annotations": content} if isinstance(content, list) else content)
    except ValidationError as cause:
        raise LabelError(f"{path.name} is not a valid COCO file: {first_problem(cause)}.") from cause
    info = document.info or _Info()
    is_ours = "camera_motion" in info.model_fields_set
    if is_ours:
        reading.name, reading.frames, reading.fps = str(info.description), info.frames, info.fps
        reading.set_camera_motion(info.camera_motion)
    frames = _read_images(document.images, is_ours, reading) or _frames_of_results(document.annotations, reading)
    names = {str(category.id): category.name for category in document.categories}
    for found in document.annotations:
        mask = _mask(found.segmentation, reading) if found.segmentation else None
        box = found.bbox or (mask and pixels.box_of(mask))
        if not box or str(found.image_id) not in frames:
            reading.skipped["annotations of images that are not listed" if box else "annotations without a box"] += 1
            continue
        frame, attributes = frames[str(found.image_id)], found.attributes if isinstance(found.attributes, dict) else {}
        track = attributes.get("track_id") if found.track_id is None else found.track_id
        if found.score is not None:
            reading.skipped["confidence scores"] += 1
            reading.checked.discard(frame)  # a detector's word, not a person's
        if found.keypoints:
            reading.skipped["sets of keypoints"] += 1
        track = track if isinstance(track, int | float | str) and track != -1 else None
        reading.add(frame, track, box, names.get(str(found.category_id), str(found.category_id)), attributes, mask)


def _read_images(images: list[_Image], is_ours: bool, reading: Reading) -> dict[str, int]:
    if len(videos := {image.video_id for image in images}) > 1:
        raise LabelError(f"{reading.source.name} holds {len(videos)} videos, but labels belong to one.")
    frames = [image.frame for image in images if image.frame is not None]
    if len(set(frames)) < len(images):
        frames = reading.frames_named([image.file_name or str(image.id) for image in images])
    sizes = {(image.width, image.height) for image in images if image.width}
    for size in sizes if reading.size or len(sizes) == 1 else ():
        reading.set_size(*size)
    for image, frame in zip(images, frames, strict=True):
        reading.check_frame(frame)
        if not is_ours if image.checked is None else image.checked:
            reading.checked.add(frame)
    return {str(image.id): frame for image, frame in zip(images, frames, strict=True)}


def _frames_of_results(results: list[_Annotation], reading: Reading) -> dict[str, int]:
    ids = list(dict.fromkeys(result.image_id for result in results))
    if ids and all(isinstance(one, int) and one > 0 for one in ids):
        reading.remarks.append("The file lists no images, so each image id less 1 was taken as the frame.")
        return {str(one): int(one) - 1 for one in ids}
    names = [str(one) for one in ids]
    return dict(zip(names, reading.frames_named(names), strict=True))


def _mask(segmentation: list[list[float]] | _Runs, reading: Reading) -> Mask | None:
    if isinstance(segmentation, list):
        outlines = [pixels.outline_of(one, reading) for one in segmentation if len(one) >= 6]
        reading.skipped["polygons of fewer than three corners"] += len(segmentation) - len(outlines)
        return pixels.filled(outlines, reading) if outlines else None
    (height, width), name = segmentation.size, reading.source.name
    limits.check_size(width, height, f"A mask in {name}")
    counts = _unpacked(segmentation.counts) if isinstance(segmentation.counts, str) else segmentation.counts
    if sum(counts) != width * height or min(counts) < 0:
        raise LabelError(f"{name} has a mask whose runs do not fill its size.")
    if len(counts) < 2:
        return None
    # The runs go down the columns; only those that the object touches are made.
    left = counts[0] // height
    runs = [counts[0] % height, *counts[1 : len(counts) // 2 * 2]]
    runs.append(-sum(runs) % height)
    reading.count_mask(sum(runs), 0)
    columns = np.repeat(np.arange(len(runs)) % 2 == 1, runs).reshape(-1, height)
    return pixels.mask_of(np.ascontiguousarray(columns.T), reading, left) if columns.size else None


def _unpacked(text: str) -> list[int]:
    """Each character holds five bits and a sixth for "more follow"; from the fourth on, counts are differences."""
    counts: list[int] = []
    value = shift = 0
    for bits in (ord(character) - 48 for character in text):
        value, shift = value | (bits & 31) << shift, min(shift + 5, 60)
        if not bits & 32:
            value -= (bits >> 4 & 1) << shift
            counts.append(value + (counts[-2] if len(counts) > 2 else 0))
            value = shift = 0
    return counts
