import gc

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from bioviewer import load_labels
from bioviewer.boxes import iou
from bioviewer.gui.dialogs.comparison import Comparison
from bioviewer.gui.dialogs.details import Details
from bioviewer.gui.dialogs.shortcuts import Shortcuts
from bioviewer.labels import edits
from bioviewer.labels.storage import LabelWriter
from bioviewer.labels.track import Keyframe
from bioviewer.vocabulary import CameraMotion, Category


def draw_walker(user, walk, frame):
    user.session.playback.seek(frame)
    user.settle().press("N")
    x, y, width, height = walk.box(walk.actors[0], frame)
    user.drag_on_picture((x, y), (x + width, y + height))


def overlaps(user, walk):
    track = user.labels.tracks[0]
    return np.array([iou(np.array(key.box), walk.box(walk.actors[0], key.frame)) for key in track.visible()])


def test_one_box_is_followed_both_ways_and_undone_in_one_step(user, walk):
    draw_walker(user, walk, 50)
    followed = user.labels
    assert len(overlaps(user, walk)) == 100 and np.median(overlaps(user, walk)) > 0.55
    assert [key.frame for key in followed.tracks[0].keyframes if key.origin == "drawn"] == [50]
    user.press("Shift+U")
    assert followed.tracks[0].at(user.frame).doubt == max(key.doubt or 0 for key in followed.tracks[0].keyframes)
    user.press("Ctrl+Z")
    assert user.labels.tracks == ()
    user.press("Ctrl+Shift+Z")
    assert user.labels == followed


def test_a_correction_moves_its_neighbours(user, walk):
    draw_walker(user, walk, 50)
    user.press("V", "V")
    before = user.labels.tracks[0]
    x, y, width, _ = before.at(70).box
    user.drag_on_picture((x + width / 2, y), (x + width / 2, y - 30))
    after = user.labels.tracks[0]
    assert all(before.at(frame).box[1] - after.at(frame).box[1] > 10 for frame in (69, 71))
    assert after.at(40) == before.at(40)


def test_an_edit_made_while_following_keeps_the_followed_boxes_when_undone(user, walk):
    labelling = user.session.labelling
    labelling.add("draw", Category.BIO_LOCOMOTION, [Keyframe(frame=0, box=walk.box(walk.actors[0], 0))])
    user.session.following.corrected(0)
    labelling.edit("camera", edits.set_camera_motion(user.labels, CameraMotion.ZOOM))
    user.settle().press("Ctrl+Z")
    assert user.labels.camera_motion is None and user.labels.tracks[0].last_frame == 99


def test_absent_ends_a_followed_track(user, walk):
    draw_walker(user, walk, 0)
    user.press("V", "O")
    assert user.labels.tracks[0].present_spans() == [(0, 9)]


def test_split_change_category_and_merge_from_the_keyboard(user):
    user.press("A")
    whole = user.labels.tracks[0]
    user.press("V", "V", "Ctrl+3", "V", "X")
    assert [(t.id, t.first_frame, t.category) for t in user.labels.tracks] == [
        (1, 0, "bio-locomotion"),
        (2, 30, "bio-still"),
    ]
    user.press("Alt+Up", "M")
    QTest.keyClick(QApplication.activePopupWidget(), Qt.Key.Key_Return)
    (merged,) = user.labels.tracks
    assert merged.category_changes == ((20, "bio-still"),)
    assert np.allclose([key.box for key in merged.visible()], [key.box for key in whole.visible()])


def test_nudge_copy_paste_and_duplicate(user):
    user.session.following.turn(False)
    user.press("A")
    x, y, width, height = user.labels.tracks[0].at(0).box
    user.press("Ctrl+Right", "Ctrl+Right", "Ctrl+Shift+Down", "Ctrl+C", "Escape", "V", "Ctrl+V", "Ctrl+D")
    assert [track.id for track in user.labels.tracks] == [1, 2, 3]
    assert user.labels.tracks[2].at(10).box == pytest.approx((x + 2, y, width, height + 1))


