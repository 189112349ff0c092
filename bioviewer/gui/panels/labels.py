"""The six categories, the video's labelled tracks, and its camera motion."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QPushButton, QSizePolicy, QVBoxLayout, QWidget

from bioviewer.gui.actions.camera import set_motion, suggested_motion
from bioviewer.gui.models.session import Session
from bioviewer.gui.panels.track_list import TrackList
from bioviewer.gui.widgets import button, choice, row, text
from bioviewer.gui.wording import CAMERA_MOTIONS, CATEGORIES

MOTIONS = [None, *CAMERA_MOTIONS]
TRACK_TOOLS = ("keyframe", "outside", "occluded", "split", "merge", "details", "delete_track")
MASK_TOOLS = ("first_mask", "polygon", "brush", "eraser")


class LabelsPanel(QWidget):
    def __init__(self, session: Session, actions: dict[str, QAction]) -> None:
        super().__init__()
        self._session = session
        self._labelling = labelling = session.labelling
        self.tracks = TrackList(session)
        self.camera = choice(
            ["Not labelled", *(term.name for term in CAMERA_MOTIONS.values())],
            "How the camera moves in this video  (Alt+1 to Alt+5)",
        )
        self.suggestion = QPushButton()
        self.suggestion.setToolTip(actions["camera_suggested"].toolTip())
        self.suggestion.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.suggestion.clicked.connect(actions["camera_suggested"].trigger)

        layout = QVBoxLayout(self)
        layout.setContentsMargins(10, 8, 10, 8)
        layout.setSpacing(1)
        verdicts = (button(actions[name]) for name in ("accept", "reject", "accept_all"))
        drawing = (button(actions[name], with_text=True) for name in ("new_box", "following"))
        layout.addLayout(row(*drawing, None, *verdicts, spacing=2))
        layout.addSpacing(6)
        layout.addLayout(row(text("Category", "heading"), None, button(actions["legend"])))
        for category in CATEGORIES:
            actions[category].setIcon(self.tracks.rows.badges[category])
            option = button(actions[category], with_text=True)
            option.setProperty("role", "choice")
            option.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
            layout.addWidget(option)
        layout.addSpacing(6)
        layout.addLayout(
            row(text("Tracks", "heading"), None, *(button(actions[name]) for name in TRACK_TOOLS), spacing=0)
        )
        layout.addWidget(self.tracks, 1)
        layout.addLayout(row(text("Mask", "heading"), None, *(button(actions[name]) for name in MASK_TOOLS), spacing=0))
        layout.addSpacing(8)
        layout.addLayout(row(*(button(actions[name], with_text=True) for name in ("checked", "all_checked")), None))
        layout.addSpacing(8)
        layout.addLayout(row(text("Camera motion", "heading"), None, self.camera))
        layout.addSpacing(4)
        layout.addWidget(self.suggestion)

        self.tracks.doubleClicked.connect(actions["details"].trigger)
        self.camera.activated.connect(lambda position: set_motion(session, MOTIONS[position]))
        labelling.changed.connect(self._show)
        session.detections.analysis_changed.connect(self._show_suggestion)

    def _show(self) -> None:
        labels = self._labelling.labels
        self.setEnabled(labels is not None)
        self.camera.setCurrentIndex(MOTIONS.index(labels.camera_motion if labels else None))
        self._show_suggestion()

    def _show_suggestion(self) -> None:
        motion = suggested_motion(self._session)
        self.suggestion.setText(f"Accept “{CAMERA_MOTIONS[motion].name.lower()}”  Shift+C" if motion else "")
        self.suggestion.setVisible(bool(motion))
