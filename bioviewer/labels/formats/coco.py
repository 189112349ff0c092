"""COCO: the labelled frames as images in a folder beside the JSON file, and their boxes."""

import json
from pathlib import Path

from bioviewer.files import write_text
from bioviewer.labels.model import Labels
from bioviewer.video import Video
from bioviewer.video.writing import write_image
from bioviewer.vocabulary import Category


def write(labels: Labels, video: Video, path: Path) -> None:
    boxes = list(labels.visible())
    folder = f"{path.stem}-images"
    names = {state.frame: f"{folder}/{state.frame:06d}.jpg" for _, state in boxes}
    (path.parent / folder).mkdir(exist_ok=True)
    with video.reader() as reader:
        for frame, name in names.items():
            write_image(path.parent / name, reader.picture(frame))

    size = {"width": video.width, "height": video.height}
    # Ids count from 1: pycocotools scores a match with id 0 as a miss.
    document = {
        "info": {"description": labels.video.name, "camera_motion": labels.camera_motion},
        "licenses": [],
        "categories": [{"id": category.number, "name": category} for category in Category],
        "images": [
            {"id": frame + 1, "file_name": name, **size, "frame": frame, "time": round(video.times[frame], 4)}
            for frame, name in names.items()
        ],
        "annotations": [
            {
                "id": number,
                "image_id": state.frame + 1,
                "category_id": track.category.number,
                "bbox": [round(value, 2) for value in state.box],
                "area": round(state.box[2] * state.box[3], 2),
                "iscrowd": 0,
                "attributes": {"track_id": track.id, "occluded": state.occluded, "origin": state.origin},
            }
            for number, (track, state) in enumerate(boxes, 1)
        ],
    }
    write_text(path, json.dumps(document))
