"""Someone who does not wait for the window, and what it tells them of their progress."""

import threading

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QRectF

from bioviewer import load_labels
from bioviewer.following.follower import Follower
from bioviewer.gui.overlays.canvas import Canvas
from bioviewer.labels import edits
from bioviewer.labels.mask import Mask
from bioviewer.labels.model import Event
from bioviewer.labels.track import Keyframe
from bioviewer.vocabulary import Category


def start_following(user, walk):
    box = walk.box(walk.actors[0], 0)
    user.session.labelling.add("draw", Category.BIO_LOCOMOTION, [Keyframe(frame=0, box=box)])
    user.session.following.corrected(0)
    assert user.session.following.is_busy


def status_of_best(user):
    model = user.workspace.objects.model()
    return model.index(0, model.columnCount() - 1).data()


@pytest.mark.parametrize("way", ["next_video", "close", "table", "quit"])
def test_leaving_at_once_keeps_the_followed_boxes_and_the_window_alive(user, walk, walk_file, way, monkeypatch):
    walk_file.with_name("zebra.mp4").write_bytes(walk_file.read_bytes() + bytes(8))
    session, video, gate, onward = user.session, user.session.video, threading.Event(), Follower.onward
    monkeypatch.setattr(Follower, "onward", lambda *arguments: gate.wait(30) and onward(*arguments))
    start_following(user, walk)
    user.window.commands[way].trigger()
    user.qtbot.waitUntil(lambda: "followed boxes" in session.busy, timeout=20_000)
    user.window.commands["checked"].trigger()
    assert session.video is video and user.window.isVisible()
    gate.set()
    has_left = {
        "next_video": lambda: session.video.path.name == "zebra.mp4",
        "close": lambda: not session.video,
        "table": lambda: not session.video and bool(session.survey.folder),
        "quit": user.window.isHidden,
    }
    user.qtbot.waitUntil(has_left[way], timeout=60_000)
    assert load_labels(video).tracks[0].present_spans() == [(0, 99)] and load_labels(video).is_checked(0)


@pytest.mark.parametrize(
    ("frame", "change", "last"),
    [
        (0, {"mask": True}, 99),
        (4, {"mask": True}, 99),
        (4, {"occluded": True, "outside": False}, 99),
        (30, {"outside": True}, 29),
    ],
)
def test_a_mark_made_while_following_does_not_cut_the_track_short(user, walk, frame, change, last):
    start_following(user, walk)
    track = user.labels.tracks[0]
    if "mask" in change:
        pixels, (x, y, width, height) = np.zeros((1000, 1000), bool), walk.box(walk.actors[0], frame).astype(int)
        pixels[y : y + height, x : x + width + 2] = True
        marked = edits.set_mask(user.labels, track, frame, Mask.of(pixels))
    else:
        marked = edits.set_keyframe(user.labels, track, frame, **change)
    user.session.labelling.edit("mark", marked)
    track = user.settle().labels.tracks[0]
    assert track.present_spans() == [(0, last)] and track.at(last).origin == "followed"


def test_verdicts_show_in_the_list_the_advice_and_the_status_bar(user):
    status, verdict = user.window.status, user.workspace.verdict
    user.session.detections.select(1)
    assert status_of_best(user) == "detected" and "Press A" in verdict.advice and not status.saving.text()
    user.press("Shift+R")
    assert status_of_best(user) == "rejected" and verdict.advice.startswith("Rejected")
    assert status.summary.text() == "Nothing found; 1 rejected"
    user.press("A", "Shift+R")  # the second is for the next detection, and there is none
    user.session.detections.select(1)
    assert status_of_best(user) == "labelled" and verdict.advice == "It has a label already."
    assert status.summary.text().startswith("1 object detected")
    assert user.session.save() and status.saving.text() == "Labels saved beside the video"
    user.press("Ctrl+Z", "Ctrl+Z")
    assert status_of_best(user) == "detected"


def test_a_notice_does_not_outlive_its_video(user, walk_file):
    user.press("A")
    assert user.window.status.currentMessage()
    assert not user.open(walk_file).window.status.currentMessage()


def test_a_with_nothing_to_accept_goes_to_the_next_detection(new_user, labelled_folder):
    user = new_user().open(sorted(labelled_folder.glob("*.mp4"))[0])
    user.session.labelling.edit("clear", user.labels.model_copy(update={"tracks": ()}))
    detections = user.session.detections
    best = 1 + int(detections.best_scores.argmax())
    scores = detections.scores.score[detections.analysis.candidates.rows_of(best)]
    detections.use(detections.settings.model_copy(update={"detection_tau": float(scores.max()) - 1e-9}))
    user.session.playback.seek(int(scores.argmin()))
    user.settle().press("A")
    assert not user.labels.tracks and user.session.reviewing.detected_at(user.frame) == [detections.selected]
    user.press("A", "A")
    assert len(user.labels.tracks) == 1 and "No detection is left" in user.window.status.currentMessage()


def test_a_small_box_can_be_moved_and_its_tag_stays_in_view(user, monkeypatch):
    video, view, canvases, tag = user.session.video, user.window.view, [], Canvas.tag
    monkeypatch.setattr(Canvas, "tag", lambda self, *args, **rest: (canvases.append(self), tag(self, *args, **rest)))
    user.session.following.turn(False)
    size = 12 / view.to_screen.m11()
    box = (video.width - size, video.height - size, size, size)
    user.session.labelling.add("draw", Category.BIO_STILL, [Keyframe(frame=0, box=box)])
    user.window.grab()
    assert all(QRectF(view.rect()).contains(place) for place in canvases[-1]._tags)
    middle = user.on_picture(box[0] + size / 2, box[1] + size / 2)
    user.drag(view, middle, middle - QPoint(40, 40))
    x, _, width, height = user.labels.tracks[0].at(0).box
    assert x < box[0] and (width, height) == pytest.approx((size, size), abs=0.1)


def test_a_crowded_window_fits_a_small_laptop(new_user, walk_file, qtbot):
    path = walk_file.rename(walk_file.with_name("a long name " * 15 + ".mp4"))
    user = new_user().open(path.parent)
    qtbot.waitUntil(lambda: user.session.survey.is_ranked)
    events = tuple(Event(behaviour=f"behaviour {number} " * 5, start=0, stop=1) for number in range(20))
    user.open(path).session.labelling.edit("score", user.labels.model_copy(update={"events": events}))
    user.session.offer.emit(f"{path} could not be saved.", {"Save a copy": print, "Try again": print})
    for dock in user.workspace.docks.values():
        dock.raise_()
        least = user.settle().window.minimumSizeHint()
        assert user.window.survey.bar.isVisible() and user.window.behaviours.lanes.isVisible()
        assert least.width() <= 1280 and least.height() <= 660  # the rest is for title and task bars


def test_reopening_a_video_keeps_an_edit_that_was_not_yet_saved(user, walk_file):
    user.window.commands["accept"].trigger()
    labels = user.labels
    assert labels.tracks and user.open(walk_file).labels == labels
    user.press("J", "Ctrl+W")
    assert not list(walk_file.parent.glob("*conflict*"))
