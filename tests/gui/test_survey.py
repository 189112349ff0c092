import json
import shutil
from dataclasses import fields, replace

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit
from surveys import BROKEN, CAR, LEFT_WALKER, NOTHING, ODD, RIGHT_WALKER, SCENES, WALKERS, make_survey, read_rows

from bioviewer.analysis.running import analyse
from bioviewer.gui.survey.columns import COLUMNS, VIDEO
from bioviewer.gui.survey.summary import SummaryDialog
from bioviewer.labels.project import NAME, load_project
from bioviewer.settings import Settings
from bioviewer.survey.reviewing import Shelf
from bioviewer.video.writing import write_image


class Ecologist:
    def __init__(self, user):
        self.user, self.window, self.session = user, user.window, user.session
        self.survey, self.page, self.table = user.session.survey, user.window.survey.page, user.window.survey.page.table

    def wait(self):
        self.user.settle()
        survey = self.survey
        self.user.qtbot.waitUntil(
            lambda: survey.is_ranked and not survey.running.active and not survey.exporting.doing, timeout=120_000
        )
        return self

    def press(self, *keys):
        self.user.press(*keys)
        return self.wait()

    @property
    def rows(self):
        return [self.survey.listing.names[index] for index in self.table.rows.videos]

    @property
    def on_screen(self):
        return self.session.video and self.session.video.path.relative_to(self.survey.folder).as_posix()

    @property
    def decisions(self):
        return {name: said for name, said in zip(self.survey.listing.names, self.survey.decisions, strict=True) if said}

    def on(self, shelf):
        return {self.survey.listing.names[index] for index in np.flatnonzero(self.survey.shelves[shelf])}

    def pick(self, item):
        self.user.click(item.treeWidget().viewport(), item.treeWidget().visualItemRect(item).center())

    def click_row(self, name):
        self.user.click(
            self.table.viewport(), self.table.visualRect(self.table.rows.index(self.rows.index(name), 0)).center()
        )

    def show(self, name):
        self.click_row(name)
        self.press("Return")

    def type_into(self, slider, value):
        slider.number.setFocus()
        slider.number.selectAll()
        QTest.keyClicks(slider.number, str(value))
        self.press("Return")


@pytest.fixture
def folder(tmp_path_factory, tmp_path):
    return make_survey(tmp_path_factory, tmp_path).resolve()


@pytest.fixture
def ecologist(new_user, folder):
    return Ecologist(new_user().open(folder)).wait()


def test_the_ecologists_job_from_a_folder_to_events_and_megadetector_json(new_user, folder, file_dialog, tmp_path):
    (folder / NAME).unlink()
    me = Ecologist(new_user())
    file_dialog(folder)
    me.user.click(me.window.welcome.folder)
    assert me.page.isVisible() and len(me.rows) == 6
    me.wait()
    assert set(me.rows[:3]) == me.on(Shelf.DETECTED) == set(WALKERS) and me.rows[-1] == BROKEN
    assert "not a video" in me.table.rows.cell(me.table.rows.index(5, 0)).tip
    me.user.qtbot.waitUntil(lambda: me.table.thumbnails.is_idle, timeout=60_000)
    assert not me.table.thumbnails.get(folder / LEFT_WALKER, None).isNull()

    me.user.click(me.page.review)
    seen = []
    while me.on_screen:
        assert me.session.playback.request.playing and me.window.survey.bar.isVisible()
        assert me.window.size().toTuple() == (1366, 768)
        seen.append(me.on_screen)
        me.press("Return" if me.on_screen in (LEFT_WALKER, ODD) else "Shift+Return")
    assert seen[:3] == me.rows[:3] and me.page.isVisible() and not me.page.review.isEnabled()

    for to, name in (("events", "events.csv"), ("megadetector", "md.json")):
        file_dialog(tmp_path / name)
        me.window.commands[f"survey_{to}"].trigger()
        me.wait()
    events = [(row["camera"], row["video"], row["review"]) for row in read_rows(tmp_path / "events.csv")]
    assert events == [("north", LEFT_WALKER, "confirmed"), ("south", ODD, "confirmed")]
    images = json.loads((tmp_path / "md.json").read_text())["images"]
    assert [i["file"] for i in images if any(found["conf"] > 0.5 for found in i["detections"] or [])] == [
        LEFT_WALKER,
        ODD,
    ]
    assert "failed for 1 video" in me.window.banner.message.text()

    decisions = me.decisions
    me.window.close()
    again = Ecologist(new_user().open(folder.rename(tmp_path / "moved")))
    assert again.decisions == decisions and not again.on(Shelf.WAITING)


