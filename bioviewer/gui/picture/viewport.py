"""Where the frame lies in the widget: fit, zoom, pan and stabilisation."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QTransform

from bioviewer.analysis.result import Analysis
from bioviewer.video import Video

MOST_ZOOM = 40
STRETCH_SECONDS = 8
MOST_SPREAD = 2.2


class Viewport:
    def __init__(self) -> None:
        self.zoom = 1.0
        self._pan = QPointF()
        self._stretch: _Stretch | None = None

    def reset(self) -> None:
        self.zoom, self._pan = 1.0, QPointF()

    def zoom_about(self, point: QPointF, factor: float, size: QSizeF) -> None:
        factor = min(max(self.zoom * factor, 1), MOST_ZOOM) / self.zoom
        offset = point - QRectF(QPointF(), size).center()
        self.zoom *= factor
        self._pan = offset + (self._pan - offset) * factor
        self.pan_by(QPointF(), size)

    def pan_by(self, shift: QPointF, size: QSizeF) -> None:
        reach = size * (self.zoom - 1) / 2
        x, y = self._pan.x() + shift.x(), self._pan.y() + shift.y()
        self._pan = QPointF(min(max(x, -reach.width()), reach.width()), min(max(y, -reach.height()), reach.height()))

    def transform(self, video: Video, frame: int, size: QSizeF, stabilise_by: Analysis | None) -> QTransform:
        """From the frame's pixels to the widget's."""
        pose, scene = QTransform(), QRectF(0, 0, video.width, video.height)
        if stabilise_by and frame < stabilise_by.frames:
            if not self._stretch or not self._stretch.covers(stabilise_by, frame):
                self._stretch = _Stretch.around(stabilise_by, frame)
            pose, scene = self._stretch.pose(frame), self._stretch.scene
        scale = self.zoom * min(size.width() / (scene.width() * video.pixel_aspect), size.height() / scene.height())
        centre = QRectF(QPointF(), size).center() + self._pan
        fit = QTransform().translate(centre.x(), centre.y()).scale(scale * video.pixel_aspect, scale)
        return pose * fit.translate(-scene.center().x(), -scene.center().y())


class _Stretch:
    """Frames that share one stabilised view. A new one starts at a cut, or when the camera has gone far."""

    def __init__(self, analysis: Analysis, first: int, stop: int) -> None:
        self._analysis, self.first = analysis, first
        width, height = analysis.video.width, analysis.video.height
        self._poses = analysis.camera_poses(first, stop)
        corners = self._poses[:, :1] * np.array([0, width, 1j * height, width + 1j * height]) + self._poses[:, 1:]
        corners_xy = np.stack([corners.real, corners.imag], axis=-1)
        low, high = (
            np.minimum.accumulate(corners_xy.min(axis=1)),
            np.maximum.accumulate(corners_xy.max(axis=1)),
        )
        count = int((high - low <= MOST_SPREAD * np.array([width, height])).all(axis=1).sum())
        self.stop = first + count
        self.scene = QRectF(QPointF(*low[count - 1]), QPointF(*high[count - 1]))

    @classmethod
    def around(cls, analysis: Analysis, frame: int) -> "_Stretch":
        times = analysis.video.times
        start = times[frame] // STRETCH_SECONDS * STRETCH_SECONDS
        bounds = np.append(analysis.cuts, [*np.searchsorted(times, (start, start + STRETCH_SECONDS)), analysis.frames])
        stop = int(bounds[bounds > frame].min())
        stretch = cls(analysis, int(bounds[bounds <= frame].max()), stop)
        while stretch.stop <= frame:
            stretch = cls(analysis, stretch.stop, stop)
        return stretch

    def covers(self, analysis: Analysis, frame: int) -> bool:
        return analysis is self._analysis and self.first <= frame < self.stop

    def pose(self, frame: int) -> QTransform:
        turn, shift = self._poses[frame - self.first]
        return QTransform(turn.real, turn.imag, -turn.imag, turn.real, shift.real, shift.imag)
