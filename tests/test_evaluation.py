import numpy as np
import pytest
from PIL import Image
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from pytest import approx

from bioviewer import LabelError, Measure, Settings, SettingsError, calibrate, open_video
from bioviewer.detection.candidates import Candidates
from bioviewer.evaluation import tables
from bioviewer.evaluation.comparison import compare
from bioviewer.evaluation.judging import OVERLAPS, Judgement, Mistake
from bioviewer.evaluation.masks import truth_from_masks
from bioviewer.evaluation.truth import Truth
from bioviewer.vocabulary import CameraMotion, Category


def candidates(frames, boxes, scores=1.0, measures=None, ellipses=None):
    count = len(frames)
    measures = np.ones((count, 5)) * 9 if measures is None else measures
    boxes = np.array(boxes, float).reshape(-1, 4)
    return Candidates(
        np.array(frames), np.ones(count, int), boxes, ellipses, measures, np.ones(count), np.array(scores)
    )


def truth(frames, boxes, checked, categories=1, ignored=False, motion=None):
    categories, ignored = np.broadcast_to(categories, len(frames)), np.broadcast_to(ignored, len(frames))
    boxes = np.array(boxes, float).reshape(-1, 4)
    return Truth((100, 100), np.array(checked, bool), np.array(frames, int), boxes, categories, ignored, motion)


def judge(found, known):
    return Judgement([compare("clip", found, known)], Settings())


BOX, FAR = (0, 0, 10, 10), (50, 50, 10, 10)


def test_31_and_32_count_pixels_once():
    found = candidates([0, 0], [(5, 0, 10, 10), (0, 0, 30, 10)], [0.9, 0.4])
    curve = judge(found, truth([0, 1], [BOX, BOX], [1, 1])).pixels
    assert curve.at(0.5) == approx((50 / 100, 50 / 200))
    assert curve.at(0.3) == approx((100 / 300, 100 / 200))
    assert np.isnan(curve.at(0.95)[0])


def test_33_forgives_the_misses_that_the_usual_kind_counts():
    # Ranked: hit, false alarm, hit; and two of the four objects are never found.
    ranking = judge(
        candidates([0, 1, 2], [BOX, FAR, BOX], [0.9, 0.8, 0.7]), truth(range(4), [BOX] * 4, [1] * 4)
    ).ranking
    assert ranking.report_average_precision == approx((1 + 2 / 3) / 2)
    assert ranking.average_precision == approx((26 * 1 + 25 * 2 / 3) / 101)


def test_34_a_third_overlap_is_a_hit_up_to_0_3():
    rankings = judge(candidates([0], [(5, 0, 10, 10)], [1.0]), truth([0], [BOX], [1])).rankings
    assert [ranking.average_precision for ranking in rankings.values()] == [1, 1, 1, 0, 0]


@pytest.mark.parametrize("seed", range(4))
def test_average_precision_agrees_with_pycocotools(seed):
    random = np.random.default_rng(seed)
    frames = np.sort(random.integers(0, 40, 150))
    boxes = np.hstack([random.uniform(0, 50, (150, 2)), random.uniform(10, 40, (150, 2))])
    copied = np.sort(random.integers(0, 150, 300))
    found = candidates(frames[copied], np.abs(boxes[copied] + random.normal(0, 7, (300, 4))), random.random(300))
    ours = judge(found, truth(frames, boxes, [1] * 40)).rankings

    labels = COCO()
    annotations = [
        {"id": i + 1, "image_id": int(f), "category_id": 1, "bbox": list(b), "area": b[2] * b[3], "iscrowd": 0}
        for i, (f, b) in enumerate(zip(frames, boxes, strict=True))
    ]
    images = [{"id": frame} for frame in range(40)]
    labels.dataset = {"info": {}, "images": images, "categories": [{"id": 1}], "annotations": annotations}
    labels.createIndex()
    results = np.column_stack([found.frame, found.box, found.probability, np.ones(300)])
    theirs = COCOeval(labels, labels.loadRes(results), "bbox")
    theirs.params.iouThrs = np.array(OVERLAPS)
    theirs.evaluate()
    theirs.accumulate()
    expected = theirs.eval["precision"][:, :, 0, 0, -1].mean(axis=1)
    assert [ranking.average_precision for ranking in ours.values()] == approx(expected, abs=1e-9)


