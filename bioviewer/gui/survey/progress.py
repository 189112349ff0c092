"""How the survey's analysis or export is getting on, in the status bar."""

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QWidget

from bioviewer.gui.survey.columns import duration
from bioviewer.gui.survey.surveying import Surveying
from bioviewer.gui.widgets import button, row, text
from bioviewer.survey.reviewing import Shelf

STEPS = 1000


class SurveyProgress(QWidget):
    def __init__(self, survey: Surveying, actions: dict[str, QAction]) -> None:
        super().__init__()
        self._survey = survey
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Preferred)  # else a notice shifts it
        self.words = text(role="muted")
        self._bar = QProgressBar(maximum=STEPS, textVisible=False)
        self._bar.setFixedSize(140, 6)
        self.pause, self.stop = button(actions["pause_survey"]), button(actions["stop_export"])
        self.setLayout(row(self.words, self._bar, self.pause, self.stop))
        for signal in (survey.running.changed, survey.exporting.changed):
            signal.connect(self.refresh)

    def refresh(self) -> None:
        survey, running, exporting = self._survey, self._survey.running, self._survey.exporting
        waiting = int(survey.shelves[Shelf.WAITING].sum()) if survey.ranking else 0
        self.setVisible(bool(exporting.doing or (waiting and (running.active or running.paused))))
        self.pause.setVisible(not exporting.doing)
        self.stop.setVisible(bool(exporting.doing))
        if exporting.doing:
            self.words.setText(exporting.doing)
            self._bar.setValue(round(STEPS * exporting.share))
        elif waiting:
            total, left = len(survey.paths), running.seconds_left
            words = f"{'Paused' if running.paused else 'Analysing the survey'}: {total - waiting:,} of {total:,} done"
            if left is not None:
                words += f", about {duration(left)} left" if left >= 60 else ", under a minute left"
            self.words.setText(words)
            self._bar.setValue(round(STEPS * (total - waiting + sum(running.shares.values())) / total))
