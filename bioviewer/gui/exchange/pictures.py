"""The video under the window's overlays, as an image or a film. These run off the GUI thread, behind a `Job`."""

from collections.abc import Callable, Iterator
from pathlib import Path
from threading import Event

import cv2
import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QImage, QPainter

from bioviewer.errors import Cancelled
from bioviewer.files import replacing
from bioviewer.gui import theme
from bioviewer.gui.models.display import Switch
from bioviewer.gui.models.frames import Shown, tone_curve
from bioviewer.gui.models.snapshot import Snapshot
from bioviewer.gui.overlays.canvas import Canvas
from bioviewer.gui.overlays.labels import paint_labels
from bioviewer.gui.picture.view import OVERLAYS
from bioviewer.gui.picture.viewport import Viewport
from bioviewer.video import Reader, Video
from bioviewer.video.writing import write_image, write_video

FILM_HEIGHTS = (720, 1080)  # the least leaves room for the plots and the tags
CURVES_SHAPE = 0.7  # width over height
TAG_HEIGHT = 720  # in taller pictures, lines and text grow in proportion


def write_frame(snapshot: Snapshot, frame: int, path: Path, *_: object) -> None:
    """At the frame's own height."""
    video = snapshot.video
    with video.reader() as reader, replacing(path) as draft:
        size = (max(round(video.width * video.pixel_aspect), 1), video.height)
        write_image(draft, _overlaid(snapshot, reader, Viewport(), frame, size))


def write_film(snapshot: Snapshot, path: Path, tell: Callable[[float], object], cancel: Event) -> None:
    """Every frame, with the curves beside it if there is an analysis."""
    from bioviewer.gui.exchange.plots import CurvePages

    video = snapshot.video
    width, height = _film_size(video)
    curves = CurvePages(snapshot, (_even(CURVES_SHAPE * height), height)) if snapshot.detections.analysis else None

    def pictures() -> Iterator[np.ndarray]:
        viewport = Viewport()
        with video.reader() as reader:
            for frame, time in enumerate(video.times):
                if cancel.is_set():
                    raise Cancelled("The export was cancelled.")
                picture = _overlaid(snapshot, reader, viewport, frame, (width, height))
                yield cv2.hconcat([picture, curves.at(time)]) if curves else picture
                tell(frame / video.frame_count)

    write_video(path, pictures(), video.fps, crf=20, times=video.times, threads=0)


def _film_size(video: Video) -> tuple[int, int]:
    height = min(max(video.height, FILM_HEIGHTS[0]), FILM_HEIGHTS[1])
    return _even(min(height * video.width * video.pixel_aspect / video.height, 4 * height)), _even(height)


def _even(side: float) -> int:
    return max(2 * round(side / 2), 2)


def _overlaid(snapshot: Snapshot, reader: Reader, viewport: Viewport, frame: int, size: tuple[int, int]) -> np.ndarray:
    """RGB bytes, painted by the window's own overlays."""
    video = snapshot.video
    request, analysis = snapshot.request, snapshot.detections.analysis
    picture = reader.picture(frame, size)
    if request.brightness or request.contrast:
        picture = cv2.LUT(picture, tone_curve(request.brightness, request.contrast))
    pixels = cv2.cvtColor(picture, cv2.COLOR_RGB2BGRA)
    trails = analysis.trails(frame) if analysis and frame < analysis.frames else None
    shown = Shown(request, frame, QImage(pixels.data, *size, QImage.Format.Format_RGB32), trails)
    image = QImage(*size, QImage.Format.Format_RGB32)
    image.fill(theme.STAGE)
    image.setDevicePixelRatio(max(size[1] / TAG_HEIGHT, 1))
    steady_by = analysis if Switch.STABILISED in snapshot.display else None
    to_screen = viewport.transform(video, frame, image.deviceIndependentSize(), steady_by)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, bool(steady_by))
        painter.setTransform(to_screen)
        painter.drawImage(QRectF(0, 0, video.width, video.height), shown.image)
        painter.resetTransform()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        canvas = Canvas(painter, snapshot, shown, to_screen, QRectF(QPointF(), image.deviceIndependentSize()))
        for overlay in OVERLAYS:
            overlay(canvas)
        paint_labels(canvas, None)
    return cv2.cvtColor(np.frombuffer(image.constBits(), np.uint8).reshape(size[1], size[0], 4), cv2.COLOR_BGRA2RGB)
