import itertools
import random
import shutil

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog

from bioviewer import find_scored, load_ethogram
from bioviewer.ethogram.events import frames_of, in_order
from bioviewer.gui.models.display import Switch
from bioviewer.labels.ethogram import Behaviour, Ethogram, ModifierSet, Subject
from bioviewer.labels.model import Event

SIDES = ModifierSet(name="side", values=("left", "right"))
ETHOGRAM = Ethogram(
    behaviours=(
        Behaviour(name="walk", key="t", excludes=("run",)),
        Behaviour(name="run", key="r"),
        Behaviour(name="call", key="c", point=True),
        Behaviour(name="turn", key="u", modifiers=(SIDES,)),
    ),
    subjects=(Subject(name="<b>cub</b>", key="1"),),
)


@pytest.fixture
def scorer(user):
    user.session.project.update(user.session.project.value.changed(ethogram=ETHOGRAM))
    user.window.behaviours.show_panel()
    return user.settle()


def scored(user):
    return [(e.behaviour, *frames_of(e, user.session.video)) for e in user.labels.events]


def at(user, frame, *keys):
    user.session.playback.seek(frame)
    user.settle().press(*keys)


def on_lane(user, behaviour, frame):
    lanes = user.window.behaviours.lanes
    return QPointF(lanes.axis.x_at(frame / 25), lanes.lanes.lane_of(behaviour).center().y()).toPoint()


def drag(user, start, end):
    user.drag(user.window.behaviours.lanes, on_lane(user, *start), on_lane(user, *end))


def dialog_of(user):
    def shown():
        return [each for each in user.window.findChildren(QDialog) if each.isVisible()]

    user.qtbot.waitUntil(lambda: bool(shown()))
    return shown()[0]


def come_back(user):
    user.window.activateWindow()
    user.qtbot.waitUntil(user.window.isActiveWindow)
    user.settle()


def test_keys_score_only_while_scoring_and_then_win_over_shortcuts(scorer):
    scorer.press("F9")
    at(scorer, 10, "t")
    at(scorer, 20, "c")
    at(scorer, 30, "r", "1", "t")
    at(scorer, 40, "t", "1")
    at(scorer, 50, "r")
    assert scored(scorer) == [("walk", 10, 29), ("call", 20, 20), ("run", 30, 49), ("walk", 30, 39)]
    assert [e.subject for e in scorer.labels.events] == ["", "", "", "<b>cub</b>"]
    assert Switch.TRAILS in scorer.session.display
    scorer.press("Ctrl+Z", "Ctrl+Z")
    assert scored(scorer) == [("walk", 10, 29), ("call", 20, 20)]
    scorer.press("Ctrl+Shift+Z", "Esc", "t")
    assert scored(scorer)[2:] == [("run", 30, 49)] and Switch.TRAILS not in scorer.session.display


@pytest.mark.parametrize("ending", ["crash", "close", "other video", "end", "loop"])
def test_an_interval_left_open_is_never_lost(scorer, walk_file, qtbot, ending):
    suite, first, last = scorer.window.behaviours, 10, 59
    scorer.press("F9")
    at(scorer, first, "t")
    at(scorer, last + 1)
    if ending == "crash":
        qtbot.waitUntil(lambda: scored(scorer) == [("walk", first, last)] and not scorer.session.labelling.unsaved)
    elif ending == "close":
        scorer.window.close()
    elif ending == "other video":
        scorer.press("Ctrl+W")
    else:
        at(scorer, 90, *["L"] * (ending == "loop"), "Space")
        qtbot.waitUntil(lambda: not suite.scoring.running)
        scorer.session.save()
        last = 99
    (kept,) = find_scored(walk_file)
    assert [frames_of(event, kept.video) for event in kept.events] == [(first, last)]


