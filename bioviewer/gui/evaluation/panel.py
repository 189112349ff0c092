"""Choose what to judge, read the figures, visit the mistakes, and fit the thresholds."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QModelIndex
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QPushButton, QVBoxLayout, QWidget

from bioviewer.evaluation import tables
from bioviewer.evaluation.calibration import Calibration, calibrate
from bioviewer.evaluation.saving import save_evaluation
from bioviewer.gui.actions import dialogs
from bioviewer.gui.evaluation.figures import FigureTable, PrecisionRecall
from bioviewer.gui.evaluation.fitting import FitDialog
from bioviewer.gui.models.session import Session
from bioviewer.gui.widgets import choice, row, text
from bioviewer.labels.project import Split

HINT = "Label a video, mark its frames as checked (J), and press Evaluate. Only checked frames count."
FOLDER = "evaluation"
SCOPES = {"This video": None, "Its folder": None, "Training set": Split.TRAIN, "Test set": Split.TEST}


class EvaluationPanel(QWidget):
    def __init__(self, session: Session, actions: dict[str, QAction]) -> None:
        super().__init__()
        self._session, self._model, self._actions = session, session.evaluating, actions
        self._masks: Path | None = None
        self.scope = choice(list(SCOPES), "What to judge; a survey makes the training and test sets")
        self.truth = choice(["My boxes", "Masks…"], "Your labels, or a folder with a subfolder of masks for each video")
        self.all_methods = QCheckBox("All methods")
        self.all_methods.setToolTip("Judge the methods side by side; the learned one too, once it has a model")
        self.run, self.fit, self.save = map(QPushButton, ("Evaluate", "Fit thresholds to my labels", "Save…"))
        self.save.setToolTip("Save every table and plot in a folder")
        self.message = text(HINT, "muted", wrap=True)
        self._plot, self.table = PrecisionRecall(), FigureTable(narrow=True)
        self.kind = choice([table({}).title for table in tables.TABLES.values()], "Which figures to show")

        layout = QVBoxLayout(self)
        layout.setContentsMargins(10, 8, 10, 8)
        layout.addLayout(row(self.scope, self.truth, None, self.run))
        for widget, stretch in (
            (self.all_methods, 0),
            (self.message, 0),
            (self._plot, 4),
            (self.kind, 0),
            (self.table, 4),
        ):
            layout.addWidget(widget, stretch)
        layout.addLayout(row(self.fit, None, self.save))

        self.truth.activated.connect(self._choose_truth)
        self.run.clicked.connect(self._run)
        self.fit.clicked.connect(self._fit)
        self.save.clicked.connect(self._save)
        self.kind.currentIndexChanged.connect(lambda index: self._model.show_table([*tables.TABLES.values()][index]))
        self.table.clicked.connect(self._visit)
        self._model.changed.connect(self._show)
        session.labelling.saved.connect(self._keep_up)
        session.ignoring.changed.connect(self._keep_up)
        session.detections.reanalysed.connect(self._keep_up)
        self._show()

    def _run(self) -> None:
        session, detections = self._session, self._session.detections
        if (video := session.video) and session.labelling.save():
            methods = list(detections.settings_of.values()) if self.all_methods.isChecked() else [detections.settings]
            path = (session.survey.folder or video.path.parent) if self.scope.currentIndex() else video.path
            self._model.run(
                path, methods, self._masks, video.fps if video.path.is_dir() else None, SCOPES[self.scope.currentText()]
            )

    def _keep_up(self) -> None:
        if self._model.figures:
            self._run()

    def _choose_truth(self, index: int) -> None:
        video = self._session.video
        self._masks = (
            dialogs.ask_for_folder(self, "The folder of masks", video.path.parent) if index and video else None
        )
        self.truth.setCurrentIndex(int(self._masks is not None))

    def _show(self) -> None:
        figures, progress = self._model.figures, self._model.progress
        words = self._model.message or HINT
        judgement = figures and figures.judgements.get(self._session.detections.settings.method)
        if figures and judgement:
            _, _, precision, recall, *_ = figures.summary.cells[list(figures.judgements.values()).index(judgement)]
            words += f" Boxes at the threshold: precision {precision}, recall {recall}."
        self.message.setText(words if progress is None else f"Analysing… {progress:.0%}")
        self.fit.setEnabled(bool(judgement and judgement.settings.factors) and self._model.split is not Split.TEST)
        self.save.setEnabled(bool(figures))
        if progress is None:
            self._plot.show_curves(figures.judgements if figures else {})
            self.table.show_table(figures.table if figures else None)

    def _visit(self, index: QModelIndex) -> None:
        if (figures := self._model.figures) and figures.table.title == tables.mistakes({}).title:
            method, mistake = [(name, m) for name, j in figures.judgements.items() for m in j.mistakes][index.row()]
            self._session.detections.use_method(method)
            self._session.visit(self._model.videos[mistake.video].video, mistake.first_frame, mistake.track)

    def _fit(self) -> None:
        if figures := self._model.figures:
            judgement = figures.judgements[self._session.detections.settings.method]
            self._session.run("Fitting the thresholds…", partial(calibrate, judgement), self._offer)

    def _offer(self, calibration: Calibration) -> None:
        dialog = FitDialog(calibration, self)
        dialog.accepted.connect(lambda: self._session.detections.use(calibration.settings))
        dialog.accepted.connect(self._actions["save_preset"].trigger)
        dialog.open()

    def _save(self) -> None:
        figures, video = self._model.figures, self._session.video
        if figures and video and (folder := dialogs.ask_for_folder(self, "Save the evaluation in", video.path.parent)):
            if folder.name != FOLDER and any(folder.glob("*")):  # a dozen files would be lost among the others
                folder /= FOLDER
            self._session.run("Saving…", partial(save_evaluation, figures.judgements, folder), f"Saved in {folder}")
