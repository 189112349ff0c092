from functools import partial

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from bioviewer import Measure, Settings
from bioviewer.evaluation.calibration import Calibration, Figures
from bioviewer.gui.evaluation.fitting import FitDialog


@pytest.fixture
def user(new_user, labelled_folder):
    return new_user().open(labelled_folder / "clip0.mp4")


def choose(user, box, words):
    user.click(box)
    user.qtbot.keyClicks(box.view(), words)
    user.qtbot.keyClick(box.view(), Qt.Key.Key_Return)
    user.window.activateWindow()
    user.settle()


def evaluate(user, scope="This video"):
    user.workspace.docks["Evaluation"].raise_()
    if user.workspace.evaluation.scope.currentText() != scope:
        choose(user, user.workspace.evaluation.scope, scope[0])
    user.click(user.workspace.evaluation.run)
    user.qtbot.waitUntil(lambda: user.session.evaluating.progress is None, timeout=120_000)
    user.qtbot.wait(100)
    return user.workspace.evaluation


def test_the_report_method_has_the_same_live_controls(user):
    panel, detections = user.workspace.thresholds, user.session.detections
    detections.change(detection_tau=0.77)
    choose(user, panel.method, "R")
    assert detections.analysis.settings.method == "report" and panel.sliders["locomotion_tau"].number.value() == 5.1
    analysis, before = detections.analysis, detections.scores.score.mean()
    user.drag(user.workspace.curves.viewport(), *(user.on_plot(Measure.LOCOMOTION, 1, tau) for tau in (5.1, 1)))
    assert detections.scores.score.mean() > before and detections.analysis is analysis

    user.press("V", "V")
    plain = user.window.view.grab().toImage()
    user.press("Z")
    assert user.window.view.grab().toImage() != plain
    choose(user, panel.method, "D")
    assert detections.settings == Settings(detection_tau=0.77) and not user.window.commands["pruned"].isEnabled()


@pytest.mark.parametrize("method", ["default", "report"])
def test_clicking_a_trail_shows_its_trace(user, method):
    detections = user.session.detections
    detections.use_method(method)
    user.settle().press("V", "V")
    detections.select(1 + int(detections.best_scores.argmax()))
    trails = user.session.playback.shown.trails
    user.click(user.window.view, user.on_picture(*trails.own[trails.track == detections.selected][0, -1]))
    assert detections.trace.frames[0] <= 20 <= detections.trace.frames[-1]
    assert np.isfinite(detections.trace.centroid).all()
    panel = user.workspace.trajectory
    assert (
        not panel.viewport().visibleRegion().isEmpty() and "amplitude" in panel.titles[0] and "Areas" in panel.titles[1]
    )


def test_figures_follow_the_sliders_and_mistakes_lead_to_their_frames(user, qtbot):
    panel = evaluate(user, "Its folder")
    assert "192 checked frames in 4 videos" in panel.message.text() and "recall 0.000" not in panel.message.text()
    user.workspace.thresholds.sliders["extrinsic_tau"].slider.setValue(1000)
    qtbot.waitUntil(lambda: "recall 0.000" in panel.message.text())
    choose(user, panel.kind, "M")
    table = panel.table
    qtbot.waitUntil(lambda: table.model().rowCount() == 4)
    user.click(table.viewport(), table.visualRect(table.model().index(2, 1)).center())
    assert user.session.video.path.name == table.model().index(2, 2).data() == "clip2.mp4"


@pytest.mark.parametrize(("scope", "kept_next_door"), [("This video", False), ("Its folder", True)])
def test_figures_go_when_a_video_they_do_not_cover_opens(user, labelled_folder, walk_file, scope, kept_next_door):
    panel = evaluate(user, scope)
    user.qtbot.waitUntil(panel.fit.isEnabled)
    for path, kept in ((labelled_folder / "clip1.mp4", kept_next_door), (walk_file, False)):
        user.open(path).settle()
        assert user.session.video.path == path.resolve()
        assert ("recall" in panel.message.text(), panel.fit.isEnabled(), panel.save.isEnabled()) == (kept,) * 3


def test_only_checked_frames_count(user, qtbot):
    user.press("Shift+J")
    assert "marked as checked" in evaluate(user).message.text()
    user.press("V", "J", "F")
    assert not user.window.commands["checked"].isChecked()
    panel = evaluate(user)
    assert panel.message.text().startswith("1 checked frames")
    user.press("J")
    qtbot.waitUntil(lambda: panel.message.text().startswith("2 checked frames"))


def test_one_button_fits_and_saves_a_preset(user, qtbot, file_dialog, tmp_path):
    panel = evaluate(user, "Its folder")
    user.click(panel.fit)
    dialog = panel.findChild(FitDialog)
    assert "left out" in dialog.verdict.text()
    preset = file_dialog(tmp_path / "fitted.json")
    user.click(dialog.use)
    assert Settings.load(preset) == user.session.detections.settings != Settings()
    file_dialog(tmp_path / "results")
    user.click(panel.save)
    assert (tmp_path / "results" / "precision_recall.png").exists()


def test_saving_among_the_videos_makes_a_folder(user, walk_file, file_dialog):
    file_dialog(walk_file.parent)
    user.qtbot.waitUntil((save := evaluate(user).save).isEnabled, timeout=60_000)
    user.click(save)
    assert [path.parent.name for path in walk_file.parent.rglob("precision_recall.png")] == ["evaluation"]


@pytest.mark.parametrize(("after", "used"), [(0.7, False), (0.9, True)])
def test_return_takes_a_fit_only_if_it_is_no_worse(user, after, used):
    dialog = FitDialog(Calibration(Settings(), Figures(0.8, 1, 1), Figures(after, 1, 1), ""), user.window)
    dialog.accepted.connect(partial((taken := []).append, True))
    dialog.open()
    QTest.keyClick(dialog, Qt.Key.Key_Return)
    assert bool(taken) == used


def test_a_video_without_animals_has_no_recall(user):
    user.session.labelling.edit("empty", user.labels.model_copy(update={"tracks": ()}))
    user.session.detections.change(detection_tau=1)
    assert "precision –, recall –." in evaluate(user).message.text()