def test_only_checked_frames_count_and_ignored_objects_never_do():
    found = candidates([0, 1, 2], [BOX, FAR, FAR], [0.8, 0.9, 0.9])
    judgement = judge(found, truth([0, 2], [BOX, FAR], [1, 0, 1], ignored=[False, True]))
    assert judgement.ranking.average_precision == 1 and judgement.pixels.at(0.5) == (1, 1)
    assert judgement.mistakes == []


def test_mistakes_come_as_runs_and_breakdowns_tell_who_made_them():
    found = candidates(range(6), [BOX, BOX, FAR, FAR, FAR, BOX], [0.9, 0.1, 0.9, 0.9, 0.9, 0.9])
    known = truth(
        [0, 1, 2, 3, 4, 5], [BOX, BOX, FAR, FAR, BOX, BOX], [1] * 6, [1, 1, 4, 4, 4, 1], motion=CameraMotion.ZOOM
    )
    judgement = judge(found, known)
    assert judgement.mistakes == [Mistake("clip", 2, 4, 1), Mistake("clip", 1, 1, None)]
    assert judgement.by_category == {Category.BIO_LOCOMOTION: (3, 2 / 3), Category.NONBIO_LOCOMOTION: (3, 2 / 3)}
    assert list(judgement.by_camera_motion) == [CameraMotion.ZOOM]


def test_a_video_with_nothing_in_it_has_tables_too():
    judgement = judge(candidates(np.empty(0, int), [], []), truth([], [], [1, 1]))
    assert tables.average_precision({"empty": judgement}).cells[0][2:] == ["–"] * 5
    assert len(tables.ablation({"empty": judgement}).rows) == 15
    assert not tables.mistakes({"empty": judgement}).rows


def herd(count, seed=0):
    """Videos in which only E tells the animal from the thing, at 0.8: above the usual threshold."""
    random, comparisons = np.random.default_rng(seed), []
    for number in range(count):
        measures = np.clip(random.normal(0.8, 0.05, (40, 5)), 0, 1)
        measures[:, Measure.EXTRINSIC.column] = random.normal(np.tile([0.9, 0.7], 20), 0.02)
        measures[:, Measure.SUPPORT.column] = 1
        found = candidates(np.arange(40) // 2, [BOX, FAR] * 20, measures=measures)
        comparisons.append(compare(str(number), found, truth(range(20), [BOX] * 20, [1] * 20)))
    return Judgement(comparisons, Settings())


def test_the_ablation_finds_the_measure_that_matters():
    ablation = herd(2).ablation
    assert len(ablation) == 15
    assert (
        ablation[(Measure.EXTRINSIC,)].ranking.average_precision
        > 0.9
        > ablation[(Measure.ASYMMETRY,)].ranking.average_precision
    )


def test_calibration_helps_on_videos_it_has_not_seen():
    result = calibrate(herd(8))
    assert result.before.precision == 0.5 and min(result.after) > 0.95
    assert "fewer mistakes" in result.verdict
    assert (
        min(Judgement(herd(3, seed=1).comparisons, result.settings).ranking.curve.at(result.settings.detection_tau))
        > 0.95
    )


def test_calibration_says_when_the_labels_are_too_few():
    result = calibrate(herd(2))
    assert result.after is None and "too few labels to tell" in result.verdict
    with pytest.raises(SettingsError, match="no biolocomotion"):
        calibrate(judge(candidates([0], [BOX]), truth([], [], [1])))


@pytest.mark.parametrize("mode", ["P", "L"])
def test_masks_are_compared_with_ellipses(walk_file, tmp_path, mode):
    y, x = np.mgrid[:360, :640]
    disc = np.hypot(x - 99.5, y - 99.5) < 50
    image = Image.fromarray(disc.astype(np.uint8) * (255 if mode == "L" else 3)).convert(mode)
    image.save(tmp_path / "00007.png")
    known = truth_from_masks(tmp_path, open_video(walk_file))
    assert np.flatnonzero(known.checked).tolist() == [7] and known.box.tolist() == [[50, 50, 100, 100]]
    found = candidates([7], [(0, 0, 200, 200)], [0.9], ellipses=np.array([[100, 100, 100, 50, 0.0]]))
    judgement = judge(found, known)
    assert judgement.pixels.at(0.5) == approx((0.5, 1), abs=0.02)
    assert judgement.comparisons[0].overlaps == approx([0.5], abs=0.02)

    image.resize((64, 36)).save(tmp_path / "00008.png")
    with pytest.raises(LabelError, match="is 64×36, but the video is 640×360"):
        truth_from_masks(tmp_path, open_video(walk_file))