def test_the_table_sorts_filters_and_searches(ecologist):
    me, header = ecologist, ecologist.table.horizontalHeader()
    me.click_row(CAR)
    for expected in (sorted(me.rows), sorted(me.rows, reverse=True)):
        me.user.click(header.viewport(), QPoint(header.sectionViewportPosition(COLUMNS.index(VIDEO)) + 20, 10))
        assert me.rows == expected and [me.survey.listing.names[index] for index in me.table.chosen] == [CAR]
    for section in range(len(COLUMNS)):
        header.sectionClicked.emit(section)
        assert len(me.rows) == 6
    me.pick(me.page.sidebar.shelves[Shelf.DETECTED])
    me.pick(me.page.sidebar.cameras["south"])
    assert set(me.rows) == {ODD, RIGHT_WALKER} and me.page.sidebar.shelves[Shelf.ALL].text(1) == "4"
    me.press("Ctrl+F")
    QTest.keyClicks(me.page.search, "CAF 2024-05")
    assert me.rows == [ODD]


def test_a_threshold_reranks_one_camera_or_all_without_analysing(ecologist, folder, cold_cache, new_user):
    me, panel = ecologist, ecologist.page.thresholds
    me.type_into(panel.sliders["detection_tau"], 1)
    assert not me.on(Shelf.DETECTED) and me.on(Shelf.NEAR_MISS) >= set(WALKERS)
    me.pick(me.page.sidebar.cameras["north"])
    QTest.keyClick(panel.owner, Qt.Key.Key_Down)
    me.type_into(panel.sliders["detection_tau"], 0.5)
    assert me.on(Shelf.DETECTED) == {LEFT_WALKER} and not me.on(Shelf.WAITING)
    me.pick(me.page.sidebar.cameras["south"])
    assert panel.sliders["detection_tau"].number.value() == 1 and panel.owner.currentText() == "The whole survey"
    me.type_into(panel.sliders["detail"], 120)  # takes effect only once it is confirmed
    assert not me.on(Shelf.WAITING) and me.session.save()
    alone = new_user().open(folder / LEFT_WALKER)
    assert alone.session.detections.settings == Settings(detection_tau=0.5) and not alone.session.survey.folder


def test_a_new_analysis_can_be_paused_and_the_video_on_screen_goes_first(ecologist):
    me = ecologist
    me.press("Ctrl+Shift+P")
    me.pick(me.page.sidebar.cameras["north"])
    QTest.keyClick(me.page.thresholds.owner, Qt.Key.Key_Down)
    me.type_into(me.page.thresholds.sliders["window"], 2)
    me.press("F5")
    assert me.on(Shelf.WAITING) == {LEFT_WALKER, NOTHING} and "Paused: 4 of 6" in me.window.survey.progress.words.text()
    me.show(NOTHING)
    me.user.qtbot.waitUntil(lambda: me.on(Shelf.WAITING) == {LEFT_WALKER})
    me.press("Ctrl+Shift+P")
    assert not me.on(Shelf.WAITING) and me.window.survey.progress.isHidden()


def test_a_region_spreads_from_a_video_to_its_camera_and_the_survey(ecologist, folder):
    me = ecologist
    shutil.copy(folder / ODD, folder / "south" / "copy.mp4")
    me.show(RIGHT_WALKER)
    me.press("Shift+N")
    me.user.drag_on_picture((2, 2), (320, 358))
    assert me.wait().on(Shelf.DETECTED) == set(WALKERS)
    for command, left in (("ignore_in_folder", {LEFT_WALKER, RIGHT_WALKER}), ("ignore_in_survey", {RIGHT_WALKER})):
        me.window.commands[command].trigger()
        assert me.wait().on(Shelf.DETECTED) == left
    assert not analyse(folder / "south" / "copy.mp4").scores().detected.any()
    assert me.press("Ctrl+Z", "Ctrl+Z").on(Shelf.DETECTED) == set(WALKERS)


def test_the_next_video_is_ready_and_undo_goes_back(ecologist):
    me = ecologist
    first, second, third = me.rows[:3]
    me.press("Ctrl+Shift+R")
    me.user.qtbot.waitUntil(lambda: me.survey.stepping._ready is not None, timeout=30_000)
    QTest.keyClick(me.window, Qt.Key.Key_Return)
    assert me.on_screen == second and me.session.detections.analysis.finished and me.session.detections.selected
    me.wait().press("Ctrl+Return")
    assert (me.on_screen, me.decisions) == (third, {first: "confirmed", second: "unsure"})
    me.press("Ctrl+Z")
    me.user.qtbot.waitUntil(lambda: me.on_screen == second and me.window.commands["undo"].isEnabled())
    assert me.decisions == {first: "confirmed"}
    me.press("PgUp")
    assert me.on_screen == first and me.window.survey.bar.buttons["confirm_video"].isChecked()
    field = QLineEdit(me.window.workspace)
    field.show()
    field.setFocus()
    assert me.press("Shift+Return").decisions == {first: "confirmed"} and me.on_screen == first


def test_two_windows_keep_and_show_each_others_decisions(ecologist, new_user, folder):
    other = Ecologist(new_user().open(folder)).wait()
    for me, name, command in ((ecologist, ODD, "confirm_video"), (other, CAR, "reject_video")):
        me.click_row(name)
        me.window.commands[command].trigger()
        me.wait()
    assert ecologist.session.save() and other.session.save()
    for me in (ecologist, other):
        me.session.project.catch_up()
        me.user.qtbot.waitUntil(lambda me=me: me.decisions == {ODD: "confirmed", CAR: "rejected"})
    other.window.commands["undo"].trigger()
    assert other.session.save() and [review.video for review in load_project(folder).reviews.values()] == [ODD]


