import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from footage import encode, number_of, truncate
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QImage

from bioviewer.gui.actions.playing import frame_named
from bioviewer.gui.models.frames import tone_curve
from bioviewer.gui.window import MainWindow
from bioviewer.scenes.scene import Camera


def pixels(image):
    image = image.convertToFormat(QImage.Format.Format_RGBX8888)
    return np.array(image.bits()).reshape(image.height(), image.width(), 4)[..., :3]


def picture(user):
    return pixels(user.window.view.grab().toImage())


def test_keys_step_to_the_very_frame(new_user, tmp_path):
    user = new_user().open(encode(tmp_path / "numbers.mp4"))
    moves = {"Right": 1, "F": 2, "V": 12, "Shift+Right": 22, "Left": 21, "D": 20, "C": 10, "Shift+Left": 0}
    for key, frame in moves.items():
        user.press(key)
        assert user.frame == number_of(pixels(user.session.playback.shown.image)) == frame


def test_playing_stops_at_the_end_unless_it_loops(user, qtbot):
    playback = user.session.playback
    user.press(">", ">", ">", "Space")
    qtbot.waitUntil(lambda: not playback.request.playing)
    assert (user.frame, playback.request.speed) == (99, 8)
    seen = []
    playback.frame_shown.connect(lambda: seen.append(user.frame))
    user.press("L", "Space")
    qtbot.waitUntil(lambda: seen.count(0) >= 3, timeout=20_000)
    user.press("Space")
    assert not playback.request.playing


@pytest.mark.parametrize(("words", "frame"), [("12", 12), ("2 s", 50), ("0:01.2", 30), ("1,6", 40), ("x", None)])
def test_go_to_reads_frames_and_times(user, words, frame):
    assert frame_named(words, user.session.video) == frame


def test_clicking_the_timeline_or_a_plot_seeks(user):
    timeline = user.workspace.transport.timeline
    user.click(timeline, QPoint(round(float(timeline.x_of(70))), 10))
    assert user.frame == 70
    user.click(user.workspace.curves.viewport(), user.on_plot(None, 1.0, 0.7))
    assert user.frame == 25


def test_each_layer_can_be_switched(user):
    user.press("V", "V", "A")
    usual = picture(user)
    for key in "TIBYHUW":
        user.press(key)
        assert not np.array_equal(picture(user), usual), key
        user.press(key)
        assert np.array_equal(picture(user), usual), key


def test_zooming_and_panning(user):
    width = user.on_picture(640, 0).x() - user.on_picture(0, 0).x()
    user.press("+")
    assert user.on_picture(640, 0).x() - user.on_picture(0, 0).x() == pytest.approx(1.5 * width, abs=2)
    before = user.on_picture(100, 100)
    user.drag(user.window.view, QPoint(200, 200), QPoint(240, 170))
    assert user.on_picture(100, 100) - before == QPoint(40, -30)
    user.press("0")
    assert user.on_picture(640, 0).x() - user.on_picture(0, 0).x() == width


def test_the_stabilised_view_holds_the_background_still(new_user, walk, tmp_path):
    scene = replace(walk, camera=Camera(pan=90), seconds=2.4)
    user = new_user().open(scene.write(tmp_path / "pan.mp4"))
    user.press("S")
    places = []
    for _ in range(2):
        turn, shift = scene.view(user.frame)
        landmark = turn * (600 + 200j) + shift
        places.append(user.on_picture(landmark.real, landmark.imag))
        user.press("V", "V", "V", "V")
    assert (places[1] - places[0]).manhattanLength() <= 4


def test_brightness_lifts_night_footage(user):
    before = picture(user).mean()
    user.window.adjustments.sliders["brightness"].slider.setValue(80)
    assert picture(user.settle()).mean() > before + 15
    assert np.array_equal(tone_curve(0, 0), np.arange(256))
    assert np.ptp(tone_curve(0, 1)[30:50]) > 3 * 19


def test_a_dropped_video_opens_and_becomes_recent(new_user, walk_file):
    user, content = new_user(), QMimeData()
    assert user.window.welcome.isVisible()
    content.setUrls([QUrl.fromLocalFile(walk_file)])
    buttons = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    user.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, content, *buttons))
    user.settle().press("Ctrl+W")
    recent = user.window.welcome.recent
    user.click(recent.viewport(), recent.visualItemRect(recent.item(0)).center())
    assert user.session.video.path == walk_file and user.workspace.isVisible()


def test_a_bad_file_is_reported_as_plain_text_and_the_video_stays(user, tmp_path):
    user.open(tmp_path / "&amp; gone.mp4")
    message = user.window.banner.message
    assert message.isVisible() and message.text().startswith("&amp; gone.mp4 does not exist")
    assert message.textFormat() == Qt.TextFormat.PlainText
    assert user.session.video.path.name == "walk.mp4"


def test_a_truncated_video_is_marked(new_user, tmp_path):
    window = new_user().open(truncate(encode(tmp_path / "cut.avi", "mjpeg"))).window
    assert "incomplete" in window.banner.message.text()
    assert window.status.summary.text().startswith("Incomplete video")


def test_docks_and_theme_are_remembered(user, new_user, walk_file):
    was_dark = user.window.commands["dark"].isChecked()
    user.window.commands["dark"].trigger()
    user.workspace.addDockWidget(Qt.DockWidgetArea.TopDockWidgetArea, user.workspace.docks["Objects"])
    user.window.close()
    again = new_user().open(walk_file)
    assert (again.window.palette().window().color().lightness() > 128) == was_dark
    assert again.workspace.dockWidgetArea(again.workspace.docks["Objects"]) == Qt.DockWidgetArea.TopDockWidgetArea


def test_everything_fits_a_small_laptop(user):
    fresh = MainWindow()
    user.qtbot.addWidget(fresh)
    fresh.show()
    assert fresh.width() <= 1366
    assert user.window.minimumSizeHint().width() <= 1200 and user.window.minimumSizeHint().height() <= 640
    assert user.window.view.width() >= 600


def test_the_picture_takes_the_panels_room_and_gives_it_back(user):
    view = user.window.view
    usual = view.size()
    user.press("F11")
    assert view.width() > 1.4 * usual.width() and view.height() > 1.3 * usual.height()
    user.press(*["F11"] * 9)
    assert view.size().toTuple() == pytest.approx(usual.toTuple(), abs=3)
    assert not user.workspace.curves.viewport().visibleRegion().isEmpty()


def test_no_key_does_two_things(user):
    keys = [key.toString() for action in user.window.commands.values() for key in action.shortcuts()]
    assert len(keys) == len(set(keys)) > 40


@pytest.mark.skipif(sys.platform != "linux", reason="only X11 has DISPLAY")
def test_a_screenshot_ignores_a_stale_display(tmp_path, monkeypatch):
    monkeypatch.setenv("DISPLAY", "stale")
    monkeypatch.delenv("QT_QPA_PLATFORM")
    subprocess.run([sys.executable, "-m", "bioviewer", "--screenshot", tmp_path / "window.png"], check=True)
    assert (tmp_path / "window.png").stat().st_size