def test_a_rejected_detection_is_not_accepted_and_stays_rejected(user, new_user, walk_file):
    user.press("Shift+R", "Shift+A", "A")
    assert user.labels.tracks == () and len(user.session.reviewing.rejected) == 1
    user.window.close()
    again = new_user().open(walk_file)
    assert len(again.session.reviewing.rejected) == 1
    again.session.detections.change(detection_tau=0)
    again.press("Shift+A", "Shift+A")
    assert len(again.labels.tracks) == len(again.session.detections.best_scores) - 1


def test_polygon_brush_and_eraser(user):
    def pixels():
        return user.labels.tracks[0].at(0).mask.pixels(640, 360)

    user.press("Shift+P")
    for corner in ((100, 100), (200, 100), (200, 200), (100, 200), (100, 100)):
        user.click(user.window.view, user.on_picture(*corner))
    assert pixels().sum() == pytest.approx(100 * 100, rel=0.04)
    user.press("Shift+B")
    user.drag_on_picture((200, 150), (300, 150))
    assert pixels()[150, 290] and user.labels.tracks[0].at(0).box[2] > 200
    user.press("Shift+E")
    user.drag_on_picture((150, 90), (150, 210))
    assert not pixels()[150, 150] and pixels()[150, 120]
    user.press("Ctrl+Z")
    assert pixels()[150, 150]
    user.session.labelling.save()
    assert load_labels(user.session.video) == user.labels


def test_a_first_mask_is_one_key(user):
    user.press("A", "Shift+M")
    key = user.labels.tracks[0].at(0)
    assert 0.1 < key.mask.cropped().sum() / np.prod(key.box[2:]) < 0.8


def test_own_words_are_kept_and_offered_again(user, qtbot):
    user.press("A", "Shift+I")
    dialog = user.window.findChild(Details)
    qtbot.keyClicks(dialog.fields["species"], "<b>okapi")
    qtbot.keyClicks(dialog.fields["mode"], "undulate")
    qtbot.keyClick(dialog.fields["mode"], Qt.Key.Key_Return)
    (track,) = user.labels.tracks
    assert (track.species, track.mode) == ("<b>okapi", "undulate")
    assert Details(user.session, track, user.window).fields["species"].itemText(0) == "<b>okapi"


def test_disagreements_can_be_stepped_through(user, file_dialog, tmp_path, qtbot):
    user.press("A")
    theirs = edits.set_category(user.labels, user.labels.tracks[0], Category.BIO_STILL, 60, onward=True)
    file_dialog(tmp_path / "theirs.json").write_bytes(LabelWriter()(theirs))
    user.window.commands["compare"].trigger()
    dialog = user.settle().window.findChild(Comparison)
    assert dialog.list.model().stringList() == ["60–99:  the categories of your track 1 and their 1 differ"]
    qtbot.waitUntil(dialog.list.hasFocus)  # so that the arrow keys step at once
    assert user.frame == 60 and user.session.display.compared == theirs
    QTest.keyClick(dialog.list, Qt.Key.Key_Escape)
    assert user.session.display.compared is None


def test_camera_motion_is_labelled_from_the_keyboard(user):
    for key, motion in (("Shift+C", "none"), ("Alt+4", "zoom"), ("Shift+C", "zoom"), ("Alt+4", None)):
        user.press(key)
        assert user.labels.camera_motion == motion
    user.press("Ctrl+Z")
    assert user.workspace.labels.camera.currentText() == "Zoom"
    assert user.window.status.currentMessage() == "Undone: set camera motion."


def test_no_key_has_two_meanings_and_the_sheet_has_them_all(user):
    keys = [key.toString() for action in user.window.commands.values() for key in set(action.shortcuts())]
    assert sorted(keys) == sorted(set(keys))
    Shortcuts(user.window).setParent(None)
    gc.collect()  # a second sheet must find the menus still there
    user.press("F1")
    sheet = "".join(column.text() for column in user.window.findChild(Shortcuts).columns)
    assert sheet.count("<tr>") == sum(bool(action.shortcuts()) for action in user.window.commands.values())