def test_modifiers_are_asked_for_with_the_video_waiting(scorer):
    scorer.press("F9", "Space", "u")
    assert not scorer.session.playback.request.playing
    QTest.keyClicks(dialog_of(scorer).fields[0], "2")
    assert scorer.session.playback.request.playing
    come_back(scorer)
    scorer.press("Space", "u")
    assert [e.modifiers for e in scorer.labels.events] == [("right",)]
    scorer.press("Ctrl+Z")
    assert not scorer.labels.events


def test_intervals_are_drawn_trimmed_moved_and_deleted_by_mouse(scorer):
    lanes = scorer.window.behaviours.lanes
    drag(scorer, ("walk", 60), ("walk", 20))
    drag(scorer, ("walk", 61), ("walk", 70))
    assert scored(scorer) == [("walk", 20, 70)] and scorer.frame == 70
    drag(scorer, ("run", 40), ("run", 49))
    assert scored(scorer) == [("walk", 20, 39), ("run", 40, 49), ("walk", 50, 70)]
    drag(scorer, ("walk", 60), ("walk", 80))
    drag(scorer, ("walk", 30), ("run", 31))
    QTest.mouseDClick(lanes, Qt.MouseButton.LeftButton, pos=on_lane(scorer, "call", 5))
    assert scored(scorer) == [("call", 5, 5), ("run", 20, 49), ("walk", 70, 90)]
    scorer.click(lanes, on_lane(scorer, "run", 30))
    comment = scorer.window.behaviours.panel.details.comment
    scorer.click(comment)
    QTest.keyClicks(comment, "tripped\r")
    assert scorer.labels.events[1].comment == "tripped"
    scorer.click(lanes, on_lane(scorer, "run", 30))
    scorer.press("Delete")
    assert scored(scorer) == [("call", 5, 5), ("walk", 70, 90)]


def test_the_lanes_share_the_timelines_scale_until_zoomed(scorer):
    lanes, timeline, place = (
        scorer.window.behaviours.lanes,
        scorer.workspace.transport.timeline,
        on_lane(scorer, "run", 50),
    )
    assert lanes.x() + lanes.axis.x_at(2) == pytest.approx(timeline.x() + timeline.x_of(50))
    wheel = QPointF(place), QPointF(), QPoint(), QPoint(0, 600), Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    QApplication.sendEvent(lanes, QWheelEvent(*wheel, Qt.ScrollPhase.NoScrollPhase, False))
    assert lanes.axis.zoom > 3 and lanes.axis.frame_at(place.x()) == 50
    drag(scorer, ("run", 48), ("run", 51))
    assert scored(scorer) == [("run", 48, 51)]
    at(scorer, 5)
    assert 0 < lanes.axis.x_at(0.2) < lanes.width()


def test_brackets_mark_and_trim(scorer):
    at(scorer, 10, "[")
    at(scorer, 30, "]")
    at(scorer, 50, "[")
    at(scorer, 60, "]")
    assert scored(scorer) == [("walk", 10, 30), ("walk", 50, 60)]
    scorer.click(scorer.window.behaviours.lanes, on_lane(scorer, "walk", 15))
    scorer.press("[")
    at(scorer, 40, "]")
    assert scored(scorer) == [("walk", 15, 40), ("walk", 50, 60)]


