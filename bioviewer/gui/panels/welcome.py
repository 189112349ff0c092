"""What the window shows before a video is open."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QIcon
from PySide6.QtWidgets import QLabel, QListWidget, QListWidgetItem, QVBoxLayout, QWidget

from bioviewer.files import bundled
from bioviewer.gui.models.session import Session
from bioviewer.gui.widgets import button, plain_tip, row, text

CENTRED = Qt.AlignmentFlag.AlignHCenter


class Welcome(QWidget):
    def __init__(self, session: Session, actions: dict[str, QAction]) -> None:
        super().__init__()
        self.setObjectName("welcome")
        self._session = session
        logo = QLabel()
        logo.setPixmap(QIcon(str(bundled("icons/bioviewer.svg"))).pixmap(88))
        self.open, self.folder, self.demo = (
            button(actions[name], with_text=True) for name in ("open", "open_folder", "demo")
        )
        self.open.setProperty("role", "primary")
        for each in (self.open, self.folder, self.demo):
            each.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextOnly)
        self._hint = text(role="muted")
        self._heading = text("Recent", "heading")
        self.recent = QListWidget()
        self.recent.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.recent.setCursor(Qt.CursorShape.PointingHandCursor)
        for signal in (self.recent.itemClicked, self.recent.itemActivated):
            signal.connect(lambda item: session.open(session.recent[self.recent.row(item)]))

        layout = QVBoxLayout(self)
        layout.setSpacing(8)
        layout.addStretch(2)
        tagline = text("Finds animals and people on the move, from motion alone.", "tagline")
        for widget in (logo, text("bioviewer", "title"), tagline):
            layout.addWidget(widget, alignment=CENTRED)
        layout.addSpacing(18)
        layout.addLayout(row(None, self.open, self.folder, self.demo, None, spacing=10))
        layout.addWidget(self._hint, alignment=CENTRED)
        layout.addSpacing(18)
        for part in (self._heading, self.recent):
            part.setFixedWidth(440)
            layout.addWidget(part, alignment=CENTRED)
        layout.addStretch(3)
        session.video_changed.connect(self._show_recent)
        session.survey.opened.connect(self._show_recent)
        session.busy_changed.connect(self._show_hint)
        self._show_recent()
        self._show_hint()

    def _show_hint(self) -> None:
        self._hint.setText(self._session.busy or "or drop a video, or a folder of videos or numbered images, here")

    def _show_recent(self) -> None:
        self.recent.clear()
        for path in self._session.recent:
            QListWidgetItem(f"{path.name}   ·   {path.parent.name}", self.recent).setToolTip(plain_tip(str(path)))
        self.recent.setFixedHeight(self.recent.count() * max(self.recent.sizeHintForRow(0), 0) + 6)
        for widget in (self._heading, self.recent):
            widget.setVisible(self.recent.count() > 0)
