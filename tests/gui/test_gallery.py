import csv
import random
import shutil
from collections import Counter
from functools import partial

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest

from bioviewer import find_scored, load_ethogram, read_boris
from bioviewer.analysis.behaviours.scored import change_events
from bioviewer.labels.model import Event
from bioviewer.scenes.routine import GAITS, Routine
from bioviewer.scenes.scene import Scene

LEFT = Qt.MouseButton.LeftButton
CLIPS = {
    f"{gait}{seed}.mp4": Routine([(gait, 2.4)], pace=1 + seed / 20, seed=seed)
    for gait in ("walk", "run", "hop")
    for seed in range(2)
}


@pytest.fixture(scope="session")
def rendered_herd(tmp_path_factory):
    folder = tmp_path_factory.mktemp("herd")
    for name, routine in CLIPS.items():
        Scene([routine.actor()], seconds=routine.seconds, fps=25, size=(400, 224), seed=routine.seed).write(
            folder / name
        )
    return folder


@pytest.fixture
def herd(rendered_herd, tmp_path):
    return shutil.copytree(rendered_herd, tmp_path / "herd")


class Ethologist:
    def __init__(self, user, path):
        self.user, self.suite = user.open(path), user.window.behaviours
        user.press("Ctrl+G")
        self.wait()

    def wait(self):
        self.gallery = self.suite.gallery
        self.browser, self.grouping = self.gallery.browser, self.gallery.grouping
        self.user.qtbot.waitUntil(lambda: self.browser.isVisible() and self.gallery.isActiveWindow(), timeout=120_000)

    def gait_of(self, member):
        return self.grouping.intervals[member].video.path.stem[:-1]

    def click(self, view, row, modifier=Qt.KeyboardModifier.NoModifier):
        view.scrollTo(index := view.model().index(row))
        QTest.mouseClick(view.viewport(), LEFT, modifier, view.visualRect(index).center())

    def open_card(self, gait):
        cards = self.browser.cards
        self.click(cards, next(row for row, g in enumerate(cards.groups) if self.gait_of(g.members[0]) == gait))

    def name(self, name):
        for letter in name:  # wherever the focus is
            QTest.keyClick(self.gallery.focusWidget() or self.gallery, letter)
        QTest.keyClick(self.browser.name, Qt.Key.Key_Return)
        self.user.qtbot.waitUntil(lambda: not self.browser.name.text())
        self.browser.name.completer().popup().hide()

    def cut(self, count):
        QTest.keyClick(self.gallery.slider, Qt.Key.Key_Home)
        for _ in range(count - 1):
            QTest.keyClick(self.gallery.slider, Qt.Key.Key_Right)

    def pick(self, tool, title):
        tool.menu().aboutToShow.emit()
        next(action for action in tool.menu().actions() if action.text().startswith(title)).trigger()
        self.user.settle()

    def undo(self, times=1):
        for _ in range(times):
            QTest.keySequence(self.gallery.focusWidget() or self.gallery, QKeySequence("Ctrl+Z"))

    def shown(self):
        return {g.key: sorted({self.gait_of(m) for m in g.members}) for g in self.browser.cards.groups}

    def kept(self):
        self.suite.folder.wait(), self.user.session.save()
        return {
            s.video.path.stem: [e.behaviour for e in s.events] for s in find_scored(self.suite.folder.root) if s.events
        }


