import csv
import json
import shutil
import subprocess
import sys

import pytest
from footage import encode, truncate

from bioviewer import Settings, SettingsError
from bioviewer.analysis.opening import open_video
from bioviewer.cli import main
from bioviewer.labels.formats import FORMATS
from bioviewer.labels.model import Event, Labels
from bioviewer.labels.storage import LabelStore
from bioviewer.video.writing import write_image


@pytest.fixture
def run(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["bioviewer", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run


def read(path):
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_info(run, walk_file):
    code, out, _ = run("info", walk_file, "--json")
    assert code == 0
    assert json.loads(out).items() >= {"frames": 100, "width": 640, "height": 360, "fps": 25}.items()


def test_detect_writes_candidates_below_the_threshold_too(run, walk_file, tmp_path):
    code, out, _ = run("detect", walk_file, "--csv", tmp_path / "out.csv")
    rows = read(tmp_path / "out.csv")
    assert (code, out) == (0, "walk.mp4: 1 object detected, for 4.0 s\n")
    assert list(rows[0])[:9] == ["video", "frame", "track", "x", "y", "width", "height", "score", "detected"]
    assert {row["detected"] for row in rows} == {"0", "1"}
    assert all(float(row["time"]) == pytest.approx(int(row["frame"]) / 25) for row in rows)


def test_detect_takes_a_preset(run, walk_file, tmp_path):
    Settings(extrinsic_tau=1).save(tmp_path / "strict.json")
    assert run("detect", walk_file, "--preset", tmp_path / "strict.json")[1] == "walk.mp4: nothing found\n"


def test_one_bad_file_does_not_end_the_folder(run, walk_file, tmp_path):
    (walk_file.parent / "a.mp4").write_text("not a video")
    (walk_file.parent / "card").mkdir()
    shutil.copy(walk_file, walk_file.parent / "card")
    code, _, err = run("detect", walk_file.parent, "--csv", tmp_path / "out.csv")
    assert code == 1 and "a.mp4 is not a video" in err
    assert {row["video"] for row in read(tmp_path / "out.csv")} == {"walk.mp4", "card/walk.mp4"}


def test_a_folder_of_images_needs_its_rate(run, walk, tmp_path):
    for frame in range(40):
        write_image(tmp_path / f"{frame}.jpg", walk.picture(frame))
    code, _, err = run("detect", tmp_path)
    assert code == 1 and "--fps" in err
    assert "1 object detected" in run("detect", tmp_path, "--fps", 25)[1]


def test_exit_codes_tell_outcomes_apart(run, tmp_path, walk_file):
    cut = truncate(encode(tmp_path / "cut.avi", "mjpeg"))
    assert [run(command, cut)[0] for command in ("info", "detect")] == [3, 3]
    assert run("info", tmp_path / "gone.mp4")[0] == 1
    assert run("detect", walk_file, "--csv", tmp_path / "no" / "out.csv")[0] == 1
    assert run("detect", "--no-such-flag")[0] == 2


def test_the_table_never_replaces_a_video(run, walk_file):
    before = walk_file.read_bytes()
    assert run("detect", "--csv", walk_file, walk_file)[0] == 2
    assert walk_file.read_bytes() == before


def test_detect_imports_no_qt(walk_file):
    command = [sys.executable, "-X", "importtime", "-m", "bioviewer", "detect", walk_file]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "cv2" in imports and "PySide6" not in imports


def test_a_picture_of_the_window_needs_no_display(walk_file, tmp_path, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    command = [sys.executable, "-m", "bioviewer", walk_file, "--screenshot", tmp_path / "window.png"]
    subprocess.run(command, check=True, timeout=120)
    assert (tmp_path / "window.png").stat().st_size > 100_000


def test_a_preset_may_be_partial_but_not_wrong(tmp_path):
    path = tmp_path / "preset.json"
    path.write_text('{"format": "bioviewer-preset", "version": 1, "settings": {"window": 3}}')
    assert Settings.load(path) == Settings(window=3)
    for settings, words in (({"windw": 3}, "windw"), ({"detection_tau": 7}, "less than or equal to 1")):
        path.write_text(json.dumps({"settings": settings}))
        with pytest.raises(SettingsError, match=words):
            Settings.load(path)


def test_train_then_compare_the_three_methods(run, labelled_folder, tmp_path):
    model, out = tmp_path / "model.npz", tmp_path / "results"
    assert run("train", labelled_folder, "--out", model, "--descriptors", "appearance")[0] == 0
    code, text, _ = run(
        "evaluate", labelled_folder, "--method", "default", "--method", "report", "--model", model, "--out", out
    )
    assert code == 0 and "192 checked frames in 4 videos" in text and "Λ+Ω+Σ+E" in text
    usual = {
        row["Method"]: float(row["IoU 0.3"]) for row in read(out / "average_precision.csv") if row["AP"] == "usual"
    }
    assert list(usual) == ["default", "report", "learned"] and usual["default"] > 0.95
    assert len(read(out / "ablation.csv")) == 30
    assert (out / "precision_recall.svg").exists() and (out / "ablation_report.png").exists()


def test_calibrate_writes_a_preset_that_detect_takes(run, labelled_folder, tmp_path):
    code, text, _ = run("calibrate", labelled_folder, "--method", "report", "--out", tmp_path / "fit.json")
    assert code == 0 and "left out" in text
    assert Settings.load(tmp_path / "fit.json").method == "report"
    assert "detected" in run("detect", labelled_folder / "clip0.mp4", "--preset", tmp_path / "fit.json")[1]
    assert run("detect", labelled_folder, "--preset", tmp_path / "fit.json", "--method", "default")[0] == 2


def test_evaluating_needs_checked_frames_and_learned_needs_a_model(run, walk_file):
    code, _, err = run("evaluate", walk_file)
    assert code == 1 and "marked as checked" in err
    assert run("detect", walk_file, "--method", "learned")[0] == 2


@pytest.mark.parametrize("command", ["detect", "behaviours", "events", "evaluate", "export"])
def test_every_command_tells_unreadable_from_damaged_alike(run, walk, tmp_path, command):
    (folder := tmp_path / "card").mkdir()
    (link := tmp_path / "link").symlink_to(folder)
    whole = walk.write(tmp_path / "whole.mkv").read_bytes()
    (folder / "cut.mkv").write_bytes(whole[: len(whole) * 3 // 4])
    video = open_video(folder / "cut.mkv")
    scored = {"checked": ((0, 9),), "events": (Event(behaviour="walk", start=0, stop=0.5),)}
    LabelStore(video).save(Labels.empty(video).model_copy(update=scored))
    options = ["--to", "events", "--out", tmp_path / "events.csv"] * (command == "export")
    assert run(command, link, *options)[0] == 3
    (folder / "broken.mp4").write_bytes(b"not a video")
    if command == "evaluate":  # which opens only labelled videos
        assert run(command, link)[0] == 3
        (folder / "broken.mp4.bioviewer.json").write_text("{}")
    assert run(command, link, *options)[0] == 1


def test_no_output_replaces_another_or_the_project(run, walk_file, tmp_path):
    assert run("events", walk_file, "--csv", tmp_path / "a.csv", "--budget", tmp_path / "a.csv")[0] == 2
    (project := tmp_path / "bioviewer-project.json").write_text("{}")
    assert run("calibrate", walk_file, "--out", project)[0] == 2


def test_the_help_names_every_label_format(run):
    said = run("convert", "--help")[1]
    assert [name for name in FORMATS if name not in said] == []
