"""The report's method and its dense trajectories, on rendered scenes."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from bioviewer import Measure, ReportSettings, analyse, open_video
from bioviewer.boxes import iou
from bioviewer.detection.report import clustering
from bioviewer.detection.report.pruning import Rule, follows_camera
from bioviewer.motion.dense import extraction
from bioviewer.motion.dense.descriptors import cell_histograms, rooted
from bioviewer.scenes import actors
from bioviewer.scenes.scene import Camera, Scene
from bioviewer.video.footage import Footage
from bioviewer.video.writing import write_video

BRISK = Scene([actors.walker(200 + 480j, 220, 300), actors.toy_car(800 + 110j, -240, 200)], seconds=2)


def rows_on(analysis, scene, actor):
    found = analysis.candidates
    return np.flatnonzero(iou(found.box, np.array([scene.box(actor, frame) for frame in found.frame])) > 0.3)


@pytest.mark.parametrize("flow", extraction.FLOWS)
def test_1_to_4_points_follow_a_pan_at_every_scale_and_the_homography_explains_it(tmp_path, flow):
    video = open_video(Scene([], 0.6, Camera(pan=-90 - 45j), size=(960, 540)).write(tmp_path / "pan.mp4"))
    with video.reader() as reader:
        footage = Footage(video, range(video.frame_count), reader, lambda _: None)
        dense = extraction.extract(footage, flow=extraction.FLOWS[flow], stride=20, kinds=("hog", "hof"))
    assert np.median(np.abs(np.diff(dense.points) - (3 + 1.5j) * 320 / 540)) < 0.1
    assert follows_camera(dense.own_steps).mean() > 0.95
    assert (dense.starts == 0).sum() > 1.4 * 28 * 16  # more than one scale's grid holds
    assert dense.descriptors.shape[1] == 96 + 108


def test_descriptors_put_a_direction_in_its_bin():
    ramp, point = np.tile(np.arange(64, dtype=np.uint8), (64, 1)).T.copy(), np.array([[32.0, 32]])
    flow = np.full((64, 64, 2), (-1, 0), np.float32)
    hog, hof, still, mbh = (
        cell_histograms(kind, ramp, field, point).reshape(4, -1)
        for kind, field in (("hog", flow), ("hof", flow), ("hof", flow / 10), ("mbhx", flow))
    )
    assert [cells.argmax(axis=1).tolist() for cells in (hog, hof, still)] == [[2] * 4, [4] * 4, [8] * 4]
    assert hof.sum(axis=1) == approx([256] * 4, rel=1e-3) and not mbh.any()
    assert rooted(np.array([[[1.0, 3], [0, 0]]]))[0] == approx([0.5, 0.75**0.5, 0, 0])


@pytest.mark.parametrize("camera", [Camera(), Camera(pan=220), Camera(zoom=0.3)], ids=["still", "following", "zoom"])
def test_the_walker_is_found_and_outscores_the_car_whatever_the_camera_does(tmp_path, camera):
    scene = replace(BRISK, camera=camera)
    analysis = analyse(scene.write(tmp_path / "scene.mp4"), ReportSettings())
    walker, car = (rows_on(analysis, scene, actor) for actor in scene.actors)
    assert len(walker) > 0.7 * scene.frame_count and len(car) > 10
    scores, measures = analysis.scores().score, analysis.candidates.measures
    assert np.median(scores[walker]) > 10 * np.median(scores[car])
    # Λ is in pixels a frame, of a picture 320 high.
    assert np.median(measures[walker, Measure.LOCOMOTION.column]) == approx(220 / 30 * 320 / 540, rel=0.3)
    turn, shift = analysis.camera_poses(0, 40)[-1]
    first, last = (a * (300 + 200j) + b for a, b in map(scene.view, (0, 39)))
    assert abs(turn * last + shift - first) < 1 + 0.15 * abs(last - first)


def test_pruned_trajectories_are_kept_for_the_overlay_and_the_rest_are_elongated(tmp_path):
    analysis = analyse(BRISK.write(tmp_path / "scene.mp4"), ReportSettings())
    trails = analysis.trails(35)
    assert (trails.track == Rule.SHORT_ARC).sum() > 300
    assert max(len(analysis.trace(35, slot).path) for slot in trails.slot[trails.track > 0]) > 30
    others = [analyse(analysis.video, ReportSettings(amplitude=kind)) for kind in ("integral", "differential")]
    assert len({round(float(a.candidates.measures[:, 1].mean()), 4) for a in (analysis, *others)}) == 3


def test_a_window_ends_where_the_motion_turns_back(tmp_path):
    scene = Scene([actors.toy_car(200 + 300j, 200, 200)], seconds=1.5)
    write_video(tmp_path / "turn.mp4", map(scene.picture, [*range(45), *range(45, 0, -1)]), 30)
    assert analyse(tmp_path / "turn.mp4", ReportSettings()).windows.tolist() == [45]


def test_clustering_memory_does_not_grow_with_the_square_of_a_window():
    random = np.random.default_rng(0)
    sides = np.arange(20_000) % 2
    means = random.normal(0, 15, (20_000, 3)) + 300 * sides[:, None] * (1, 0, 0)
    steps = np.where(sides, 3, -3)[:, None] + random.normal(0, 0.3, (20_000, 15, 2)) @ (1, 1j)
    clustering.cluster(means[:30], steps[:30], np.array([568, 320, 30]))  # imports are not the subject
    tracemalloc.start()
    labels = clustering.cluster(means, steps, np.array([568, 320, 30]))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40e6
    assert len(set(zip(labels, sides, strict=True))) == len(set(labels)) == 2


@pytest.mark.parametrize("frames", [1, 5, 20])
def test_short_or_blank_footage_gives_no_objects(tmp_path, frames):
    write_video(tmp_path / "blank.mp4", [np.zeros((48, 64, 3), np.uint8)] * frames, 25)
    analysis = analyse(tmp_path / "blank.mp4", ReportSettings())
    assert len(analysis.candidates) == len(analysis.trails(0).track) == 0
