import json
import os
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from footage import number_of
from pycocotools import mask as runs
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from samples import boxes_of, exported

from bioviewer.labels.formats import megadetector

READERS = Path(sys.prefix) / "readers"
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:pycocotools")


@pytest.fixture(scope="module")
def theirs(labels, video, tmp_path_factory):
    if not READERS.is_dir():
        pytest.skip("`python start.py test` installs the other tools' readers")
    folder = tmp_path_factory.mktemp("exports")
    for name in ("cvat", "mot", "yolo", "coco", "megadetector"):
        exported(labels, video, folder, name)
    entries = [megadetector.video_entry("a/empty.mp4", 25, [0, 1], []), megadetector.failed_entry("b.mp4", "Damaged")]
    megadetector.write_entries(folder / "mega-many.json", [*entries, megadetector.labels_entry("c.mp4", labels)], 0.6)
    script = Path(__file__).with_name("their_readers.py")
    subprocess.run([sys.executable, script, folder], env=os.environ | {"PYTHONPATH": str(READERS)}, check=True)
    return json.loads((folder / "results").read_text())


@pytest.mark.parametrize(
    "reader", ["datumaro cvat", "datumaro mot", "trackeval mot", "supervision coco", "supervision yolo"]
)
def test_a_formats_own_reader_finds_the_same_boxes(theirs, labels, reader):
    ours = [row for row in boxes_of(labels) if "yolo" not in reader or labels.is_checked(row[0])]
    found = sorted(theirs[reader], key=lambda row: (row[0], row[2]))
    assert len(found) == len(ours) > 20
    for (frame, identity, *box), row in zip(ours, found, strict=True):
        # MOT's pixels count from 1, and neither reader shifts them.
        assert row[2:6] == pytest.approx(np.add(box, np.multiply([1, 1, 0, 0], "mot" in reader)), abs=0.011)
        assert row[0] == frame and row[1] in (identity, None)
        track = labels.track(identity)
        assert row[6:] in ([], [track.category if "cvat" in reader else track.category_at(frame)])


def test_megadetectors_validator_has_no_complaint(theirs):
    assert [(result["errors"], result["warnings"]) for result in theirs["megadetector"]] == [([], [])] * 2


def test_pycocotools_finds_our_boxes_and_masks_on_the_right_pictures(labels, video, tmp_path):
    coco = COCO(exported(labels, video, tmp_path, "coco"))
    assert len(coco.anns) == len(boxes_of(labels))
    for found in coco.anns.values():
        frame = number_of(cv2.imread(str(tmp_path / coco.imgs[found["image_id"]]["file_name"])))
        track = labels.track(found["attributes"]["track_id"])
        assert found["bbox"] == pytest.approx(track.at(frame).box, abs=0.006)
        assert coco.cats[found["category_id"]]["name"] == track.category_at(frame)
    (masked,) = (found for found in coco.anns.values() if "segmentation" in found)
    assert (coco.annToMask(masked) == labels.track(42).keyframes[0].mask.pixels(128, 96)).all()


def test_pycocotools_scores_a_perfect_match_as_perfect(labels, video, tmp_path):
    truth = COCO(exported(labels, video, tmp_path, "coco"))
    results = [
        {key: one[key] for key in ("image_id", "category_id", "bbox")} | {"score": 1} for one in truth.anns.values()
    ]
    judge = COCOeval(truth, truth.loadRes(results), "bbox")
    for step in (judge.evaluate, judge.accumulate, judge.summarize):
        step()
    assert judge.stats[0] == pytest.approx(1)


@pytest.mark.parametrize("seed", range(6))
def test_masks_that_pycocotools_compressed_are_read(read, seed):
    random = np.random.default_rng(seed)
    pixels = cv2.resize((random.random((6, 8)) < 0.2 * seed + 0.1).astype(np.uint8), (200, 150))
    packed = runs.encode(np.asfortranarray(pixels))
    found = {"image_id": 1, "segmentation": packed | {"counts": packed["counts"].decode()}}
    (key,) = read(json.dumps([found]), "results.json").labels.tracks[0].keyframes
    assert (key.mask.pixels(200, 150) == pixels).all() and key.box == tuple(runs.toBbox(packed))
