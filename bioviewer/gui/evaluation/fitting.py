"""The result of fitting the thresholds, and the choice of whether to use it."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QVBoxLayout, QWidget

from bioviewer.evaluation.calibration import Calibration
from bioviewer.evaluation.tables import before_and_after
from bioviewer.gui.evaluation.figures import FigureTable
from bioviewer.gui.widgets import text


class FitDialog(QDialog):
    def __init__(self, calibration: Calibration, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Thresholds fitted to your labels")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(460)
        self.verdict = text(calibration.verdict, wrap=True)
        table = FigureTable()
        table.show_table(before_and_after(calibration))
        table.setFixedHeight(76)
        table.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.use = buttons.addButton("Use and save as a preset…", QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        layout = QVBoxLayout(self)
        layout.setSpacing(12)
        for widget in (self.verdict, table, buttons):
            layout.addWidget(widget)
        if calibration.after and calibration.after.average_precision < calibration.before.average_precision:
            buttons.button(QDialogButtonBox.StandardButton.Cancel).setDefault(True)  # Return must not make it worse
