"""Load a folder of exports with each format's own reader, and save the boxes as frame, id, x, y, width, height.

The tests run this in a process of its own, so that those libraries stay out of bioviewer's.
"""

import json
import sys
from pathlib import Path

import supervision
import trackeval
from datumaro.plugins.data_formats.cvat.base import CvatBase
from datumaro.plugins.data_formats.mot import MotSeqBase
from megadetector.postprocessing.validate_batch_results import validate_batch_results


def by_datumaro(dataset, frame_of):
    names = next(iter(dataset.categories().values()))
    return [
        [frame_of(item), box.attributes["track_id"], *map(float, box.get_bbox()), names[box.label].name]
        for item in dataset
        for box in item.annotations
        if not box.attributes.get("outside")
    ]


def by_trackeval(folder):
    places = {"GT_FOLDER": str(folder), "TRACKERS_FOLDER": str(folder), "TRACKERS_TO_EVAL": [], "SKIP_SPLIT_FOL": True}
    dataset = trackeval.datasets.MotChallenge2DBox(places | {"SEQ_INFO": {"mot": None}, "PRINT_CONFIG": False})
    found = dataset._load_raw_file(None, "mot", is_gt=True)
    frames = enumerate(zip(found["gt_ids"], found["gt_dets"], strict=True))
    return [
        [frame, int(one), *box.tolist()] for frame, (ids, boxes) in frames for one, box in zip(ids, boxes, strict=True)
    ]


def by_supervision(dataset):
    return [
        [int(Path(path).stem), None, x, y, right - x, bottom - y, dataset.classes[number]]
        for path, _, found in dataset
        for (x, y, right, bottom), number in zip(found.xyxy.tolist(), found.class_id, strict=True)
    ]


folder = Path(sys.argv[1])
yolo = supervision.DetectionDataset.from_yolo(
    *(str(folder / "yolo" / part) for part in ("images", "labels", "data.yaml"))
)
results = {
    "datumaro cvat": by_datumaro(CvatBase(str(folder / "cvat.xml")), lambda item: item.attributes["frame"]),
    "datumaro mot": by_datumaro(MotSeqBase(str(folder / "mot/gt/gt.txt")), lambda item: int(item.id) - 1),
    "trackeval mot": by_trackeval(folder),
    "supervision yolo": by_supervision(yolo),
    "supervision coco": by_supervision(supervision.DetectionDataset.from_coco(str(folder), str(folder / "coco.json"))),
    "megadetector": [validate_batch_results(str(path))["validation_results"] for path in sorted(folder.glob("mega*"))],
}
(folder / "results").write_text(json.dumps(results))