def test_importing_and_renaming_reach_the_whole_folder_and_undo_in_one_step(user, walk_file, file_dialog, qtbot):
    folder, suite = walk_file.parent, user.window.behaviours
    shutil.copyfile(walk_file, folder / "other.mp4")
    rows = ["ann,walk.mp4,dig,1,2", "bob,walk.mp4,dig,1.1,2", "ann2,other.mp4,dig,0,3", "far,gone.mp4,dig,0,1"]
    file_dialog(folder / "events.csv").write_text(
        "\n".join(["Observation id,Media file,Behavior,Start (s),Stop (s)", *rows])
    )

    def kept():
        suite.folder.wait(), user.session.save()
        return [[(e.behaviour, e.start) for e in each.events] for each in find_scored(folder)]

    user.window.commands["import_boris"].trigger()
    assert [each.name for each in dialog_of(user).chosen] == ["ann", "ann2"]
    QTest.keyClick(dialog_of(user), Qt.Key.Key_Return)
    come_back(user)
    assert kept() == [[("dig", 0)], [("dig", 1)]]

    user.press("Ctrl+B")
    editor = dialog_of(user)
    editor.behaviours.name.selectAll()
    QTest.keyClicks(editor.behaviours.name, "burrow")
    QTest.mouseClick(editor.behaviours.add, Qt.MouseButton.LeftButton)
    QTest.keyClicks(editor.behaviours.name, "burrow\r")
    assert editor.isVisible() and "used twice" in editor.note.text()
    QTest.keyClicks(editor.behaviours.name, "s\r")
    qtbot.waitUntil(lambda: scored(user)[0][0] == "burrow")
    come_back(user)
    assert kept() == [[("burrow", 0)], [("burrow", 1)]]
    assert [b.name for b in load_ethogram(folder).behaviours] == ["burrow", "burrows"]
    user.press("Ctrl+Z")
    assert kept() == [[("dig", 0)], [("dig", 1)]]
    user.press("Ctrl+Z")
    assert kept() == [[], []] and not load_ethogram(folder).behaviours


def test_the_pairs_overlay_has_yellow_anchors_and_red_swings(user):
    def count(red, green):
        image = user.window.view.grab().toImage()
        pixels = (image.pixelColor(x, y) for x in range(0, image.width(), 2) for y in range(0, image.height(), 2))
        return sum(each.getRgb()[:2] == (red, green) for each in pixels)

    at(user, 50)
    assert count(255, 224) == count(255, 45) == 0
    user.press("F12")
    assert count(255, 224) > 5 and count(255, 45) > 5


def test_random_scoring_keeps_rivals_apart_and_undoes_to_nothing(scorer):
    rng, scoring = random.Random(0), scorer.window.behaviours.scoring
    scorer.press("F9")
    for _ in range(70):
        if rng.random() < 0.12:
            drag(scorer, *((rng.choice(["walk", "run", "call"]), rng.randrange(100)) for _ in range(2)))
        else:
            at(scorer, rng.randrange(100), rng.choice([*"ttrrc1[]", "Delete", "Ctrl+Z", "Ctrl+Shift+Z"]))
    scorer.press("Esc")
    states = [event for event in scoring.events if event.stop is not None]
    assert len(states) > 2
    for a, b in itertools.combinations(states, 2):
        assert a.subject != b.subject or min(a.stop, b.stop) - max(a.start, b.start) < 0.002
    scorer.session.labelling.undo_stack.setIndex(0)
    assert not scorer.labels.events


def test_thousands_of_events_show_where_they_are_and_overlapping_ones_share_their_lane(scorer):
    crowd = [Event(behaviour="walk", start=n / 1000, stop=(n + 0.9) / 1000) for n in range(1000, 2000, 4)]
    calls = [Event(behaviour="call", start=n / 1000) for n in range(1000, 2000, 4)]
    pair = [Event(behaviour="run", start=1, stop=3), Event(behaviour="run", start=2, stop=3.5, subject="<b>cub</b>")]
    suite = scorer.window.behaviours
    suite.scoring.edit("fill", in_order((*crowd, *calls, *pair)))
    picture = scorer.settle() and suite.lanes.grab().toImage()
    for name in ("walk", "call"):
        colours = [picture.pixelColor(on_lane(scorer, name, frame)).name() for frame in (37, 75)]
        assert colours[0] == ETHOGRAM.behaviour(name).colour != colours[1]
    for event, down in zip(pair, (-4, 4), strict=True):
        scorer.click(suite.lanes, on_lane(scorer, "run", 62) + QPoint(0, down))
        assert suite.scoring.selected == event
