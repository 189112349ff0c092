"""The thread that decodes pictures for the screen, and paces them while playing."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from threading import Condition, Semaphore, Thread

import cv2
import numpy as np
from PySide6.QtGui import QImage

from bioviewer.analysis.result import Analysis
from bioviewer.analysis.trails import Trails
from bioviewer.errors import Cancelled, VideoError
from bioviewer.video import Video
from bioviewer.video.browsing import Browser, browse

STAND_IN_SECONDS = 0.06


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
    scrubbing: bool = False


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
        self._on_screen = 0
        self._fetching: Thread | None = None
        self._fetched = False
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
        if fetching := self._fetching:
            fetching.join()

    def _run(self) -> None:
        served: Request | None = None
        browser: Browser | None = None
        while True:
            with self._changed:
                while self._request is served and not self._fetched:
                    self._changed.wait()
                is_repeat, served, self._fetched = self._request is served, self._request, False
            if self._closed or served is None:
                break
            try:
                browser = browser or browse(self._video)
                # Trails that come late are for a frame at rest; playing picks them up by itself.
                if not (is_repeat and served.playing) and self._approach(browser, served):
                    self._serve(browser, served)
                while self._request is served and not self._fetched and browser.look_around(self._on_screen):
                    pass
            except VideoError as error:
                self._failed(str(error))
            except Exception as error:  # the thread must outlive it, or the picture freezes for good
                logging.exception("Showing a frame failed")
                self._failed(f"Something went wrong: {error}")
        if browser:
            browser.close()

    def _approach(self, browser: Browser, request: Request) -> bool:
        """Decode towards a distant frame; False if another was asked for meanwhile."""
        frame, due = request.frame, 0.0
        while not browser.is_near(frame):
            if request.scrubbing and time.perf_counter() >= due:
                if abs((nearby := browser.stand_in(frame)) - frame) < abs(self._on_screen - frame):
                    self._send(self._prepare(browser, replace(request, frame=nearby), nearby))
                due = time.perf_counter() + STAND_IN_SECONDS
            if self._request is not request:
                return False
            browser.approach(frame)
        return True

    def _send(self, shown: Shown) -> None:
        if not self._closed:
            self._room.acquire()
        if not self._closed:
            self._on_screen = shown.frame
            self._deliver(shown)

    def _serve(self, browser: Browser, request: Request) -> None:
        video, frame = self._video, request.frame
        shown = self._prepare(browser, request, frame)
        zero = time.perf_counter() - video.times[frame] / request.speed
        while not self._closed:
            self._send(shown)
            is_last = frame == video.frame_count - 1
            if not request.playing or (is_last and not request.loop):
                return
            if is_last:
                frame, zero = 0, time.perf_counter() + 1 / video.fps / request.speed
            else:
                # When late, skip frames to keep time; but not so many that a slow decoder shows nothing.
                due = video.frame_at((time.perf_counter() - zero) * request.speed)
                frame = min(max(due, frame + 1), frame + 1 + round(video.fps * request.speed / 8))
            shown = self._prepare(browser, request, frame)
            if self._superseded(request, zero + video.times[frame] / request.speed - time.perf_counter()):
                return

    def _superseded(self, request: Request, timeout: float) -> bool:
        with self._changed:
            return self._changed.wait_for(lambda: self._request is not request, timeout)

    def _prepare(self, browser: Browser, request: Request, frame: int) -> Shown:
        width, height = (max(round(side * request.scale), 2) for side in (self._video.width, self._video.height))
        picture = browser.picture(frame, (width, height))
        if request.brightness or request.contrast:
            picture = cv2.LUT(picture, tone_curve(request.brightness, request.contrast))
        image = QImage(width, height, QImage.Format.Format_RGB32)
        cv2.cvtColor(picture, cv2.COLOR_RGB2BGRA, np.frombuffer(image.bits(), np.uint8).reshape(height, width, 4))
        return Shown(request, frame, image, self._trails(request.analysis, frame))

    def _trails(self, analysis: Analysis | None, frame: int) -> Trails | None:
        """Trails that the cache has lost are made again on another thread, so that the picture need not wait."""
        if not analysis or frame >= analysis.frames:
            return None
        if analysis.has_trails_at_hand(frame):
            return analysis.trails(frame)
        if not self._fetching:
            self._fetching = fetching = Thread(target=self._fetch, args=(analysis, frame), name="trails")
            fetching.start()
        return None

    def _fetch(self, analysis: Analysis, frame: int) -> None:
        def check(_: int) -> None:
            if self._closed:
                raise Cancelled("The video was closed.")

        try:
            analysis.fetch_trails(frame, check)
        except (Cancelled, VideoError):
            return  # and it is not tried again
        with self._changed:
            self._fetching, self._fetched = None, True
            self._changed.notify()
