"""The six categories, the video's labelled tracks, and its camera motion."""

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QAction, QColor
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QPushButton, QSizePolicy, QVBoxLayout, QWidget

from bioviewer.gui import theme
from bioviewer.gui.models.display import Switch
from bioviewer.gui.models.session import Session
from bioviewer.gui.widgets import badge, button, choice, plain_tip, row, text
from bioviewer.gui.wording import CAMERA_MOTIONS, CATEGORIES
from bioviewer.labels import edits

MOTIONS = [None, *CAMERA_MOTIONS]


class LabelsPanel(QWidget):
    def __init__(self, session: Session, actions: dict[str, QAction]) -> None:
        super().__init__()
        self._session = session
        self._labelling = labelling = session.labelling
        self._badges = {c: badge(QColor(theme.CATEGORY_COLOURS[c]), term.symbol) for c, term in CATEGORIES.items()}
        self.tracks = QListWidget()
        self.tracks.setUniformItemSizes(True)
        self.tracks.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.tracks.setIconSize(QSize(16, 16))
        self.camera = choice(["Not labelled", *CAMERA_MOTIONS.values()], "How the camera moves in this video")
        self.suggestion = QPushButton()
        self.suggestion.setToolTip("The engine's reading of the camera's motion; it is not a label until you accept it")
        self.suggestion.clicked.connect(self._accept_suggestion)
        self._status = text(role="muted", wrap=True)

        layout = QVBoxLayout(self)
        layout.setContentsMargins(10, 8, 10, 8)
        layout.setSpacing(1)
        layout.addLayout(row(*(button(actions[name], with_text=True) for name in ("new_box", "accept")), None))
        layout.addSpacing(10)
        layout.addWidget(text("Category", "heading"))
        for category in CATEGORIES:
            actions[category].setIcon(self._badges[category])
            option = button(actions[category], with_text=True)
            option.setProperty("role", "choice")
            option.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
            layout.addWidget(option)
        layout.addSpacing(8)
        tools = [button(actions[name]) for name in ("keyframe", "outside", "occluded", "delete_track")]
        layout.addLayout(row(text("Tracks", "heading"), None, *tools, spacing=0))
        layout.addWidget(self.tracks)
        layout.addSpacing(8)
        layout.addLayout(row(*(button(actions[name], with_text=True) for name in ("checked", "all_checked")), None))
        layout.addSpacing(8)
        layout.addLayout(row(text("Camera motion", "heading"), None, self.camera))
        layout.addSpacing(4)
        layout.addWidget(self.suggestion)
        layout.addSpacing(8)
        layout.addWidget(self._status)

        self.tracks.currentRowChanged.connect(self._choose)
        self.camera.activated.connect(self._set_camera)
        labelling.changed.connect(self._show)
        labelling.selection_changed.connect(self._show_selection)
        session.detections.analysis_changed.connect(self._show_suggestion)
        labelling.saved.connect(self._show_status)

    def _show(self) -> None:
        labels = self._labelling.labels
        self.setEnabled(labels is not None)
        with QSignalBlocker(self.tracks):
            self.tracks.clear()
            for track in labels.tracks if labels else ():
                words = f"Track {track.id}   frames {track.first_frame}–{track.last_frame}"
                item = QListWidgetItem(self._badges[track.category], words, self.tracks)
                item.setToolTip(CATEGORIES[track.category].name)
        self.camera.setCurrentIndex(MOTIONS.index(labels.camera_motion if labels else None))
        self._show_selection()
        self._show_status()
        self._show_suggestion()

    def _show_suggestion(self) -> None:
        analysis, labels = self._session.detections.analysis, self._labelling.labels
        motion = analysis.suggested_camera_motion if analysis and labels and not labels.camera_motion else None
        self.suggestion.setText(f"Accept suggestion: {CAMERA_MOTIONS[motion].lower()}" if motion else "")
        self.suggestion.setVisible(bool(motion))

    def _accept_suggestion(self) -> None:
        if analysis := self._session.detections.analysis:
            self._set_camera(MOTIONS.index(analysis.suggested_camera_motion))

    def _show_selection(self) -> None:
        labels, selected = self._labelling.labels, self._labelling.selected
        with QSignalBlocker(self.tracks):
            self.tracks.setCurrentRow(labels.tracks.index(selected) if labels and selected else -1)

    def _show_status(self) -> None:
        store, video = self._labelling.store, self._session.video
        if not store or not video:
            return
        where = "beside the video" if store.path.parent == video.path.parent else "in bioviewer's own folder"
        self._status.setText("Saving…" if self._labelling.unsaved else f"Saved automatically, {where}.")
        self._status.setToolTip(plain_tip(str(store.path)))

    def _choose(self, position: int) -> None:
        if (labels := self._labelling.labels) and position >= 0:
            self._labelling.select((track := labels.tracks[position]).id)
            self._session.display.set(Switch.LABELS, True)
            if track.at(self._session.playback.frame).outside:
                self._session.playback.seek(track.first_frame)

    def _set_camera(self, position: int) -> None:
        if labels := self._labelling.labels:
            self._labelling.edit("set camera motion", edits.set_camera_motion(labels, MOTIONS[position]))
