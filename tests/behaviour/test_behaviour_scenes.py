"""Discovery from end to end, on rendered animals."""

import csv
import shutil
import sys
from itertools import chain
from threading import Event as Flag

import numpy as np
import pytest

from bioviewer import (
    Cancelled,
    LabelError,
    ReportSettings,
    VideoError,
    analyse,
    discover_behaviours,
    evaluate_behaviours,
    open_video,
)
from bioviewer.analysis.behaviours.pairs import pairs_at
from bioviewer.cli import main
from bioviewer.labels.model import Event
from bioviewer.labels.project import IgnoredRegion, ProjectFile, load_project
from bioviewer.labels.storage import LabelStore
from bioviewer.scenes.actors import walker
from bioviewer.scenes.routine import GAITS, Routine
from bioviewer.scenes.scene import Camera, Scene
from bioviewer.video.writing import write_video

SMALL = (320, 180)
BOUTS = [("walk", 3), ("run", 1.8), ("turn", 1.4), ("hop", 2.4), ("rest", 1.2), ("run", 1.6)]
ROUTINE = Routine(BOUTS, length=160)


@pytest.fixture(scope="module")
def rendered(tmp_path_factory):
    """The routine, which is longer than a chunk; and a smaller animal that hops and walks, at another rate."""
    folder = tmp_path_factory.mktemp("routine")
    Scene([ROUTINE.actor()], ROUTINE.seconds, size=SMALL).write(folder / "routine.mp4")
    other = Routine([("hop", 2.4), ("walk", 2.6)], length=130, seed=4, colour=(50, 50, 60))
    Scene([other.actor()], other.seconds, fps=24, size=SMALL, seed=3).write(folder / "second.mp4")
    video = open_video(folder / "routine.mp4", cache=False)
    events = tuple(Event(behaviour=name, start=start, stop=stop) for name, start, stop in ROUTINE.spans)
    LabelStore(video).save(LabelStore(video).load().model_copy(update={"events": events}))
    return folder


@pytest.fixture
def found(rendered):
    return discover_behaviours(sorted(rendered.glob("*.mp4")))


def bout_of(interval):
    middle = (interval.start + interval.stop) / 2
    if interval.video.path.stem == "second":
        return "hop" if middle < 2.4 else "walk"
    return next(name for name, start, stop in ROUTINE.spans if start <= middle < stop)


def test_a_routine_is_cut_into_its_bouts_and_rests_are_left_out(found):
    assert list(map(bout_of, found.intervals)) == ["walk", "run", "turn", "hop", "run", "hop", "walk"]
    assert evaluate_behaviours(found).uniformity >= 0.9
    assert all(len(each.boxes) == each.last_frame + 1 - each.first_frame for each in found.intervals + found.tracks)


def test_clusters_are_the_gaits_whatever_the_video_size_and_direction(found):
    assert found.suggested_clusters == 4
    assert found.cut().tolist() == [1, 3, 4, 2, 3, 2, 1]
    assert found.cut(2, among=[1, 3, 4]).tolist() == [1, 2, 1]
    result = evaluate_behaviours(found, 4)
    assert (result.intervals, result.purity, result.ari) == (5, 1, 1)


def test_speed_and_stride_frequency_are_those_of_the_gait(found):
    for interval in found.intervals:
        if (name := bout_of(interval)) == "turn":
            assert interval.stride_frequency is None and interval.speed < 0.25
        else:
            assert interval.stride_frequency == pytest.approx(GAITS[name].strides, rel=0.05)
            assert interval.speed == pytest.approx(GAITS[name].speed, rel=0.07)


def test_a_drawn_span_finds_its_like_in_every_video(found):
    video = found.intervals[0].video
    assert set(found.similar(found.span(video, 195, 250))[:2]) == {3, 5}
    assert len(found.similar(found.span(video, 40, 40))) == len(found.intervals)
    assert found.span(video, 274, 279) is None
    assert found.span(video, 195, 250, track=99) is None
    assert found.typical([0, 1, 6])[-1] == 1


def test_results_are_the_same_without_the_cache(rendered):
    cached, fresh = (discover_behaviours([rendered / "second.mp4"], cache=cache) for cache in (True, False))
    assert repr(cached.intervals) == repr(fresh.intervals)


def test_a_camera_that_follows_changes_neither_speed_nor_stride(tmp_path):
    scene = Scene([walker(400 + 470j, 120)], camera=Camera(pan=110), size=SMALL)
    (track,) = discover_behaviours([scene.write(tmp_path / "pan.mp4")]).tracks
    assert (track.speed, track.stride_frequency) == pytest.approx((120 / 220, 120 / 121), rel=0.05)


