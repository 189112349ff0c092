import json
import os
import shutil

import av
import numpy as np
import pytest
from surveys import BROKEN, CAR, LEFT_WALKER, NOTHING, ODD, RIGHT_WALKER, SCENES, ranked, read_rows

import bioviewer
from bioviewer.analysis.opening import open_video
from bioviewer.analysis.running import analyse
from bioviewer.labels import reviewing
from bioviewer.labels.formats import import_labels
from bioviewer.labels.model import Event, Labels
from bioviewer.labels.project import Decision, IgnoredRegion, Project, ProjectFile, load_project
from bioviewer.labels.storage import LabelStore
from bioviewer.labels.track import Keyframe, Track
from bioviewer.scenes import actors
from bioviewer.scenes.demo import true_labels
from bioviewer.scenes.scene import Scene
from bioviewer.settings import Settings
from bioviewer.survey.capture import capture_of
from bioviewer.survey.exports import LABEL_EXPORTS
from bioviewer.survey.recording import Recorder
from bioviewer.survey.reviewing import decided
from bioviewer.survey.splitting import make_split
from bioviewer.video.writing import write_video


def decide(folder, **decisions):
    before = project = load_project(folder)
    for decision, names in decisions.items():
        project = decided(project, [(name, project.results[name].fingerprint) for name in names], Decision(decision))
    ProjectFile(folder).save(before, project)


def label(folder, name, **details):
    labels = true_labels(SCENES[name], video := open_video(folder / name))
    tracks = tuple(track.model_copy(update=details) for track in labels.tracks)
    LabelStore(video).save(labels.model_copy(update={"tracks": tracks}))


def test_events_follow_the_decisions_and_need_no_cache(survey, run, tmp_path, cold_cache):
    decide(survey, confirmed=[ODD, NOTHING], rejected=[RIGHT_WALKER])
    code, said = run("export", survey, "--to", "events", "--out", out := tmp_path / "events.csv")
    assert code == 1 and "3 events in 3 videos" in said and "failed for 1 video" in said
    assert not list(cold_cache.rglob("*.npz"))
    walker, nothing, odd = read_rows(out)
    assert (walker["camera"], walker["review"], walker["objects"], walker["time_source"]) == (
        "north",
        "unreviewed",
        "1",
        "file date",
    )
    assert (nothing["video"], nothing["start"], nothing["stop"], nothing["objects"]) == (NOTHING, "0", "1.0", "")
    assert (odd["video"], odd["date"], odd["time"], odd["time_source"]) == (ODD, "2024-05-17", "21:30:04", "file name")
    run("export", survey / "south", "--to", "events", "--out", out, "--confirmed")
    assert [(row["camera"], row["video"]) for row in read_rows(out)] == [("south", "'" + ODD.removeprefix("south/"))]


def test_an_export_is_exact_under_new_thresholds_and_leaves_out_rejected_objects(survey, run, tmp_path):
    analysis, project = analyse(survey / ODD), load_project(survey)
    settings = Settings(detection_tau=float(np.quantile(analysis.scores().score[analysis.scores().detected], 0.6)))
    ProjectFile(survey).save(project, project.with_settings("south", settings))
    left = analyse(survey / LEFT_WALKER)
    rows = left.candidates.rows_of(left.candidates.track[left.scores().score.argmax()])
    LabelStore(left.video).save(
        reviewing.reject(Labels.empty(left.video), left.candidates.frame[rows], left.candidates.box[rows])
    )
    run("export", survey, "--to", "videos", "--out", tmp_path / "videos.csv")
    table = {row["video"]: row for row in read_rows(tmp_path / "videos.csv")}
    frames = np.unique(analysis.candidates.frame[analysis.scores(settings).detected])
    assert float(table[ODD]["seconds_detected"]) == pytest.approx(len(frames) / 20, abs=0.11)
    assert table[LEFT_WALKER]["analysis"] == "empty" and "is not a video" in table[BROKEN]["reason"]


def test_megadetector_json_tells_empty_rejected_and_failed_apart(survey, run, tmp_path):
    decide(survey, confirmed=[CAR], rejected=[RIGHT_WALKER])
    run("export", survey, "--to", "megadetector", "--out", out := tmp_path / "md.json")
    images = {image["file"]: image for image in json.loads(out.read_text())["images"]}
    assert images[NOTHING]["detections"] == images[RIGHT_WALKER]["detections"] == [] and images[BROKEN]["failure"]
    assert max(found["conf"] for found in images[CAR]["detections"]) == 1 and images[CAR]["frame_rate"] == 20
    best, scene = max(images[LEFT_WALKER]["detections"], key=lambda found: found["conf"]), SCENES[LEFT_WALKER]
    assert best["bbox"] == pytest.approx(scene.box(scene.actors[0], best["frame_number"]) / (scene.size * 2), abs=0.08)
    before = (survey / "bioviewer-project.json").read_bytes()
    assert (
        "not be replaced"
        in run("export", survey, "--to", "megadetector", "--out", survey / "bioviewer-project.json")[1]
    )
    assert (survey / "bioviewer-project.json").read_bytes() == before


