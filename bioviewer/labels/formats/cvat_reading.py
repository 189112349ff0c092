"""Read CVAT's XML, for video or for images."""

import math
from collections.abc import Hashable
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from bioviewer.errors import LabelError
from bioviewer.labels.formats import limits, pixels
from bioviewer.labels.formats.cvat import ID
from bioviewer.labels.formats.importing import UNKNOWN_SIZE
from bioviewer.labels.formats.reading import Reading
from bioviewer.labels.formats.sheets import read_text
from bioviewer.labels.mask import Mask
from bioviewer.labels.track import Origin
from bioviewer.labels.values import Box

SHAPES = ("box", "polygon", "mask")


def read(path: Path, reading: Reading) -> None:
    root = _parse(path)
    if len(root.findall("meta/project/tasks/task")) > 1:
        raise LabelError(f"{path.name} holds several tasks; export one task from CVAT.")
    try:
        last, step = _read_meta(root, reading)
        for track in root.iterfind("track"):
            _read_track(track, last, step, reading)
        for image in root.iterfind("image"):
            for shape in image:
                _add(shape, int(image.attrib["id"]), None, shape.get("label", ""), _attributes(shape), reading)
    except KeyError as cause:
        raise LabelError(f"{path.name} is not a valid CVAT file: a shape lacks {cause}.") from cause
    except (ValueError, OverflowError) as cause:
        raise LabelError(f"{path.name} is not a valid CVAT file: {str(cause).splitlines()[0][:200]}.") from cause


def _parse(path: Path) -> Element:
    builder, parser, depth = TreeBuilder(), expat.ParserCreate(), 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        limits.check_count(depth := depth + 1, limits.MOST_XML_DEPTH, path.name, "levels of nesting")
        builder.start(tag, attributes)

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag)

    def refuse(*_: object) -> None:
        raise LabelError(f"{path.name} has a DOCTYPE, which CVAT never writes and which can hide huge entities.")

    parser.StartElementHandler, parser.EndElementHandler, parser.CharacterDataHandler = start, end, builder.data
    parser.StartDoctypeDeclHandler = refuse
    try:
        parser.Parse(read_text(path).lstrip(), True)
    except expat.ExpatError as cause:
        raise LabelError(f"{path.name} is not valid XML: {cause}.") from cause
    if (root := builder.close()).tag != "annotations":
        raise LabelError(f"{path.name} is not a CVAT file: it does not start with <annotations>.")
    return root


def _read_meta(root: Element, reading: Reading) -> tuple[int | None, int]:
    """The task's last frame, and the step between its frames."""

    def text(name: str) -> str:
        return (root.findtext(f"meta//{name}") or "").strip()

    if text("original_size/width"):
        size = int(text("original_size/width")), int(text("original_size/height"))
        if size != UNKNOWN_SIZE:
            reading.set_size(*size)
    reading.name = text("source") or text("task/name")
    first, step = int(text("start_frame") or 0), max(int(text("frame_filter").removeprefix("step=") or 1), 1)
    if not text("stop_frame") and not text("size"):
        return None, step
    stop = int(text("stop_frame")) if text("stop_frame") else first + (int(text("size")) - 1) * step
    reading.frames = stop + 1
    last = stop - (stop - first) % step
    return min(last, reading.video.frame_count - 1) if reading.video else last, step


def _read_track(track: Element, last: int | None, step: int, reading: Reading) -> None:
    shapes = sorted((one for one in track if one.tag in SHAPES), key=lambda one: int(one.attrib["frame"]))
    if not shapes:
        reading.skipped[f"{track[0].tag if len(track) else 'empty'} tracks"] += 1
        return
    own = shapes[0].findtext(f"attribute[@name='{ID}']") or ""
    # A track that was copied or newly drawn in CVAT can have another's id.
    key: Hashable = int(own if own.isdecimal() else track.attrib["id"])
    if key in reading.tracks:
        key = f"copy {len(reading.tracks)}"
    name, before = track.get("label", ""), -1
    for shape in shapes:
        frame, attributes = int(shape.attrib["frame"]), _attributes(shape)
        name = attributes.pop("category", name)
        if attributes["outside"]:
            frame = max(frame - step + 1, before + 1)  # the frames that the task stepped over were never seen
        if attributes.get("origin") == Origin.INTERPOLATED:
            attributes["keyframe"] = False
        _add(shape, frame, key, name, attributes, reading)
        before = frame
    if not (sightings := reading.tracks.get(key)):
        return
    if len(sightings) > 1 and sightings[-1].outside and sightings[-1].keyframe is False:
        sightings.pop()
    elif last is not None and not sightings[-1].outside and sightings[-1].frame < last:
        reading.check_frame(last)
        sightings.append(sightings[-1]._replace(frame=last, keyframe=True, mask=None))


def _attributes(shape: Element) -> dict[str, Any]:
    found: dict[str, Any] = {one.get("name", ""): one.text for one in shape if one.tag == "attribute" and one.text}
    found.pop(ID, None)
    found |= {"outside": shape.get("outside") == "1", "keyframe": shape.get("keyframe"), "continues": True}
    return found | {"occluded": shape.get("occluded")}


def _add(shape: Element, frame: int, key: Hashable, name: str, attributes: dict[str, Any], reading: Reading) -> None:
    mask, given = None, shape.attrib
    if shape.tag == "box":
        box = _box(given)
    elif shape.tag == "polygon":
        outline = pixels.outline_of([float(n) for n in given["points"].replace(";", ",").split(",")], reading)
        box, mask = pixels.box_around(outline), None if attributes["outside"] else pixels.filled([outline], reading)
    elif shape.tag == "mask":
        left, top, width, height = (int(given[side]) for side in ("left", "top", "width", "height"))
        limits.check_size(width, height, f"A mask in {reading.source.name}")
        runs = tuple(map(int, given["rle"].split(",")))
        if sum(runs) != width * height or min(runs) < 0:
            raise ValueError(f"the runs of a mask in frame {frame} do not fill it")
        mask = Mask(crop=(left, top, width, height), runs=runs)
        box, mask = pixels.box_of(mask), None if attributes["outside"] else mask
    else:
        reading.skipped[f"{shape.tag} shapes"] += 1
        return
    if shape.tag == "box" and float(given.get("rotation", 0)):
        reading.skipped["rotations of boxes, which became the upright box around them"] += 1
    reading.add(frame, key, box, name, attributes, mask)


def _box(given: dict[str, str]) -> Box:
    left, top, right, bottom = float(given["xtl"]), float(given["ytl"]), float(given["xbr"]), float(given["ybr"])
    width, height = right - left, bottom - top
    if not (turn := math.radians(float(given.get("rotation", 0)))):
        return left, top, width, height
    cos, sin = abs(math.cos(turn)), abs(math.sin(turn))
    wide, high = cos * width + sin * height, sin * width + cos * height
    return (left + right - wide) / 2, (top + bottom - high) / 2, wide, high
