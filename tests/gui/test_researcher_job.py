"""A vision researcher labels clips, compares the methods, fits thresholds, saves a plot and exports."""

from xml.etree import ElementTree

from pycocotools.coco import COCO
from PySide6.QtCore import Qt

from bioviewer import Settings, load_labels, open_video
from bioviewer.gui.evaluation.fitting import FitDialog
from bioviewer.gui.exchange.export_dialog import ExportDialog
from bioviewer.gui.exchange.job import Job


def test_the_researchers_job(new_user, labelled_folder, qtbot, file_dialog, tmp_path):
    videos = sorted(labelled_folder.glob("*.mp4"))
    truths = [load_labels(open_video(video)) for video in videos]
    for path in labelled_folder.glob("*.json"):
        path.unlink()

    user = new_user().open(videos[0])
    user.workspace.docks["Labels"].raise_()
    for video, truth in zip(videos, truths, strict=True):
        qtbot.waitUntil(lambda video=video: user.session.video.path == video.resolve())
        user.settle().press("V", "V", "A", "N")
        x, y, width, height = truth.tracks[1].at(20).box
        user.drag_on_picture((x, y), (x + width, y + height))
        user.press("4", "Shift+J")
        user.click(user.workspace.labels.suggestion)
        assert [track.category for track in user.labels.tracks] == ["bio-locomotion", "nonbio-locomotion"]
        assert user.labels.camera_motion == "none"
        user.press("PgDown")

    panel = user.workspace.evaluation
    user.workspace.docks["Evaluation"].raise_()
    qtbot.keyClick(panel.scope, Qt.Key.Key_Down)
    user.click(panel.all_methods, panel.all_methods.rect().topLeft() + panel.all_methods.rect().center() / 8)
    user.click(panel.run)
    qtbot.waitUntil(panel.fit.isEnabled, timeout=120_000)
    assert "192 checked frames in 4 videos" in panel.message.text()
    assert list(user.session.evaluating.figures.judgements) == ["default", "report"]
    for kind in ("Misses and false alarms", "By camera motion", "At the threshold", "Average precision"):
        panel.kind.setCurrentText(kind)
        qtbot.waitUntil(lambda kind=kind: user.session.evaluating.figures.table.title == kind)
        assert not user.settle().workspace.evaluation.table.horizontalScrollBar().isVisible()

    user.click(panel.fit)
    preset = file_dialog(tmp_path / "fitted.json")
    user.click(panel.findChild(FitDialog).use)
    assert Settings.load(preset) == user.session.detections.settings
    file_dialog(tmp_path / "results")
    user.click(panel.save)
    assert "report" in (tmp_path / "results" / "precision_recall.svg").read_text()

    for title, name in (("CVAT for video", "cvat.xml"), ("COCO", "coco.json")):
        file_dialog(tmp_path / name)
        user.window.commands["export_labels"].trigger()
        (dialog,) = [dialog for dialog in user.window.findChildren(ExportDialog) if dialog.isVisible()]
        (item,) = dialog.formats.findItems(title, Qt.MatchFlag.MatchExactly)
        user.click(dialog.formats.viewport(), dialog.formats.visualItemRect(item).center())
        user.click(dialog.export)
        qtbot.waitUntil(lambda: not any(job.isVisible() for job in user.window.findChildren(Job)), timeout=60_000)
    boxes = len(list(user.labels.visible()))
    assert len(ElementTree.parse(tmp_path / "cvat.xml").findall(".//box[@outside='0']")) == boxes > 60
    assert len(COCO(tmp_path / "coco.json").anns) == boxes
