import csv
import json
import sys
from dataclasses import replace

import pytest
from samples import boxes_of, exported

from bioviewer import Settings, analyse, import_labels, load_labels, open_video
from bioviewer.analysis.exports.megadetector import detections_entry
from bioviewer.cli import main
from bioviewer.cli.convert import NAMES
from bioviewer.labels.formats import FORMATS
from bioviewer.labels.storage import LabelStore


@pytest.fixture
def convert(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["bioviewer", "convert", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, " ".join(capsys.readouterr().err.replace("│", " ").split())

    return run


def test_a_chain_of_conversions_needs_no_video(convert, labels, video, tmp_path):
    path = exported(labels, video, tmp_path, "cvat")
    for name in ("coco", "mot", "viame", "cvat", "csv"):
        assert convert(path, path := tmp_path / f"as {name}", "--to", name)[0] == 0
    assert boxes_of(import_labels(path).labels) == pytest.approx(boxes_of(labels), abs=0.04)


def test_it_asks_for_what_the_format_needs_and_says_what_it_did(convert, video, tmp_path):
    (source := tmp_path / "a.csv").write_text("frame,id,x,y,width,height,class\n3,1,1,2,9,9,a=b\n3,2,5,5,9,9,tree\n")
    code, said = convert(source, tmp_path / "out", "--to", "yolo")
    assert code == 1 and "--video or --size" in said
    code, said = convert(source, tmp_path / "out", "--to", "yolo", "--video", video.path)
    assert code == 1 and "--checked" in said
    options = ("--size", "100x100", "--checked", "--map", "a=b=3", "--map", "*=skip")
    code, said = convert(source, tmp_path / "out", "--to", "yolo", *options)
    assert code == 0 and "classes left out: 1" in said and "cannot carry: track ids" in said and "No images" in said
    assert (tmp_path / "out/labels/000003.txt").read_text() == "2 0.055000 0.065000 0.090000 0.090000\n"
    for wrong in (["--to", "voc"], ["--to", "csv", "--map", "tree=plant"], ["--to", "csv", "--size", "big"]):
        assert convert(source, tmp_path / "b.csv", *wrong)[0] == 2
    assert convert(source, source, "--to", "csv")[0] == 2


def test_a_video_gets_labels_and_gives_them_back(convert, walk_file, tmp_path):
    (source := tmp_path / "gt.txt").write_text("".join(f"{frame},5,{frame},1,9,9\n" for frame in range(1, 11)))
    own = LabelStore(video := open_video(walk_file)).path
    assert convert(source, own, "--to", "bioviewer", "--video", walk_file)[0] == 0
    assert load_labels(video).track(5).last_frame == 9
    assert convert(source, own, "--to", "bioviewer", "--video", walk_file)[0] == 1
    assert convert(walk_file, tmp_path / "keys.csv", "--to", "csv", "--keyframes")[0] == 0
    assert len((tmp_path / "keys.csv").read_text().splitlines()) == 3


def test_curves_and_detections_are_those_of_the_analysis(convert, walk_file, tmp_path):
    analysis = analyse(open_video(walk_file))
    found, scores = analysis.candidates, analysis.scores()
    (tmp_path / "budget.csv").write_text("item,cost")
    names = ("curves.csv", "curves.csv", "budget.csv")
    assert [convert(walk_file, tmp_path / name, "--to", "curves")[0] for name in names] == [0, 0, 1]
    with (tmp_path / "curves.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert [float(row["score"]) for row in rows] == pytest.approx(scores.score, abs=1e-6)
    assert [float(row["extrinsic"]) for row in rows] == pytest.approx(found.measures[:, 3], abs=1e-4)
    assert convert(walk_file, tmp_path / "found.json", "--to", "megadetector", "--detections")[0] == 0
    (entry,) = json.loads((tmp_path / "found.json").read_text())["images"]
    best = max((one for one in entry["detections"] if one["frame_number"] == 50), key=lambda one: one["conf"])
    row = max(found.rows_at(50), key=lambda row: scores.score[row])
    size = [analysis.video.width, analysis.video.height] * 2
    assert entry["frame_rate"] == 25 and best["bbox"] == pytest.approx(found.box[row] / size, abs=1e-4)


def test_an_incomplete_video_without_detections_is_failed_not_empty(walk_file):
    analysis, deaf = analyse(open_video(walk_file)), Settings(locomotion_tau=1, oscillation_tau=1, extrinsic_tau=1)
    assert detections_entry("a.mp4", analysis, deaf)["detections"] == []
    assert "incomplete" in detections_entry("a.mp4", replace(analysis, incomplete=True), deaf)["failure"]


def test_the_help_names_every_format():
    assert {*NAMES.split(", "), "megadetector"} == set(FORMATS)