def test_two_visits_are_two_events_and_two_clips(survey, run, tmp_path):
    visit = Scene([actors.walker(150 + 440j, 90)], seconds=2, fps=15, size=(320, 180))
    walk, room = list(map(visit.picture, range(30))), Scene([], size=visit.size).picture(0)
    write_video(path := survey / "north" / "20240517-235955.mp4", [*walk, *[room] * 105, *walk], 15)
    with Recorder(survey) as recorder:
        recorder.record(path, analyse(path))
    run("export", survey, "--to", "events", "--out", tmp_path / "events.csv")
    first, second = read_rows(tmp_path / "events.csv")[:2]
    assert [float(first["stop"]), float(second["start"])] == pytest.approx([2, 9], abs=0.6)
    assert (first["date"], second["date"], second["time"][:7]) == ("2024-05-17", "2024-05-18", "00:00:0")
    assert "outside" in run("export", survey, "--to", "clips", "--out", survey / "clips")[1]
    clips = tmp_path / "clips"
    assert "5 clips" in run("export", survey, "--to", "clips", "--out", clips)[1]
    assert (clips / ODD).read_bytes() == (survey / ODD).read_bytes()
    late = open_video(sorted((clips / "north").glob("2024*"))[1])
    with late.reader() as reader:
        assert late.duration == pytest.approx(4, abs=0.6)
        assert np.abs(reader.picture(late.frame_count - 1).astype(int) - walk[-1]).mean() < 4


def test_a_linked_video_has_the_regions_of_the_survey_that_links_it(survey, run, tmp_path):
    (links := tmp_path / "links").mkdir()
    for name, target in (("left.mp4", LEFT_WALKER), ("right.mp4", RIGHT_WALKER)):
        (links / name).symlink_to(survey / target)
    ProjectFile(links).replace(Project(root=links, ignored_regions=(IgnoredRegion(box=(0, 0, 0.5, 1)),)))
    assert run("export", links, "--to", "detections", "--out", tmp_path / "out.csv")[0] == 0
    assert {row["video"] for row in read_rows(tmp_path / "out.csv") if row["detected"] == "1"} == {"right.mp4"}


def test_the_time_of_capture_comes_from_the_best_source(survey, tmp_path):
    with av.open(survey / NOTHING) as source, av.open(tmp_path / "tagged.mp4", "w") as copy:
        copy.metadata["creation_time"] = "2023-02-03T04:05:06Z"
        stream = copy.add_stream_from_template(source.streams.video[0])
        for packet in (packet for packet in source.demux() if packet.size):
            packet.stream = stream
            copy.mux(packet)
    assert capture_of(tmp_path / "tagged.mp4") == ("2023-02-03T04:05:06+00:00", "video metadata")
    for name, source in [("VID_2022-01-02 03.04.05", "file name"), ("99999999_999999", "video metadata")]:
        assert capture_of(shutil.copy(tmp_path / "tagged.mp4", tmp_path / f"{name}.mp4")).source == source
    os.utime(survey / NOTHING, (0, 0))
    assert capture_of(survey / NOTHING) == ("", "")


@pytest.mark.parametrize("to", [name for name in LABEL_EXPORTS if name not in ("csv", "davis")])
def test_every_label_format_keeps_namesakes_apart(survey, run, tmp_path, to):
    for name in (LEFT_WALKER, RIGHT_WALKER):
        video = open_video(survey / name)
        LabelStore(video).save(true_labels(SCENES[name], video).model_copy(update={"checked": ((0, 1),)}))
    assert run("export", survey, "--to", to, "--out", tmp_path / "out")[0] == 0
    for name in (LEFT_WALKER, RIGHT_WALKER):
        path = max((tmp_path / "out").glob(f"{name}*"), key=lambda path: path.is_file())
        first = import_labels(path, open_video(survey / name)).labels.tracks[0].keyframes[0]
        assert first.box == pytest.approx(SCENES[name].box(SCENES[name].actors[0], 0), abs=1.1)


def test_the_summary_counts_videos_by_object_and_motion(survey, run, tmp_path):
    assert "has labels" in run("export", survey, "--to", "csv", "--out", tmp_path / "labels.csv")[1]
    label(survey, LEFT_WALKER, species="Human", mode="walk")
    label(survey, RIGHT_WALKER, species="human", mode="run")
    label(survey, CAR, species="=car", mode="roll")
    run("export", survey, "--to", "summary", "--out", tmp_path / "summary")
    assert [list(row.values()) for row in read_rows(tmp_path / "summary" / "objects.csv")] == [
        ["biological", "human", "–", "1", "1", "2"],
        ["biological", "Total", "–", "1", "1", "2"],
        ["non-biological", "'=car", "1", "–", "–", "1"],
        ["non-biological", "Total", "1", "–", "–", "1"],
    ]
    facts = {row[""]: row["All"] for row in read_rows(tmp_path / "summary" / "data-set.csv")}
    assert facts.items() >= {"Videos": "6", "Frames (mean)": "20–40 (36.0)", "With bio-locomotion": "2"}.items()
    run("export", survey, "--to", "csv", "--out", tmp_path / "labels.csv")
    assert {row["video"] for row in read_rows(tmp_path / "labels.csv")} == {LEFT_WALKER, RIGHT_WALKER, CAR}
    run("export", survey, "--to", "events", "--out", tmp_path / "events.csv")
    assert [row["species"] for row in read_rows(tmp_path / "events.csv")] == ["Human", "", "human"]