def table(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


def test_an_ethologist_discovers_names_corrects_and_exports(new_user, herd, file_dialog, qtbot):
    me = Ethologist(new_user(), herd)
    me.cut(3)
    assert sorted(me.shown().values()) == [["hop"], ["run"], ["walk"]]
    example = me.grouping.intervals[me.browser.tiles.members[0]]
    pictures = set()
    qtbot.waitUntil(
        lambda: pictures.add((p := me.browser.loops.picture(example)) and p.cacheKey()) or len(pictures) > 3
    )

    me.cut(1)
    me.name("walk")  # too hasty: two other gaits are in there
    for gait in ("run", "hop"):
        rows = [row for row, member in enumerate(me.browser.tiles.members) if me.gait_of(member) == gait]
        for row in rows:
            me.click(me.browser.tiles, row, Qt.KeyboardModifier.ControlModifier)
        me.name(gait)
    right = {name[:-4]: [name[:-5]] for name in CLIPS}
    assert me.kept() == right

    QTest.mouseClick(me.gallery.budget, LEFT)
    qtbot.waitUntil(me.suite.budget.export.isEnabled)
    for tool, name in ((me.suite.budget.export, "budget.csv"), (me.suite.budget.save_plot, "budget.png")):
        file_dialog(herd / name)
        QTest.mouseClick(tool, LEFT)
        qtbot.waitUntil((herd / name).exists)
    for title, name in (("BORIS", "herd.boris"), ("Intervals", "intervals.csv"), ("Tracks", "tracks.csv")):
        file_dialog(herd / name)
        me.pick(me.gallery.export, title)
        qtbot.waitUntil((herd / name).exists)
    budget = table(herd / "budget.csv")
    assert [(row["behaviour"], row["count"]) for row in budget] == [("walk", "2"), ("run", "2"), ("hop", "2")]
    assert all(3.5 < float(row["total_s"]) <= 4.81 for row in budget)
    study = read_boris(herd / "herd.boris")
    assert {o.name[:-4]: [r.behaviour for r in o.records] for o in study.observations} == right
    assert study.ethogram.rivals("walk") == {"run", "hop"}
    run = next(row for row in table(herd / "intervals.csv") if row["video"] == "run0.mp4")
    assert run["behaviour"] == "run" and float(run["stride_frequency"]) == pytest.approx(GAITS["run"].strides, rel=0.1)
    assert len(table(herd / "tracks.csv")) >= 6

    me.user.window.close()
    assert not me.gallery.isVisible()
    assert Ethologist(new_user(), herd / "hop0.mp4").shown() == {gait: [gait] for gait in ("walk", "run", "hop")}


def test_no_reclustering_changes_a_name_and_every_step_can_be_undone(new_user, herd):
    me = Ethologist(new_user(), herd / "run0.mp4")
    me.cut(3)
    me.open_card("run")
    me.name("gallllop")
    me.undo()  # and the same cluster is up again
    me.name("galop")
    named = {"run0": ["galop"], "run1": ["galop"]}
    for count in (1, 6, 2):
        me.cut(count)
        assert me.shown()["galop"] == ["run"] and me.kept() == named
    me.gallery.descriptor.setCurrentIndex(1)
    me.gallery.descriptor.activated.emit(1)
    me.wait()
    assert me.suite.discovery.found.descriptor == "pot" and me.shown()["galop"] == ["run"] and me.kept() == named

    me.open_card("run")
    me.name("gallop")
    assert me.kept()["run1"] == ["gallop"] and [(b.name, b.key) for b in load_ethogram(herd).behaviours] == [
        ("gallop", "g")
    ]
    me.undo()
    assert me.kept() == named
    me.undo(9)
    assert not me.kept() and not load_ethogram(herd).behaviours


def test_clusters_split_merge_and_give_up_an_interval(new_user, herd):
    me = Ethologist(new_user(), herd)
    me.cut(2)
    me.click(me.browser.cards, max((0, 1), key=lambda row: len(me.shown()[row + 1])))
    QTest.mouseClick(me.browser.split, LEFT)
    apart = me.shown()
    assert sorted(apart.values()) == [["hop"], ["run"], ["walk"]]
    number = {gaits[0]: key for key, gaits in apart.items()}
    me.open_card("hop")
    me.pick(me.browser.merge, f"Cluster {number['run']}")
    assert me.shown() == {number["walk"]: ["walk"], number["run"]: ["hop", "run"]}
    me.undo()
    assert me.shown() == apart

    me.open_card("run")
    me.name("fast")
    me.open_card("hop")
    me.pick(me.browser.merge, "fast")
    assert len(me.kept()) == 4
    me.click(me.browser.tiles, 0)
    moved = me.browser.tiles.chosen
    me.pick(me.browser.move_to, "A new cluster")
    assert [group.members for group in me.grouping.groups][1] == moved and me.grouping.names[moved[0]] == ""


def test_corrections_to_clusters_outlive_the_window_and_are_not_replaced_silently(new_user, herd, tmp_path):
    (late := herd / "hop1.mp4").rename(tmp_path / late.name)
    me = Ethologist(new_user(), herd)
    me.cut(3)
    number = {gaits[0]: key for key, gaits in me.shown().items()}
    me.open_card("hop")
    me.pick(me.browser.merge, f"Cluster {number['walk']}")
    corrected = me.shown()
    me.cut(4)
    assert me.shown() != corrected and me.gallery.banner.isVisible()
    QTest.mouseClick(me.gallery.banner.ways[0], LEFT)
    assert me.shown() == corrected
    me.gallery.descriptor.setCurrentIndex(1)
    me.gallery.descriptor.activated.emit(1)
    me.wait()
    assert me.gallery.banner.isVisible()
    me.undo()
    assert me.shown() == corrected and not me.gallery.banner.isVisible()
    me.user.window.close()

    (tmp_path / late.name).rename(late)
    assert Ethologist(new_user(), herd).shown() == corrected  # the new hopper has joined the other


def test_undo_in_the_main_window_takes_back_a_whole_naming(new_user, herd):
    me = Ethologist(new_user(), herd / "run0.mp4")
    me.cut(3)
    me.open_card("run")
    me.name("run")
    me.gallery.close()
    me.user.window.activateWindow()
    me.user.qtbot.waitUntil(me.user.window.isActiveWindow)
    me.user.press("Ctrl+Z")
    assert not me.kept() and not load_ethogram(herd).behaviours and not any(me.grouping.names)
    me.user.press("Ctrl+Y")
    assert me.kept() == {"run0": ["run"], "run1": ["run"]}


def test_more_like_a_drawn_interval_is_found_and_clusters_are_judged_by_own_scoring(new_user, herd):
    for each in find_scored(herd):
        if (stem := each.video.path.stem) != "hop1":
            change_events(each.video, lambda _, stem=stem: (Event(behaviour=stem[:-1], start=0.2, stop=2.3),))
    me = Ethologist(new_user(), herd / "hop0.mp4")
    me.cut(3)
    assert "purity 1.00 · ARI 1.00 · uniformity 1.00" in me.gallery.agreement.text()
    me.cut(1)
    assert "ARI 0.00" in me.gallery.agreement.text()

    me.open_card("run")
    me.click(me.browser.tiles, 0)
    QTest.keyClick(me.browser.tiles, Qt.Key.Key_Return)
    assert me.user.settle().session.video.path.stem[:3] == "run" and me.suite.scoring.selected.behaviour == "run"
    assert "lengths/s" in me.suite.panel.details.figures.text()

    me.user.open(herd / "hop0.mp4").qtbot.waitUntil(me.user.window.isActiveWindow)
    me.user.click(me.suite.lanes, me.suite.lanes.lanes.bar_of(me.suite.scoring.events[0]).rect.center().toPoint())
    me.user.press("Ctrl+T")
    me.user.qtbot.waitUntil(lambda: me.browser.title.text() == "Like hop")
    hops = Counter(map(me.gait_of, me.browser.tiles.members))["hop"]
    assert {me.gait_of(member) for member in me.browser.tiles.members[:hops]} == {"hop"}
    me.click(me.browser.tiles, 0)
    me.click(me.browser.tiles, hops - 1, Qt.KeyboardModifier.ShiftModifier)
    me.name("")
    assert me.kept()["hop1"] == me.kept()["hop0"] == ["hop"]


def test_discovery_can_be_cancelled_and_a_failed_save_is_not_shown_as_named(new_user, herd, qtbot):
    user = new_user().open(herd / "walk0.mp4")
    (herd / "broken.mp4").write_bytes(b"not a video")
    user.window.commands["discover"].trigger()
    gallery = user.window.behaviours.gallery
    QTest.mouseClick(gallery.waiting.cancel, LEFT)
    qtbot.waitUntil(lambda: "broken.mp4" in gallery.banner.message.text())
    assert user.window.behaviours.discovery.progress is None and gallery.waiting.again.isVisible()

    user.window.activateWindow()
    qtbot.waitUntil(user.window.isActiveWindow)
    me = Ethologist(user, herd / "walk0.mp4")
    (herd / "run1.mp4.bioviewer.json").write_text("{")
    me.cut(3)
    me.open_card("run")
    me.name("run")
    qtbot.waitUntil(lambda: "Not saved: run1.mp4" in gallery.banner.message.text())
    named = {i.video.path.stem for i, name in zip(me.grouping.intervals, me.grouping.names, strict=True) if name}
    assert named == {"run0"} and (herd / "run1.mp4.bioviewer.json").read_text() == "{"


def test_random_work_in_the_gallery_shows_what_is_saved_and_undoes_to_nothing(new_user, herd):
    me, rng = Ethologist(new_user(), herd / "walk0.mp4"), random.Random(1)
    browser, gallery = me.browser, me.gallery

    def any_of(tool):
        tool.menu().aboutToShow.emit()
        if tool.isEnabled():
            rng.choice(tool.menu().actions()).trigger()

    actions = [
        lambda: me.click(browser.cards, rng.randrange(len(browser.cards.groups))),
        lambda: me.click(browser.tiles, rng.randrange(len(browser.tiles.members))),
        lambda: (browser.name.setText(rng.choice(["a", "A", "b", "<i>c&"])), browser.give_name.click()),
        lambda: gallery.slider.setValue(rng.randint(1, 6)),
        *(partial(any_of, tool) for tool in (browser.merge, browser.move_to)),
        *(tool.click for tool in (browser.split, browser.find_more, gallery.aside)),
        *(gallery.commands[name].trigger for name in ("undo", "redo")),
    ]
    for _ in range(300):
        rng.choice(actions)()
    named = {
        (i.video.path.stem, name) for i, name in zip(me.grouping.intervals, me.grouping.names, strict=True) if name
    }
    assert named and named == {(stem, name) for stem, names in me.kept().items() for name in names}
    me.grouping.undo_stack.setIndex(0)
    assert not me.kept() and not load_ethogram(herd).behaviours
