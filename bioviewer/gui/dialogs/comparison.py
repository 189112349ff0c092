"""The open labels beside someone else's, with the disagreements to step through."""

from pathlib import Path

from PySide6.QtCore import QEvent, QModelIndex, QPoint, QStringListModel, Qt
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import QDialog, QListView, QPushButton, QVBoxLayout, QWidget

from bioviewer.ethogram.coders import describe_events
from bioviewer.evaluation.agreement import Agreement, Disagreement, Kind, compare_labels
from bioviewer.gui.actions import dialogs
from bioviewer.gui.models.display import Switch
from bioviewer.gui.models.session import Session
from bioviewer.gui.widgets import row, text
from bioviewer.labels.model import Labels
from bioviewer.labels.storage import read_labels
from bioviewer.wording import counted

KINDS = {
    Kind.ONLY_FIRST: "only yours has track {0}",
    Kind.ONLY_SECOND: "only theirs has track {1}",
    Kind.BOX: "the boxes of your track {0} and their {1} differ",
    Kind.CATEGORY: "the categories of your track {0} and their {1} differ",
}


def compare_with_file(session: Session, window: QWidget) -> None:
    assert session.video
    if path := dialogs.ask_to_open(window, "Compare with", session.video.path.parent, "Label files (*.json)"):
        compare_with(session, window, path)


def compare_with(session: Session, window: QWidget, path: Path) -> None:
    video, ours = session.video, session.labelling.labels
    if not ours or not video:
        return

    def work() -> tuple[Labels, Agreement, str]:
        return (theirs := read_labels(path)), compare_labels(ours, theirs), describe_events(ours, theirs, video.times)

    def done(result: tuple[Labels, Agreement, str]) -> None:
        if session.video is video:
            for earlier in window.findChildren(Comparison):
                earlier.close()
            Comparison(session, path, *result, window).show()

    session.run("Comparing…", work, done)


class Comparison(QDialog):
    def __init__(
        self, session: Session, path: Path, theirs: Labels, agreement: Agreement, events: str, window: QWidget
    ) -> None:
        super().__init__(window, Qt.WindowType.Tool)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(f"Compared with {path.name}")
        self._session, self._disagreements = session, agreement.disagreements
        self.summary = text(f"{agreement.summary()} {events}".strip(), wrap=True)
        self.list = QListView(uniformItemSizes=True)
        self.list.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.list.setModel(QStringListModel([_words(each) for each in self._disagreements], self))
        self.list.selectionModel().currentChanged.connect(self._visit)
        again = QPushButton("Compare again", autoDefault=False)
        again.clicked.connect(lambda: compare_with(session, window, path))
        count = len(self._disagreements)
        layout = QVBoxLayout(self)
        layout.addWidget(self.summary)
        layout.addWidget(text(counted(count, "disagreement") if count else "No disagreements", "heading"))
        layout.addWidget(self.list)
        layout.addLayout(row(text("↑ and ↓ step. Their boxes are white.", "muted"), None, again))
        self.resize(380, 300)
        self.move(window.geometry().bottomRight() - self.rect().bottomRight() - QPoint(4, 56))
        session.display.set(Switch.LABELS, True)
        session.display.compare_with(theirs)
        session.video_changed.connect(self.close)
        self.finished.connect(lambda: session.display.compare_with(None))

    def event(self, event: QEvent) -> bool:
        is_escape = isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape
        if is_escape and event.type() == QEvent.Type.ShortcutOverride:
            event.accept()  # a tool window shares the main window's shortcuts, and there Esc deselects
            return True
        return super().event(event)

    def showEvent(self, event: QShowEvent) -> None:
        self.activateWindow()  # a tool window is not given the keys by itself
        self.list.setFocus()
        self.list.setCurrentIndex(self.list.model().index(0, 0))

    def _visit(self, index: QModelIndex) -> None:
        chosen = self._disagreements[index.row()]
        self._session.playback.play(False)
        self._session.playback.seek(chosen.first_frame)
        self._session.labelling.select(chosen.tracks[0])


def _words(each: Disagreement) -> str:
    frames = f"{each.first_frame}–{each.last_frame}" if each.last_frame > each.first_frame else each.first_frame
    return f"{frames}:  {KINDS[each.kind].format(*each.tracks)}"
