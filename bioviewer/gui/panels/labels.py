"""The six categories, the video's labelled tracks, and its camera motion."""

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QPushButton, QSizePolicy, QVBoxLayout, QWidget

from bioviewer.gui.models.session import Session
from bioviewer.gui.panels.track_list import TrackList
from bioviewer.gui.widgets import button, choice, row, text
from bioviewer.gui.wording import CAMERA_MOTIONS, CATEGORIES
from bioviewer.labels import edits

MOTIONS = [None, *CAMERA_MOTIONS]
TRACK_TOOLS = ("keyframe", "outside", "occluded", "split", "merge", "details", "delete_track")
MASK_TOOLS = ("first_mask", "polygon", "brush", "eraser")


class LabelsPanel(QWidget):
    def __init__(self, session: Session, actions: dict[str, QAction]) -> None:
        super().__init__()
        self._session = session
        self._labelling = labelling = session.labelling
        self.tracks = TrackList(session)
        self.camera = choice(["Not labelled", *CAMERA_MOTIONS.values()], "How the camera moves in this video")
        self.suggestion = QPushButton()
        self.suggestion.setToolTip("The engine's reading of the camera's motion; it is not a label until you accept it")
        self.suggestion.clicked.connect(self._accept_suggestion)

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
        self.camera.activated.connect(self._set_camera)
        labelling.changed.connect(self._show)
        session.detections.analysis_changed.connect(self._show_suggestion)

    def _show(self) -> None:
        labels = self._labelling.labels
        self.setEnabled(labels is not None)
        self.camera.setCurrentIndex(MOTIONS.index(labels.camera_motion if labels else None))
        self._show_suggestion()

    def _show_suggestion(self) -> None:
        analysis, labels = self._session.detections.analysis, self._labelling.labels
        motion = analysis.suggested_camera_motion if analysis and labels and not labels.camera_motion else None
        self.suggestion.setText(f"Accept suggestion: {CAMERA_MOTIONS[motion].lower()}" if motion else "")
        self.suggestion.setVisible(bool(motion))

    def _accept_suggestion(self) -> None:
        if analysis := self._session.detections.analysis:
            self._set_camera(MOTIONS.index(analysis.suggested_camera_motion))

    def _set_camera(self, position: int) -> None:
        if labels := self._labelling.labels:
            self._labelling.edit("set camera motion", edits.set_camera_motion(labels, MOTIONS[position]))
