"""The thread that decodes pictures for the screen, and paces them while playing."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from threading import Condition, Semaphore, Thread

import cv2
import numpy as np
from PySide6.QtGui import QImage

from bioviewer.analysis.result import Analysis
from bioviewer.analysis.trails import Trails
from bioviewer.errors import VideoError
from bioviewer.video import Reader, Video


@dataclass(frozen=True, eq=False)
class Request:
    """Everything that decides what is on screen. A new request replaces the one before."""

    frame: int = 0
    playing: bool = False
    speed: float = 1
    loop: bool = False
    scale: float = 1
    """Screen pixels to a video pixel, up to 1: pictures are decoded no larger than they show."""
    brightness: float = 0
    contrast: float = 0
    analysis: Analysis | None = None


@dataclass(frozen=True, eq=False)
class Shown:
    """A picture and its trails travel together, so that the overlay can never lag."""

    request: Request
    frame: int
    image: QImage
    trails: Trails | None


def tone_curve(brightness: float, contrast: float) -> np.ndarray:
    """A lookup table. Brightness lifts the shadows without burning the highlights; both run from 0 to 1."""
    lifted = np.linspace(0, 1, 256) ** (1 / (1 + 2 * brightness))
    pivot = 0.15 ** (1 / (1 + 2 * brightness))  # where night footage's tones lie
    return np.rint(255 * np.clip(pivot + (lifted - pivot) * (1 + 3 * contrast), 0, 1)).astype(np.uint8)


class FrameThread:
    def __init__(self, video: Video, deliver: Callable[[Shown], None], failed: Callable[[str], None]) -> None:
        self._video = video
        self._deliver, self._failed = deliver, failed
        self._changed = Condition()
        self._request: Request | None = None
        self._closed = False
        self._room = Semaphore(2)
        self._thread = Thread(target=self._run, name="frames", daemon=True)
        self._thread.start()

    def ask(self, request: Request) -> None:
        with self._changed:
            self._request = request
            self._changed.notify()

    def taken(self) -> None:
        """Say that a delivered picture has arrived; otherwise a busy window would be buried in them."""
        self._room.release()

    def close(self) -> None:
        self._closed = True
        self.ask(Request())
        self._room.release(2)
        self._thread.join()

    def _run(self) -> None:
        served: Request | None = None
        reader: Reader | None = None
        while True:
            self._superseded(served, timeout=None)
            if self._closed or (served := self._request) is None:
                break
            try:
                reader = reader or self._video.reader()
                self._serve(reader, served)
            except VideoError as error:
                self._failed(str(error))
            except Exception as error:  # the thread must outlive it, or the picture freezes for good
                logging.exception("Showing a frame failed")
                self._failed(f"Something went wrong: {error}")
        if reader:
            reader.close()

    def _serve(self, reader: Reader, request: Request) -> None:
        video, frame = self._video, request.frame
        shown = self._prepare(reader, request, frame)
        zero = time.perf_counter() - video.times[frame] / request.speed
        while True:
            self._room.acquire()
            if self._closed:
                return
            self._deliver(shown)
            is_last = frame == video.frame_count - 1
            if not request.playing or (is_last and not request.loop):
                return
            if is_last:
                frame, zero = 0, time.perf_counter() + 1 / video.fps / request.speed
            else:
                # When late, skip frames to keep time; but not so many that a slow decoder shows nothing.
                due = video.frame_at((time.perf_counter() - zero) * request.speed)
                frame = min(max(due, frame + 1), frame + 1 + round(video.fps * request.speed / 8))
            shown = self._prepare(reader, request, frame)
            if self._superseded(request, zero + video.times[frame] / request.speed - time.perf_counter()):
                return

    def _superseded(self, request: Request | None, timeout: float | None) -> bool:
        with self._changed:
            return self._changed.wait_for(lambda: self._request is not request, timeout)

    def _prepare(self, reader: Reader, request: Request, frame: int) -> Shown:
        width, height = (max(round(side * request.scale), 2) for side in (self._video.width, self._video.height))
        picture = reader.picture(frame, (width, height))
        if request.brightness or request.contrast:
            picture = cv2.LUT(picture, tone_curve(request.brightness, request.contrast))
        image = QImage(width, height, QImage.Format.Format_RGB32)
        cv2.cvtColor(picture, cv2.COLOR_RGB2BGRA, np.frombuffer(image.bits(), np.uint8).reshape(height, width, 4))
        analysis = request.analysis
        trails = analysis.trails(frame) if analysis and frame < analysis.frames else None
        return Shown(request, frame, image, trails)
