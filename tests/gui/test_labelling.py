import numpy as np
import pytest

from bioviewer import LabelError, load_labels
from bioviewer.boxes import iou


def draw(user, start=(100, 50), end=(200, 150)):
    user.session.following.turn(False)
    user.press("N")
    user.drag_on_picture(start, end)


def box(user):
    return pytest.approx(user.labels.tracks[0].at(user.frame).box, abs=1.5)


def test_draw_move_resize_undo_and_redo(user):
    draw(user, (200, 150), (100, 50))
    assert box(user) == (100, 50, 100, 100)
    user.drag_on_picture((150, 100), (180, 110))
    assert box(user) == (130, 60, 100, 100)
    user.drag_on_picture((230, 160), (700, 200))
    assert box(user) == (130, 60, 510, 140)
    user.press("Ctrl+Z", "Ctrl+Z")
    assert box(user) == (100, 50, 100, 100)
    user.press("Ctrl+Z")
    assert user.labels.tracks == ()
    user.press("Ctrl+Shift+Z", "Ctrl+Shift+Z")
    assert box(user) == (130, 60, 100, 100)


def test_moving_a_box_in_a_later_frame_makes_a_track(user):
    draw(user)
    user.press("V")
    user.drag_on_picture((150, 100), (250, 100))
    user.press(*["D"] * 5)
    assert box(user) == (150, 50, 100, 100)
    user.press("O", "E")
    assert user.frame == 0
    assert [state.frame for _, state in user.labels.visible()] == [0, 1, 2, 3, 4, 10]
    user.press("Delete")
    assert user.labels.tracks == ()


def test_digits_give_the_category(user):
    draw(user)
    categories = []
    for key in "615":
        user.press(key)
        categories.append(user.labels.tracks[0].category)
    assert categories == ["nonbio-still", "bio-locomotion", "nonbio-oscillation"]


def test_one_key_accepts_a_detection_once(user, walk):
    user.press("A", "A")
    (track,) = user.labels.tracks
    overlaps = [iou(np.array(track.at(f).box), walk.box(walk.actors[0], f)) for f in range(100)]
    assert track.category == "bio-locomotion" and len(track.keyframes) < 40
    assert np.mean(overlaps) > 0.7


def test_thresholds_and_reanalysis_never_change_a_label(user):
    user.press("A")
    before = user.labels
    user.session.detections.change(detection_tau=1, window=1)
    user.press("F5")
    assert user.labels == before


def test_labels_are_saved_without_being_asked_and_reopen(user, new_user, walk_file, qtbot):
    draw(user)
    camera = user.workspace.labels.camera
    qtbot.keyClicks(camera, "z")
    qtbot.waitUntil(lambda: load_labels(user.session.video) == user.labels)
    assert user.labels.camera_motion == "zoom" and user.window.commands["undo"].isEnabled()
    user.press("3")
    user.window.close()
    assert new_user().open(walk_file).labels.tracks[0].category == "bio-still"


def test_a_damaged_label_file_is_left_alone(new_user, walk_file):
    damaged = walk_file.with_name("walk.mp4.bioviewer.json")
    damaged.write_text('{"tracks": [')
    user = new_user().open(walk_file)
    user.press("A", "N")
    assert "not a valid label file" in user.window.banner.message.text() and user.window.banner.isVisible()
    user.window.close()
    assert damaged.read_text() == '{"tracks": ['


def test_labels_that_cannot_be_saved_are_not_dropped(user, monkeypatch):
    def fail(labels):
        raise LabelError("The disk is full.")

    with monkeypatch.context() as patch:
        patch.setattr(user.session.labelling.store, "save", fail)
        user.press("A", "Ctrl+W")
        assert user.labels.tracks and "The disk is full" in user.window.banner.message.text()
    video = user.session.video
    user.press("Ctrl+W")
    assert load_labels(video).tracks


def test_suggestions_become_labels_only_when_accepted(user, walk):
    panel = user.workspace.labels
    user.workspace.docks["Labels"].raise_()
    assert panel.suggestion.text() == "Accept “none”  Shift+C" and user.labels.camera_motion is None
    user.click(panel.suggestion)
    assert user.labels.camera_motion == "none" and not panel.suggestion.isVisible()
    x, y, width, height = walk.box(walk.actors[1], 0)
    user.click(user.window.view, user.on_picture(x + width / 2, y + height / 2))
    user.press("A")
    assert user.labels.tracks[0].category == "nonbio-locomotion"