def test_a_split_by_camera_divides_no_camera(survey):
    split = make_split(ranked(survey), {}, by_camera=True)
    assert sorted({(name[:5], side) for name, side in split.items()}) == [("north", "test"), ("south", "train")]


def test_training_fitting_and_evaluating_honour_the_split(labelled_folder, run, tmp_path, monkeypatch):
    def stop(videos, *_, **__):
        used.append({video.name for video in videos})
        raise OSError

    used = []
    for function in ("train", "evaluate"):
        monkeypatch.setattr(f"bioviewer.analysis.labelled.{function}", stop)
    assert "Test" in run("summary", labelled_folder, "--test-share", 0.25)[1]
    test = {name for name, side in load_project(labelled_folder).splits.items() if side == "test"}
    run("train", labelled_folder, "--out", tmp_path / "model.npz")
    run("calibrate", labelled_folder, "--out", tmp_path / "preset.json")
    run("evaluate", labelled_folder)
    run("evaluate", labelled_folder, "--split", "all")
    assert len(test) == 1 and len(used[3]) == 4 and used[:3] == [used[3] - test, used[3] - test, test]


def test_labels_are_exported_though_their_videos_analysis_failed(survey, run, tmp_path):
    label(survey, LEFT_WALKER)
    with Recorder(survey) as recorder:
        recorder.record(survey / LEFT_WALKER, None, "It hung.")
    assert run("export", survey, "--to", "csv", "--out", out := tmp_path / "labels.csv")[0] == 0
    assert {row["video"] for row in read_rows(out)} == {LEFT_WALKER}


def test_labels_of_a_video_that_cannot_be_read_are_not_dropped_in_silence(survey, run, tmp_path):
    label(survey, LEFT_WALKER), label(survey, RIGHT_WALKER)
    (survey / RIGHT_WALKER).write_bytes(b"damaged")
    for to in ("csv", "cvat"):
        code, said = run("export", survey, "--to", to, "--out", tmp_path / f"labels-{to}")
        assert code == 1 and "labels of 1 video" in said and RIGHT_WALKER in said


@pytest.mark.parametrize("to", ["csv", "cvat", "videos"])
def test_confirmed_holds_for_labels_and_the_table_too(survey, run, tmp_path, to):
    label(survey, LEFT_WALKER), label(survey, RIGHT_WALKER)
    decide(survey, confirmed=[LEFT_WALKER])
    said = run("export", survey, "--to", to, "--out", tmp_path / "out", "--confirmed")[1]
    assert " 1 video to" in said


def test_an_event_names_no_species_that_is_away_meanwhile(survey, run, tmp_path):
    video = open_video(survey / LEFT_WALKER)
    away = Track(
        id=1, category="bio-still", species="owl", keyframes=[Keyframe(frame=9, box=(1, 1, 9, 9), outside=True)]
    )
    LabelStore(video).save(Labels.empty(video).model_copy(update={"tracks": (away,)}))
    run("export", survey, "--to", "events", "--out", out := tmp_path / "events.csv")
    assert not any(row["species"] for row in read_rows(out))


def test_a_script_splits_sums_up_and_exports(survey, tmp_path):
    opened = bioviewer.Survey(str(survey))
    assert opened.split(0.5) == load_project(survey).splits != {}
    assert opened.summary()["data-set"].header == ["", "All", "Train", "Test"]
    assert opened.export(str(out := tmp_path / "events.csv"), "events").failed == [BROKEN]
    assert len(read_rows(out)) == 3
    assert opened.split(0) == load_project(survey).splits == {}


def test_an_export_tries_a_failed_video_again(survey, run, tmp_path):
    (survey / BROKEN).unlink()
    with Recorder(survey) as recorder:
        recorder.record(survey / LEFT_WALKER, None, "The card was pulled out.")
    assert run("export", survey, "--to", "events", "--out", out := tmp_path / "events.csv")[0] == 0
    assert LEFT_WALKER in {row["video"] for row in read_rows(out)}
    assert load_project(survey).results[LEFT_WALKER].state == "done"


def test_a_time_budget_opens_no_video_that_is_known_to_add_nothing(survey, run, tmp_path, cold_cache):
    video = open_video(survey / LEFT_WALKER, cache=False)
    scored = {"events": (Event(behaviour="walk", start=0, stop=1),)}
    LabelStore(video).save(Labels.empty(video).model_copy(update=scored))
    code, said = run("events", survey, "--csv", out := tmp_path / "events.csv")
    assert code == 1 and "broken.avi" in said and "1 of 5 videos scored" in said
    assert [row["Observation id"] for row in read_rows(out)] == [LEFT_WALKER]
    assert len(list(cold_cache.rglob("*-index.npz"))) == 1
