"""The status bar, and the banner that reports problems without getting in the way."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QProgressBar, QPushButton, QStatusBar, QToolButton

from bioviewer.gui.models.session import Session
from bioviewer.gui.widgets import Elided, button, plain_tip, row, text

NOTICE_MS = 6000


class StatusBar(QStatusBar):
    def __init__(self, session: Session, actions: dict[str, QAction]) -> None:
        super().__init__(sizeGripEnabled=False)
        self._session = session
        self.summary, self.saving, self._facts = Elided(), text(role="muted"), text(role="muted")
        self._is_about_opening = False
        self._progress = QProgressBar(maximum=100, textVisible=False)
        self._progress.setFixedSize(140, 6)
        self._stop = button(actions["stop"])
        self.addWidget(self.summary, 1)
        for widget in (self._progress, self._stop, self.saving, self._facts):
            self.addPermanentWidget(widget)
        self.saving.setContentsMargins(8, 0, 12, 0)
        self.setMinimumHeight(30)
        detections = session.detections
        for signal in (
            session.busy_changed,
            session.video_changed,
            detections.scores_changed,
            session.reviewing.changed,
        ):
            signal.connect(self._show)
        detections.progress_changed.connect(self._show_progress)
        for signal in (session.labelling.changed, session.labelling.saved, session.following.changed):
            signal.connect(self._show_saving)
        session.notice.connect(self._notify)
        session.busy_changed.connect(lambda: self.clearMessage() if session.busy else None)
        session.video_changed.connect(self._drop_notice)
        self._show_progress()

    def _notify(self, words: str) -> None:
        self._is_about_opening = bool(self._session.busy)
        self.showMessage(words, NOTICE_MS)

    def _drop_notice(self) -> None:
        """What was said of the last video would pass for this one's."""
        if not self._is_about_opening:
            self.clearMessage()
        self._is_about_opening = False

    def _show_saving(self) -> None:
        labelling, video, words = self._session.labelling, self._session.video, ""
        if video and labelling.store and labelling.labels:
            where = "beside the video" if labelling.store.path.parent == video.path.parent else "in the data folder"
            words = "Saving…" if labelling.unsaved else "" if labelling.labels.is_empty else f"Labels saved {where}"
            self.saving.setToolTip(plain_tip(str(labelling.store.path)))
        self.saving.setText("Following the object…" if self._session.following.is_busy else words)

    def _show_progress(self) -> None:
        progress = self._session.detections.progress
        self._progress.setValue(round(100 * (progress or 0)))
        if (progress is None) != self._progress.isHidden():
            for widget in (self._progress, self._stop):
                widget.setVisible(progress is not None)
            self._show()

    def _show(self) -> None:
        video, detections = self._session.video, self._session.detections
        analysis, scores = detections.analysis, detections.scores
        state = "Analysing" if detections.progress is not None else "Analysis stopped"
        words = f"{state}…" if video else ""
        if analysis and scores:
            summary = self._session.reviewing.summary()
            words = summary[0].upper() + summary[1:] if analysis.finished else f"{state}: {summary}"
        self.summary.setText(self._session.busy or words)
        self._facts.setText(f"{video.width}×{video.height}  ·  {video.fps:.4g} fps" if video else "")


class Banner(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setObjectName("banner")
        self.setVisible(False)
        self.message = text(wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        dismiss = QToolButton()
        dismiss.setText("Dismiss")
        dismiss.clicked.connect(self.hide)
        self.ways: list[QPushButton] = []
        self._row = layout = row(self.message, dismiss)
        layout.setStretch(0, 1)
        layout.setContentsMargins(12, 4, 6, 4)
        self.setLayout(layout)
        self._session = session
        self._has_warned = False
        session.problem.connect(self.say)
        session.offer.connect(self.say)
        session.video_changed.connect(self._reset)
        session.detections.analysis_changed.connect(self._warn_of_footage)

    def say(self, words: str, ways: dict[str, Callable[[], object]] | None = None) -> None:
        self.message.setText(words)
        while self.ways:
            self.ways[-1].hide()
            self.ways.pop().deleteLater()
        for title, go in (ways or {}).items():
            self.ways.append(way := QPushButton(title))
            way.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            way.clicked.connect(partial(self._take, go))
            self._row.insertWidget(len(self.ways), way)
        self.show()

    def _take(self, go: Callable[[], object], _: bool = False) -> None:
        self.hide()
        go()

    def _reset(self) -> None:
        self.hide()
        self._has_warned = False

    def _warn_of_footage(self) -> None:
        analysis = self._session.detections.analysis
        if analysis and not self._has_warned and self.isHidden() and (analysis.incomplete or analysis.too_sparse):
            self._has_warned = True
            self.say(
                "This video is incomplete: it is cut short or damaged. The frames it has are analysed."
                if analysis.incomplete
                else "The frames are too few or too far apart to show a gait, so animals may be missed."
            )