def test_each_animal_has_its_own_intervals_and_one_on_the_spot_counts(tmp_path):
    scene = Scene([walker(750 + 470j, 0), walker(100 + 470j, 110, seed=5)], size=SMALL)
    still, going = sorted(discover_behaviours([scene.write(tmp_path / "two.mp4")]).intervals, key=lambda i: i.speed)
    assert still.speed < 0.1 < 0.45 < going.speed
    assert still.boxes[:, 0].min() > going.boxes[:, 0].max()


def test_no_interval_crosses_a_shot_change(tmp_path):
    shots = [Scene([walker(200 + 470j, 120)], size=SMALL, seed=seed) for seed in (0, 7)]
    pictures = chain(map(shots[0].picture, range(35)), (shots[1].picture(frame) // 2 for frame in range(35, 70)))
    write_video(tmp_path / "cut.mp4", (np.flipud(p).copy() if n >= 35 else p for n, p in enumerate(pictures)), 30)
    first, second = discover_behaviours([tmp_path / "cut.mp4"]).intervals
    assert first.last_frame < 35 <= second.first_frame


def test_the_projects_ignored_regions_count_and_its_method_does_not(rendered, tmp_path):
    video = shutil.copy(rendered / "second.mp4", tmp_path)
    before = load_project(tmp_path)
    project = before.changed(ignored_regions=(IgnoredRegion(box=(0, 0, 0.41, 1)),)).with_settings("", ReportSettings())
    ProjectFile(before.root).save(before, project)
    (interval,) = discover_behaviours([video]).intervals
    assert bout_of(interval) == "walk"
    assert (interval.boxes[:, 0] + interval.boxes[:, 2] / 2).min() > 0.38 * SMALL[0]


def test_overlay_has_anchors_on_the_trunk_and_swings_on_the_legs(rendered):
    analysis = analyse(rendered / "routine.mp4")
    # The head swings too, and in a single frame it can outnumber the legs.
    pairs = [pairs_at(analysis, frame) for frame in range(20, 100, 4)]
    assert np.median([len(swings) for _, swings in pairs]) > 10
    assert np.median([np.median(swings[:, -1, 1]) - np.median(anchors[:, -1, 1]) for anchors, swings in pairs]) > 10
    assert not len(pairs_at(analysis, 0).anchors)


@pytest.mark.parametrize("descriptor", ["pot", "pot-hog", "idt"])
def test_the_papers_descriptors_tell_hopping_from_walking(tmp_path_factory, descriptor):
    path = tmp_path_factory.getbasetemp() / "short.mp4"
    if not path.exists():
        routine = Routine([("hop", 1.5), ("walk", 1.7)], length=260, start=200 + 450j)
        Scene([routine.actor()], routine.seconds, fps=20, size=(240, 180)).write(path)
    found = discover_behaviours([path], descriptor=descriptor)
    assert [found.similar(found.span(open_video(path), *span))[0] for span in ((8, 24), (38, 56))] == [0, 1]


def test_nothing_moving_gives_no_intervals(tmp_path):
    found = discover_behaviours([Scene([], 1, size=SMALL).write(tmp_path / "empty.mp4")])
    assert (found.intervals, found.tracks, found.suggested_clusters, found.cut(3).tolist()) == ([], [], 0, [])
    with pytest.raises(LabelError, match="scored"):
        evaluate_behaviours(found)


def test_cancelling_and_unreadable_files_raise(rendered, tmp_path):
    (cancel := Flag()).set()
    with pytest.raises(Cancelled):
        discover_behaviours([rendered / "second.mp4"], cancel=cancel)
    with pytest.raises(VideoError, match="missing"):
        discover_behaviours([tmp_path / "missing.mp4"])


def test_command_reports_a_bad_file_and_goes_on(rendered, tmp_path, monkeypatch, capsys):
    folder = shutil.copytree(rendered, tmp_path / "videos")
    (folder / "bad.mp4").write_text("not a video")
    outputs = ["--csv", tmp_path / "out.csv", "--tracks", tmp_path / "tracks.csv"]
    arguments = ["bioviewer", "behaviours", folder, "--clusters", 3, "--evaluate", *outputs]
    monkeypatch.setattr(sys, "argv", list(map(str, arguments)))
    with pytest.raises(SystemExit) as stop:
        main()
    out, errors = capsys.readouterr()
    rows, tracks = (list(csv.DictReader(path.read_text().splitlines())) for path in outputs[1::2])
    assert stop.value.code == 1 and "bad.mp4" in errors and "labels of 5 of 7 intervals" in out
    assert list(rows[0])[:4] == ["video", "first_frame", "last_frame", "cluster"]
    assert {row["cluster"] for row in rows} == {"1", "2", "3"}
    assert (tracks[-1]["video"], tracks[-1]["first_frame"], tracks[-1]["last_frame"]) == ("second.mp4", "0", "119")
