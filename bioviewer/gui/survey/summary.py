"""The survey as a data set, and its split into training and test videos."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QPushButton, QSpinBox, QTabWidget, QVBoxLayout, QWidget

from bioviewer.errors import LabelError
from bioviewer.gui.evaluation.figures import FigureTable
from bioviewer.gui.models.session import Session
from bioviewer.gui.widgets import row, text
from bioviewer.labels.project import Split
from bioviewer.survey.ranking import rank
from bioviewer.survey.splitting import USUAL_TEST_SHARE, assigned, make_split
from bioviewer.survey.summary import Labelled, summarise

ABOUT_SPLIT = "Training and fitting use the training videos, and evaluating uses the test videos."
ABOUT_OBJECTS = "Give labelled objects a species and a mode of locomotion, and they are counted here."


class SummaryDialog(QDialog):
    def __init__(self, session: Session, labelled: dict[int, Labelled], parent: QWidget) -> None:
        super().__init__(parent)
        assert session.survey.listing
        self._project, self._listing, self._labelled = session.project, session.survey.listing, labelled
        self.setWindowTitle("The survey as a data set")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(820, 640)
        self.tabs, self.tables = QTabWidget(documentMode=True), dict[str, FigureTable]()
        self.share = QSpinBox(minimum=1, maximum=90, value=round(100 * USUAL_TEST_SHARE), suffix=" %")
        self.by_camera = QCheckBox("Keep each camera on one side")
        self.by_camera.setToolTip("A test on cameras that training has never seen is the fairer one")
        self.by_camera.setEnabled(len(set(self._listing.cameras)) > 1)
        self.by_camera.setChecked(len(set(self._listing.cameras)) >= 1 / USUAL_TEST_SHARE)
        self.split, self.unsplit, close = (QPushButton(title) for title in ("Split", "Remove the split", "Close"))
        close.setDefault(True)
        self.note = text(ABOUT_SPLIT, "muted", wrap=True)
        self.split.clicked.connect(self._split)
        self.unsplit.clicked.connect(lambda: self._assign({}))
        close.clicked.connect(self.accept)
        layout = QVBoxLayout(self)
        layout.setSpacing(10)
        layout.addWidget(self.tabs, 1)
        layout.addWidget(self.note)
        controls = text("Test set", "heading"), self.share, self.by_camera, self.split, self.unsplit, None, close
        layout.addLayout(row(*controls, spacing=10))
        self._show()

    def _split(self) -> None:
        share, by_camera = self.share.value() / 100, self.by_camera.isChecked()
        try:
            self._assign(make_split(self._ranking, self._labelled, share, by_camera=by_camera))
        except LabelError as error:
            self.note.setText(str(error))

    def _assign(self, splits: dict[str, Split]) -> None:
        project = assigned(self._project.value, self._listing.names, None)
        self._project.edit("change the split", project.changed(splits=project.splits | splits))
        self.note.setText(ABOUT_SPLIT)
        self._show()

    def _show(self) -> None:
        self._ranking = rank(self._listing, self._project.value)
        for name, table in summarise(self._ranking, self._labelled).items():
            if name not in self.tables:
                self.tables[name] = FigureTable()
                empty = text(ABOUT_OBJECTS, "muted")
                empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
                self.tabs.addTab(self.tables[name] if table.rows else empty, table.title)
            self.tables[name].show_table(table)
        self.unsplit.setEnabled(bool(self._project.value.splits))
