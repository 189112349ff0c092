"""Which frame is wanted, which is on screen, and whether the video is playing."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from bioviewer.gui.models.frames import FrameThread, Request, Shown
from bioviewer.video import Video


class Playback(QObject):
    frame_shown = Signal()
    changed = Signal()
    failed = Signal(str)
    _arrived = Signal(object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.video: Video | None = None
        self.request = Request()
        self.shown: Shown | None = None
        self.wanted = 0
        """Runs ahead of `frame` while a seek is under way, so that quick steps add up."""
        self._thread: FrameThread | None = None
        self._arrived.connect(self._show)

    @property
    def frame(self) -> int:
        """The frame on screen: what overlays, cursors and label edits all refer to."""
        return self.shown.frame if self.shown else 0

    @property
    def time(self) -> float:
        return float(self.video.times[self.frame]) if self.video else 0

    def set_video(self, video: Video | None) -> None:
        if self._thread:
            self._thread.close()
        self.video, self.shown, self.wanted, self._thread = video, None, 0, None
        if video:
            self._thread = FrameThread(video, lambda shown: self._arrived.emit(video, shown), self.failed.emit)
        self.change(playing=False, analysis=None)

    def change(self, *, scrubbing: bool = False, **changes: Any) -> None:
        """Change fields of the `Request`, staying at the same frame."""
        self.request = replace(self.request, frame=self.wanted, scrubbing=scrubbing, **changes)
        if self._thread:
            self._thread.ask(self.request)
        self.changed.emit()

    def seek(self, frame: int, *, scrubbing: bool = False) -> None:
        """While `scrubbing`, frames nearby are shown, each as itself, until this one has been decoded."""
        if self.video:
            self.wanted = min(max(int(frame), 0), self.video.frame_count - 1)
            self.change(scrubbing=scrubbing)

    def step(self, frames: int) -> None:
        self.play(False)
        self.seek(self.wanted + frames)

    def play(self, playing: bool) -> None:
        if self.video and playing != self.request.playing:
            if playing and self.wanted == self.video.frame_count - 1:
                self.wanted = 0
            self.change(playing=playing)

    def _show(self, video: Video, shown: Shown) -> None:
        if video is not self.video or not self._thread:
            return
        self._thread.taken()
        is_current = shown.request is self.request
        # While scrubbing, a late picture is better than none; after a pause it would be a jump.
        if is_current or shown.frame == shown.request.frame:
            self.shown = shown
            self.frame_shown.emit()
        if is_current:
            self.wanted = shown.frame
            if shown.frame == video.frame_count - 1 and not self.request.loop:
                self.play(False)
