"""The timeline and the buttons under the video."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QToolButton, QVBoxLayout, QWidget

from bioviewer.gui.actions.playing import SPEEDS
from bioviewer.gui.models.session import Session
from bioviewer.gui.panels.timeline import Timeline
from bioviewer.gui.widgets import button, choice, row
from bioviewer.gui.wording import clock

BUTTONS = ("previous_detection", "step_back", "play", "step_forward", "next_detection", "loop")


class Transport(QWidget):
    def __init__(self, session: Session, actions: dict[str, QAction], lanes: QWidget) -> None:
        super().__init__()
        self._session = session
        self.timeline = Timeline(session)
        self._position = QToolButton()
        self._position.setToolTip(actions["go_to"].toolTip())
        self._position.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._position.clicked.connect(actions["go_to"].trigger)
        self._speed = choice([f"{speed:g}×" for speed in SPEEDS], "Playing speed")
        self._speed.activated.connect(lambda index: session.playback.change(speed=SPEEDS[index]))
        layout = QVBoxLayout(self)
        layout.setContentsMargins(2, 4, 2, 2)
        layout.setSpacing(2)
        layout.addWidget(self.timeline)
        layout.addWidget(lanes)
        self.buttons = row(*(button(actions[name]) for name in BUTTONS), self._speed, None, self._position, spacing=2)
        layout.addLayout(self.buttons)
        session.playback.frame_shown.connect(self._show_position)
        session.playback.changed.connect(self._show_speed)
        session.video_changed.connect(self._size_position)

    def _show_speed(self) -> None:
        self._speed.setCurrentIndex(SPEEDS.index(self._session.playback.request.speed))

    def _size_position(self) -> None:
        # A fixed size spares the window a new layout at every frame.
        if video := self._session.video:
            self._position.setText(self._words(video.frame_count - 1) + "00")
            self._position.setFixedSize(self._position.sizeHint())

    def _show_position(self) -> None:
        self._position.setText(self._words(self._session.playback.frame))

    def _words(self, frame: int) -> str:
        video = self._session.video
        assert video
        last = video.frame_count - 1
        return f"{clock(video.times[frame])} / {clock(video.times[last])}    frame {frame} / {last}"
