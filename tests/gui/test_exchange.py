import json
import threading
from xml.etree import ElementTree

import cv2
import numpy as np
import pytest
from footage import encode, number_of
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from bioviewer import import_labels, open_video
from bioviewer.gui.exchange.export_dialog import ExportDialog
from bioviewer.gui.exchange.import_dialog import ImportDialog
from bioviewer.gui.exchange.job import Job
from bioviewer.gui.models.display import Switch
from bioviewer.labels.track import Keyframe
from bioviewer.video.file import VideoFile
from bioviewer.vocabulary import Category

THEIRS = "frame,id,x,y,width,height,class\n0,1,20,30,60,50,<b>elk</b>\n1,1,22,30,60,50,<b>elk</b>\n0,2,5,5,9,9,sign\n"


def shown(user, kind):
    return [dialog for dialog in user.window.findChildren(kind) if dialog.isVisible()]


def opened(user, command, kind):
    user.window.commands[command].trigger()
    user.qtbot.waitUntil(lambda: bool(shown(user, kind)), timeout=20_000)
    return shown(user, kind)[0]


def finish(user, button=None):
    if button:
        QTest.mouseClick(button, Qt.MouseButton.LeftButton)
    user.qtbot.waitUntil(lambda: not shown(user, Job), timeout=60_000)


def pick(dialog, title):
    (item,) = dialog.formats.findItems(title, Qt.MatchFlag.MatchExactly)
    QTest.mouseClick(
        dialog.formats.viewport(), Qt.MouseButton.LeftButton, pos=dialog.formats.visualItemRect(item).center()
    )


@pytest.fixture
def small(new_user, tmp_path):
    """A short video that slows down halfway."""
    return new_user().open(encode(tmp_path / "dusk.mp4", stamps=[*range(6), *range(6, 24, 3)]))


def test_an_import_is_mapped_summed_up_and_undone_in_one_step(small, file_dialog, tmp_path):
    file_dialog(tmp_path / "theirs.csv").write_text(THEIRS)
    dialog = opened(small, "import", ImportDialog)
    QTest.keyClick(dialog.categories["<b>elk</b>"], Qt.Key.Key_Down)
    QTest.keyClick(dialog.categories["sign"], Qt.Key.Key_End)
    finish(small, dialog.go)
    assert [(t.category, t.class_name) for t in small.labels.tracks] == [("bio-oscillation", "<b>elk</b>")]
    assert small.window.banner.message.text() == "Imported 1 track. Skipped boxes of classes left out: 1."
    small.window.commands["undo"].trigger()
    assert small.labels.is_empty
    file_dialog(tmp_path / "bad.xml").write_text("<annotations><track>")
    small.window.commands["import"].trigger()
    finish(small)
    assert "bad.xml is not valid XML" in small.window.banner.message.text()


def test_the_export_dialogs_tell_what_is_lost_and_write_what_was_chosen(user, file_dialog, tmp_path):
    user.press("A")
    dialog = opened(user, "export_labels", ExportDialog)
    pick(dialog, "YOLO")
    user.qtbot.waitUntil(lambda: "only checked frames" in dialog.remarks.text())
    assert not dialog.export.isEnabled()
    pick(dialog, "MOT")
    dialog.keyframes.click()
    user.qtbot.waitUntil(lambda: "MOT cannot carry: which boxes are keyframes" in dialog.remarks.text())
    file_dialog(tmp_path)
    finish(user, dialog.export)
    back = import_labels(tmp_path / "walk-mot").labels
    assert [state.frame for _, state in back.visible()] == [key.frame for key in user.labels.tracks[0].keyframes]

    for title, name in (("CSV", "found.csv"), ("Curves as CSV", "curves.csv"), ("MegaDetector JSON", "found.json")):
        file_dialog(tmp_path / name)
        pick(dialog := opened(user, "export_detections", ExportDialog), title)
        finish(user, dialog.export)
    for name in ("found.csv", "curves.csv"):
        assert len((tmp_path / name).read_text().splitlines()) == 1 + len(user.session.detections.analysis.candidates)
    assert json.loads((tmp_path / "found.json").read_text())["images"][0]["file"] == "walk.mp4"

    file_dialog(tmp_path / "plots.svg")
    user.window.commands["export_plots"].trigger()
    finish(user)
    words = {text.text for text in ElementTree.parse(tmp_path / "plots.svg").iterfind(".//{*}text")}
    assert {"Λ Locomotion", "E Extrinsic motion", "#1"} <= words


