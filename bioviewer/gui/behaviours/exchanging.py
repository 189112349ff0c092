"""Importing from BORIS, and exporting events."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QHeaderView, QTreeWidgetItem, QVBoxLayout, QWidget

from bioviewer.errors import LabelError
from bioviewer.ethogram.events import Difference
from bioviewer.ethogram.exchange import export_events, read_boris
from bioviewer.ethogram.observations import Matcher, Observation, Study, fit, with_imported
from bioviewer.gui.actions import dialogs
from bioviewer.gui.behaviours.folder import Folder
from bioviewer.gui.behaviours.parts import dialog_buttons, table_of
from bioviewer.gui.models.session import Session
from bioviewer.gui.widgets import text
from bioviewer.video import Video

Check = Qt.CheckState


class ObservationsDialog(QDialog):
    def __init__(self, parent: QWidget, observations: list[Observation], match: Matcher, video: Video | None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Import from BORIS")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(680, 420)
        self.table = table_of(["Observation", "Events", "Goes to"])
        self.table.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self._rows: list[tuple[QTreeWidgetItem, Observation]] = []
        taken: set[Video] = set()
        for observation in observations:
            videos = match.videos_of(observation)
            otherwise = f"{'The open video' if video else 'Nowhere'}, as its own is not here"
            target = ", ".join(each.path.name for each in videos) or otherwise
            item = QTreeWidgetItem(self.table, [observation.name, str(len(observation.records)), target])
            # A second observation of a video is usually a second coder's, and would count everything twice.
            item.setCheckState(0, Check.Checked if videos and taken.isdisjoint(videos) else Check.Unchecked)
            item.setDisabled(not videos and not video)
            taken.update(videos)
            self._rows.append((item, observation))
        layout = QVBoxLayout(self)
        layout.addWidget(
            text("Tick the observations to add. The ethogram comes too, and nothing is replaced.", wrap=True)
        )
        layout.addWidget(self.table)
        layout.addWidget(dialog_buttons(self, "Import"))

    @property
    def chosen(self) -> list[Observation]:
        return [observation for item, observation in self._rows if item.checkState(0) == Check.Checked]


def import_boris(session: Session, folder: Folder, window: QWidget) -> None:
    def choose(study: Study) -> None:
        match = Matcher(each.video for each in folder.scored.values())
        observations = [each for each in study.observations if each.records]
        if not observations or (len(observations) == 1 and match.videos_of(observations[0])):
            return take(study, observations)
        dialog = ObservationsDialog(window, observations, match, session.video)
        dialog.accepted.connect(lambda: take(study, dialog.chosen))
        dialog.open()

    def take(study: Study, observations: list[Observation]) -> None:
        try:
            imported = fit(observations, [each.video for each in folder.scored.values()], session.video)
        except LabelError as error:
            return session.problem.emit(str(error))
        differences = {
            video: Difference.between(folder.events_of(video), with_imported(folder.events_of(video), events))
            for video, events in imported.events.items()
        }
        ethogram = session.project.value.ethogram.including(study.ethogram.behaviours, study.ethogram.subjects)
        folder.edit("import from BORIS", differences, ethogram)
        (session.problem if imported.outside or imported.unstopped else session.notice).emit(imported.summary())

    kinds = "BORIS projects and event tables (*.boris *.csv *.tsv *.txt)"
    if path := dialogs.ask_to_open(window, "Import from BORIS", folder.root or Path.home(), kinds):
        session.run(
            f"Reading {path.name}…", partial(read_boris, path), lambda study: folder.read(partial(choose, study))
        )


def export(session: Session, folder: Folder, window: QWidget, suffix: str) -> None:
    """Of every video in the folder."""

    def ask() -> None:
        videos, root = sorted(folder.scored.values(), key=lambda each: each.video.path), folder.root or Path.home()
        if not any(each.events for each in videos):
            return session.problem.emit("There is nothing to export: no behaviour is scored or named in this folder.")
        # Not "-events", which is the name of the survey's event list.
        title, ending = ("Export a BORIS project", "") if suffix == ".boris" else ("Export events", "-behaviours")
        if path := dialogs.ask_to_save(window, title, root / f"{root.name}{ending}{suffix}"):
            path = path if path.suffix.lower() == suffix else path.with_name(path.name + suffix)
            session.run("Exporting…", partial(export_events, videos, path, folder.ethogram), f"Exported {path}")

    folder.read(ask)
