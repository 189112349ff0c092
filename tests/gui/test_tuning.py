from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint

from bioviewer import Measure, Settings, analyse


def centre_of(walk, actor, frame=0):
    x, y, width, height = walk.box(walk.actors[actor], frame)
    return x + width / 2, y + height / 2


def is_anything_detected(user):
    return user.session.detections.scores.detected.any()


def test_a_selection_is_shared_by_picture_curves_and_list(user, walk):
    detections, objects, curves = user.session.detections, user.workspace.objects, user.workspace.curves
    user.click(user.window.view, user.on_picture(*centre_of(walk, 1)))
    car = detections.selected
    assert objects.selectionModel().selectedRows()[0].data() == f"#{car}"
    assert "travels, but moves as one rigid piece" in user.workspace.verdict.sentence
    assert max(pen.width() for pen, _ in curves.plots[None].lines.strokes) == 3

    user.click(objects.viewport(), objects.visualRect(objects.model().index(0, 0)).center())
    walker = detections.selected
    assert walker != car and user.workspace.verdict.sentence.startswith("Detected")

    found = detections.analysis.candidates
    value = found.measures[found.rows_of(car)][50, Measure.LOCOMOTION.column]
    user.click(curves.viewport(), user.on_plot(Measure.LOCOMOTION, 2.0, value))
    assert (detections.selected, user.frame) == (car, 50)


def test_scores_follow_a_threshold_while_it_is_dragged_on_its_plot(user):
    detections = user.session.detections
    analysis, tau = detections.analysis, detections.settings.extrinsic_tau
    start, end = (user.on_plot(Measure.EXTRINSIC, 3, value) for value in (tau, 0.9))
    user.drag(user.workspace.curves.viewport(), start, end, release=False)
    assert detections.settings.extrinsic_tau == pytest.approx(0.9, abs=0.03)
    assert user.workspace.thresholds.sliders["extrinsic_tau"].number.value() == pytest.approx(0.9, abs=0.03)
    assert not is_anything_detected(user) and detections.analysis is analysis
    user.click(user.workspace.curves.viewport(), end)


def test_sliders_switches_and_reset(user):
    panel = user.workspace.thresholds
    slider = panel.sliders["locomotion_tau"].slider
    handle = QPoint(5 + round((slider.width() - 11) * slider.value() / slider.maximum()), slider.height() // 2)
    user.drag(slider, handle, QPoint(slider.width(), handle.y()))
    assert user.session.detections.settings.locomotion_tau == 1 and not is_anything_detected(user)
    user.click(panel.switches[Measure.LOCOMOTION], QPoint(8, 8))
    assert is_anything_detected(user)
    user.window.commands["reset_settings"].trigger()
    assert user.session.detections.settings == Settings() and panel.switches[Measure.LOCOMOTION].isChecked()


def test_curves_can_show_confidence(user):
    curves, rows = user.workspace.curves, slice(None)
    raw = curves.values(Measure.EXTRINSIC, rows)
    user.press("P")
    assert ((curves.values(Measure.EXTRINSIC, rows) > 0.5) == (raw > Settings().extrinsic_tau)).all()
    assert curves.plots[Measure.EXTRINSIC].threshold.value() == 0.5


def test_a_slow_setting_waits_to_be_applied(user):
    detections, again = user.session.detections, user.window.commands["analyse"]
    before = detections.analysis
    assert not again.isEnabled()
    user.workspace.thresholds.sliders["window"].number.setValue(1)
    assert again.isEnabled() and user.settle().session.detections.analysis is before
    user.press("F5")
    assert detections.analysis.settings.window == 1 and not again.isEnabled()


def test_presets_round_trip(user, file_dialog, tmp_path):
    commands, detections = user.window.commands, user.session.detections
    path = file_dialog(tmp_path / "preset.json")
    detections.change(detection_tau=0.25)
    commands["save_preset"].trigger()
    user.settle()
    commands["reset_settings"].trigger()
    commands["load_preset"].trigger()
    assert detections.settings == Settings.load(path) == Settings(detection_tau=0.25)


def test_next_detection_visits_each_one(user):
    user.session.detections.change(detection_tau=0)
    visited = []
    for _ in range(2):
        user.press(".")
        visited.append(user.session.detections.selected)
    user.press(",")
    assert visited == [1, 2] and user.session.detections.selected == 1


def test_analysis_can_be_stopped_and_resumed(new_user, walk_file, cold_cache, qtbot):
    user = new_user()
    with qtbot.waitSignal(user.session.video_changed):
        user.session.open(walk_file)
    user.window.commands["stop"].trigger()
    assert user.settle().window.status.summary.text().startswith("Analysis stopped")
    user.press("F5")
    assert user.session.detections.analysis.finished


def test_an_ignored_region_holds_for_its_video_until_shared_with_the_folder(user, walk, walk_file):
    other = replace(walk, seconds=2).write(walk_file.with_name("other.mp4"))
    user.press("Shift+N")
    user.drag_on_picture((100, 120), (500, 330))
    assert not is_anything_detected(user) and user.labels.tracks == ()
    user.click(user.window.view, user.on_picture(*centre_of(walk, 0)))
    assert "region that you ignore" in user.workspace.verdict.sentence
    assert [analyse(path).scores().detected.any() for path in (walk_file, other)] == [False, True]
    user.window.commands["ignore_in_folder"].trigger()
    assert not analyse(other).scores().detected.any()
    user.press("Ctrl+Z", "Ctrl+Z")
    assert is_anything_detected(user) and analyse(walk_file).scores().detected.any()