def test_the_film_and_the_frame_have_the_overlays_on_the_right_pictures(small, file_dialog, tmp_path):
    file_dialog(tmp_path / "theirs.csv").write_text(THEIRS)
    finish(small, opened(small, "import", ImportDialog).go)
    small.session.labelling.select(1)
    small.session.display.set(Switch.UNDETECTED, False)  # The frame's number moves, and would be drawn over.
    small.session.playback.seek(1)
    small.settle()
    for command, name in (("export_film", "film.mp4"), ("export_frame", "frame.png")):
        file_dialog(tmp_path / name)
        small.window.commands[command].trigger()
        finish(small)
    assert small.session.labelling.selected.id == 1

    def is_red(pixels):
        return (pixels[..., 0].astype(int) - pixels[..., 1]).max() > 60

    still = cv2.imread(str(tmp_path / "frame.png"), cv2.IMREAD_COLOR_RGB)
    assert still.shape == (96, 128, 3) and number_of(still) == 1 and is_red(still[55, 82]) and not is_red(still[55, 79])
    film = open_video(tmp_path / "film.mp4")
    assert film.times == pytest.approx(small.session.video.times, abs=1e-3) and not film.incomplete
    with film.reader() as reader:
        pictures = [reader.picture(frame) for frame in range(film.frame_count)]
    assert [number_of(cv2.resize(picture[:, :960], (128, 96))) for picture in pictures] == list(range(12))
    assert [is_red(picture[410, 590:625]) for picture in pictures[:3]] == [True, True, False]
    playheads = [np.median(picture[60:600, 960:, 1], axis=0).argmax() for picture in pictures]
    assert np.corrcoef(playheads, film.times)[0, 1] > 0.999


def test_a_cancelled_film_leaves_no_file_and_the_source_is_never_replaced(user, file_dialog, walk_file):
    before = walk_file.read_bytes()
    file_dialog(walk_file.with_name("film.mp4"))
    job = opened(user, "export_film", Job)
    user.qtbot.waitUntil(lambda: job.bar.value() > 0, timeout=20_000)
    finish(user, job.cancel)
    user.qtbot.waitUntil(lambda: list(walk_file.parent.glob("*.mp4")) == [walk_file], timeout=20_000)
    file_dialog(walk_file)
    user.window.commands["export_film"].trigger()
    finish(user)
    assert "will not be replaced" in user.window.banner.message.text() and walk_file.read_bytes() == before


def test_a_film_is_given_up_if_another_video_arrives(user, file_dialog, tmp_path, caplog):
    film, other = file_dialog(tmp_path / "film.mp4"), open_video(encode(tmp_path / "other.mp4"))
    user.window.commands["export_film"].trigger()
    user.session.set_video(other)
    assert not shown(user, Job)
    user.settle().qtbot.waitUntil(lambda: not list(tmp_path.glob(".*part*")), timeout=20_000)
    assert not film.exists() and not caplog.records


@pytest.mark.parametrize(("command", "name"), [("export_film", "film.mp4"), ("export_frame", "frame.png")])
def test_an_export_shows_the_window_as_it_was_when_asked_for(small, file_dialog, tmp_path, monkeypatch, command, name):
    session, gate, reader = small.session, threading.Event(), VideoFile.reader
    session.labelling.add("draw", Category.BIO_STILL, [Keyframe(frame=0, box=(20, 30, 60, 50))])
    file_dialog(calm := tmp_path / f"calm-{name}")
    small.window.commands[command].trigger()
    finish(small)
    monkeypatch.setattr(VideoFile, "reader", lambda video, **options: gate.wait(30) and reader(video, **options))
    file_dialog(meddled := tmp_path / name)
    small.window.commands[command].trigger()
    session.labelling.undo_stack.undo()
    session.detections.change(detection_tau=0.9)
    session.playback.change(brightness=1)
    gate.set()
    finish(small)
    assert meddled.read_bytes() == calm.read_bytes()


def test_no_export_outlives_the_window(user, file_dialog, tmp_path):
    file_dialog(tmp_path / "film.mp4")
    job = opened(user, "export_film", Job)
    user.qtbot.waitUntil(lambda: job.bar.value() > 0, timeout=20_000)
    assert user.window.close() and not list(tmp_path.glob("*.mp4"))
