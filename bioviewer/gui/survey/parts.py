"""Everything that the main window shows of a survey, put together."""

from PySide6.QtWidgets import QMainWindow, QMenu, QStatusBar

from bioviewer.gui.actions.command import Actions
from bioviewer.gui.models.session import Session
from bioviewer.gui.survey.commands import commands, export_command, export_commands
from bioviewer.gui.survey.keys import KeyGuard
from bioviewer.gui.survey.page import SurveyPage
from bioviewer.gui.survey.progress import SurveyProgress
from bioviewer.gui.survey.review_bar import DECIDING, ReviewBar
from bioviewer.gui.survey.table import VideoTable
from bioviewer.survey.exports import LABEL_EXPORTS


class SurveyParts:
    def __init__(self, session: Session, actions: Actions, window: QMainWindow, status: QStatusBar) -> None:
        survey, table, exports = session.survey, VideoTable(session.survey), QMenu("Export the survey", window)
        self._survey = survey
        self.menu = QMenu("&Survey", window.menuBar())
        window.menuBar().insertMenu(window.menuBar().actions()[1], self.menu)
        known = set(actions)
        actions.fill(self.menu, commands(session, table, window))
        actions.fill(exports, export_commands(session, window))
        actions.fill(exports.addMenu("Labels as"), [export_command(session, window, to) for to in LABEL_EXPORTS])
        self.menu.addMenu(exports)
        names = [name for name in actions if name not in known] + ["close", "analyse"]

        def refresh() -> None:
            actions.refresh(*names)

        refresh()
        for name in DECIDING:
            actions[name].setAutoRepeat(False)  # a key held down must not decide about videos unseen
        self.page, self.bar = SurveyPage(session, actions, table, exports), ReviewBar(session, actions)
        self.progress = SurveyProgress(survey, actions)
        status.insertPermanentWidget(1, self.progress)
        self.progress.refresh()
        KeyGuard(window)
        for signal in (
            survey.ranked,
            survey.stepping.changed,
            survey.exporting.changed,
            session.busy_changed,
            table.selectionModel().selectionChanged,
        ):
            signal.connect(refresh)

    @property
    def is_idle(self) -> bool:
        """Whether the table has all its results and thumbnails."""
        survey = self._survey
        return survey.is_ranked and not survey.running.active and self.page.table.thumbnails.is_idle
