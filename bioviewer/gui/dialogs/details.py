"""A track's species, mode of locomotion and notes."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QFormLayout, QPlainTextEdit, QWidget

from bioviewer.gui.models.session import Session
from bioviewer.gui.widgets import text
from bioviewer.labels import edits
from bioviewer.labels.track import Track
from bioviewer.vocabulary import MODES, SPECIES

WORDS = {"species": SPECIES, "mode": MODES}


class Details(QDialog):
    def __init__(self, session: Session, track: Track, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(f"Track {track.id}")
        self._session, self._id = session, track.id
        self.fields = {name: QComboBox(editable=True) for name in WORDS}
        self.notes = QPlainTextEdit(tabChangesFocus=True)
        self.notes.setPlainText(track.notes)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        form = QFormLayout(self)
        for name, field in self.fields.items():
            field.addItems([*self._own_words(name), *WORDS[name]])
            field.setCurrentText(getattr(track, name))
            if line := field.lineEdit():
                line.returnPressed.connect(self.accept, Qt.ConnectionType.QueuedConnection)  # even while completing
            form.addRow(name.title(), field)
        form.addRow("", text("Choose a word or type your own; it is offered from then on.", "muted"))
        form.addRow("Notes", self.notes)
        if track.class_name:
            form.addRow("Imported as", text(track.class_name))
        form.addRow(buttons)
        self.resize(420, 250)

    def accept(self) -> None:
        labelling, words = self._session.labelling, {name: f.currentText().strip() for name, f in self.fields.items()}
        for name, word in words.items():
            if word and word not in (*WORDS[name], *self._own_words(name)):
                self._session.preferences.setValue(f"words/{name}", [word, *self._own_words(name)])
        if labelling.labels and (track := labelling.labels.track(self._id)):
            described = edits.change_track(labelling.labels, track, notes=self.notes.toPlainText(), **words)
            labelling.edit("describe track", described)
        super().accept()

    def _own_words(self, name: str) -> list[str]:
        words = self._session.preferences.value(f"words/{name}", [], list)
        assert isinstance(words, list)
        return words