@pytest.mark.parametrize("opened", ["", LEFT_WALKER])
def test_a_damaged_project_is_restored_from_its_backup(ecologist, new_user, folder, opened):
    ecologist.click_row(ODD)
    ecologist.press("F6").window.close()
    (folder / NAME).write_text('{"format": "bioviewer-pro')
    me = Ecologist(new_user().open(folder / opened))
    me.user.click(me.window.banner.ways[0])
    assert [review.video for review in me.wait().session.project.value.reviews.values()] == [ODD]
    assert [path.read_text() for path in folder.glob("*conflict*")] == ['{"format": "bioviewer-pro']


def test_a_deleted_project_is_offered_back(ecologist, folder):
    me = ecologist
    me.click_row(ODD)
    assert me.press("F7").session.save()
    (folder / NAME).unlink()
    me.session.open(folder)
    assert not me.wait().decisions
    me.user.click(me.window.banner.ways[0])
    assert me.wait().decisions == {ODD: "rejected"}


def test_a_failed_video_says_why_and_can_be_tried_again(ecologist):
    me = ecologist
    me.show(BROKEN)
    assert not me.on_screen and me.window.banner.message.text() == "It is not a video."
    me.user.click(me.window.banner.ways[0])
    assert "header is missing" in me.wait().session.project.value.results[BROKEN].reason


def test_page_keys_step_through_a_folder_while_labelling(new_user, folder):
    user = new_user().open(folder / LEFT_WALKER)
    user.press("N")
    user.drag_on_picture((100, 100), (200, 200))
    user.press("PgDown", "PgDown")
    assert user.session.video.path == folder / NOTHING and not user.labels.tracks
    user.press("PgUp")
    assert len(user.labels.tracks) == 1


def test_the_table_and_its_export_prefer_labelled_camera_motion(ecologist, new_user, folder, file_dialog, tmp_path):
    def motions(me):
        column = [each.title for each in COLUMNS].index("Camera motion")
        return [me.table.rows.cell(me.table.rows.index(me.rows.index(n), column)).text for n in (CAR, ODD)]

    ecologist.show(CAR)
    assert motions(ecologist.press("Alt+4", "Ctrl+Shift+T")) == ["Zoom", "None"]
    ecologist.window.close()
    again = Ecologist(new_user().open(folder)).wait()
    again.user.qtbot.waitUntil(lambda: motions(again) == ["Zoom", "None"])
    file_dialog(tmp_path / "videos.csv")
    again.window.commands["survey_videos"].trigger()
    again.wait()
    assert {row["video"]: row["camera_motion"] for row in read_rows(tmp_path / "videos.csv")}[CAR] == "zoom"


def test_the_rows_menu_names_the_keys_that_decide(ecologist):
    ecologist.click_row(CAR)
    ecologist.table.customContextMenuRequested.emit(QPoint(50, 50))
    menu = QApplication.activePopupWidget()
    (reject,) = [action for action in menu.actions() if action.text() == "Reject\tF7"]
    ecologist.user.click(menu, menu.actionGeometry(reject).center())
    assert ecologist.wait().decisions == {CAR: "rejected"}


def test_the_summary_makes_a_split(ecologist, folder):
    me = ecologist
    me.user.click(me.page.summary)
    dialog = me.window.findChild(SummaryDialog)
    me.user.click(dialog.split)
    dialog.accept()
    assert me.session.save() and sorted(load_project(folder).splits.values()) == ["test"] + ["train"] * 5


def test_a_dropped_folder_is_a_survey_unless_it_holds_only_images(new_user, folder, tmp_path, monkeypatch):
    (images := tmp_path / "images").mkdir()
    for number in range(3):
        write_image(images / f"{number}.png", SCENES[CAR].picture(number))
    monkeypatch.setattr("PySide6.QtWidgets.QInputDialog.getDouble", lambda *_: (10, True))
    user = new_user()
    for path, is_survey in ((folder, True), (images, False)):
        (data := QMimeData()).setUrls([QUrl.fromLocalFile(path)])
        buttons = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
        user.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, *buttons))
        assert user.settle().window.survey.page.isVisible() == is_survey == (not user.session.video)
    assert user.session.recent == [images.resolve(), folder]


def test_a_selection_stays_on_its_object_when_tracks_are_renumbered(user):
    detections = user.session.detections
    found = detections.analysis.candidates
    track = found.track.max() + 1 - found.track
    order = np.lexsort((found.frame, track))
    columns = {f.name: value[order] for f in fields(found) if np.ndim(value := getattr(found, f.name))}
    detections.select(1)
    box = found.box[detections.selected_row(50)]
    detections._take(replace(detections.analysis, candidates=replace(found, **columns | {"track": track[order]})))
    assert detections.selected != 1 and (detections.analysis.candidates.box[detections.selected_row(50)] == box).all()
