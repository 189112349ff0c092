"""`bioviewer detect FOLDER`, as real processes that are hung, crashed and killed."""

import csv
import shutil
import signal
from threading import Event

import numpy as np
import psutil
import pytest

from bioviewer import Cancelled, Settings, analyse, write_detections
from bioviewer.analysis.many import analyse_many
from bioviewer.analysis.parallel.processes import ProcessPool
from bioviewer.labels.project import IgnoredRegion, ProjectFile, load_project


def test_files_that_fail_hang_or_crash_are_recorded_and_the_rest_go_on(survey):
    for name in ("crashes", "good", "hangs", "raises", "unlucky"):
        survey.add(f"{name}.mp4")
    (survey.folder / "broken.mp4").write_text("not a video")
    (survey.folder / "loop.mp4").symlink_to("loop.mp4")
    code, out, err = survey.run("--timeout", 3)
    assert code == 1 and [line.split(":")[0] for line in out.splitlines()] == ["good.mp4", "unlucky.mp4"]
    assert "7 videos: 2 done, 0 incomplete, 5 failed." in err and "Traceback" not in err
    results = load_project(survey.folder).results
    for name, words in {"crashes": "crashed", "hangs": "hung", "raises": "surprise", "broken": "not a video"}.items():
        assert words in err and words in results[f"{name}.mp4"].reason and results[f"{name}.mp4"].state == "failed"
    assert [name for _, name in survey.events("dies")].count("crashes") == 2
    assert not psutil.pid_exists(survey.events("waits")[0][0])


def test_slow_reading_is_no_hang(survey):
    path = survey.add("slow.mp4", 30)
    with ProcessPool(1, patience=2) as pool:
        (outcome,) = analyse_many([path], pool=pool)
    assert outcome.analysis.frames == 30


@pytest.mark.parametrize(("stop", "code"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_a_stopped_run_leaves_no_worker_and_resumes_within_a_video(survey, tmp_path, stop, code):
    paths = [survey.add("early.mp4"), survey.add("gated.mp4", 170)]
    survey.gate.touch()
    run = survey.detect("--workers", 2, "--csv", tmp_path / "resumed.csv")
    survey.wait_until(lambda: len(survey.events("waits")) == 2)
    workers = run.children()
    run.send_signal(stop)
    ended, _, err = survey.finish(run)
    survey.wait_for_end(workers)
    assert (ended, len(workers)) == (code, 2) and "Traceback" not in err
    assert sum("gated" in name for _, name in survey.events("tracked")) == 2 and not (tmp_path / "resumed.csv").exists()

    survey.gate.unlink()
    assert survey.run("--csv", tmp_path / "resumed.csv")[0] == 0
    tracked = [name for _, name in survey.events("tracked")]
    assert len(set(tracked)) == len(tracked) > 4
    write_detections(tmp_path / "whole.csv", [(path.name, analyse(path, cache=False)) for path in paths])
    assert (tmp_path / "resumed.csv").read_text() == (tmp_path / "whole.csv").read_text()
    assert len((tmp_path / "whole.csv").read_text().splitlines()) > 20


def test_a_worker_that_hangs_holding_the_lock_still_follows_its_killed_parent(survey):
    survey.add("hangs.mp4")
    run = survey.detect("--timeout", 1.5, "--workers", 1)
    survey.wait_until(lambda: survey.events("waits") or run.poll() is not None)
    workers = [psutil.Process(pid) for pid, _ in survey.events("waits")]
    run.kill()
    survey.wait_for_end(workers)
    assert workers


def test_two_cards_may_hold_the_same_name_and_odd_names_stay_text(survey, tmp_path):
    odd = ["-x $(y) 100%d.mp4", "=1+1.mp4", "[red]<b>é 'a' \"b\".mp4", "new\nline\x1b[2J.mp4"]
    for name in ("card 1/IMG_0001.MP4", "card 2/IMG_0001.MP4", *odd):
        survey.add(name)
    code, out, _ = survey.run("--csv", tmp_path / "out.csv")
    assert code == 0 and len(out.splitlines()) == 6 and odd[2] in out and "\x1b" not in out
    with (tmp_path / "out.csv").open(encoding="utf-8", newline="") as file:
        names = {row["video"] for row in csv.DictReader(file)}
    assert names == {"card 1/IMG_0001.MP4", "card 2/IMG_0001.MP4", f"'{odd[0]}", f"'{odd[1]}", *odd[2:]}
    assert len({result.fingerprint for result in load_project(survey.folder).results.values()}) == 6


def test_each_camera_has_its_own_thresholds_and_regions_unless_a_preset_is_given(survey, rendered_walk, tmp_path):
    for camera in ("masked", "plain", "strict"):
        (survey.folder / camera).mkdir()
        shutil.copy(rendered_walk, survey.folder / camera)
    before = load_project(survey.folder)
    regions = (IgnoredRegion(box=(0, 0, 1, 1), folder="masked"),)
    project = before.changed(survey=True, ignored_regions=regions).with_settings("strict", Settings(extrinsic_tau=1))
    ProjectFile(before.root).save(before, project)
    assert not analyse(survey.folder / "strict/walk.mp4").scores().detected.any()
    Settings().save(tmp_path / "usual.json")

    def found(*options):
        return ["detected" in line for line in survey.run(*options)[1].splitlines()]

    assert found("--method", "default") == [False, True, False]
    assert found("--preset", tmp_path / "usual.json") == [False, True, True]
    survey.add("new.mp4")
    assert [line.split(":")[0] for line in survey.run("--only-new")[1].splitlines()] == ["new.mp4"]


def test_paths_are_taken_as_needed_and_cancelling_ends_the_workers(survey):
    path, taken, shares, cancel = survey.add("a.mp4"), [], [], Event()
    children = set(psutil.Process().children())
    with pytest.raises(Cancelled), ProcessPool(1) as pool:
        paths = (taken.append(number) or path for number in range(100))
        for outcome in analyse_many(paths, pool=pool, on_progress=lambda _, share: shares.append(share), cancel=cancel):
            cancel.set()
            assert np.array_equal(outcome.analysis.candidates.box, analyse(path).candidates.box)
    assert len(taken) <= 4 and shares and set(psutil.Process().children()) <= children


def test_a_script_needs_no_main_guard_and_a_folder_runs_no_code(survey, tmp_path, monkeypatch):
    (survey.folder / "numpy.py").write_text("raise SystemExit")
    survey.add("a.mp4")
    script = "import bioviewer\nprint([each.analysis.frames for each in bioviewer.analyse_many(['a.mp4'])])"
    (tmp_path / "script.py").write_text(script)
    monkeypatch.chdir(survey.folder)
    assert survey.finish(survey.python(tmp_path / "script.py"))[:2] == (0, "[20]\n")
