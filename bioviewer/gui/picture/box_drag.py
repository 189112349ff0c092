"""Drawing, moving and resizing a label's box with the mouse."""

from dataclasses import dataclass

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QTransform

from bioviewer.gui.models.display import Switch
from bioviewer.gui.models.session import Session
from bioviewer.gui.overlays.labels import HANDLE_SIZE, HANDLES, handle_point
from bioviewer.labels import edits
from bioviewer.labels.track import Keyframe
from bioviewer.labels.values import Box

INSIDE = (0.5, 0.5)
SMALLEST = 1.0  # pixels


@dataclass
class BoxDrag:
    session: Session
    frame: int
    start: QPointF
    """In the frame's pixels."""
    original: Box
    handle: tuple[float, float]
    is_new: bool
    box: Box | None = None

    @classmethod
    def at(cls, session: Session, to_screen: QTransform, position: QPointF) -> "BoxDrag | None":
        """The drag that a press at a place in the widget would begin, if any."""
        frame, track = session.playback.frame, session.labelling.selected
        start = to_screen.inverted()[0].map(position)
        if Switch.DRAWING in session.display:
            return cls(session, frame, start, (start.x(), start.y(), 0, 0), (1, 1), is_new=True)
        if not track or Switch.LABELS not in session.display:
            return None
        box = track.at(frame).box
        distances = {h: QLineF(to_screen.map(handle_point(box, h)), position).length() for h in HANDLES}
        around = to_screen.mapRect(QRectF(*box))
        # The handles must leave the middle of a small box free, to move it by.
        reach = min(around.width(), around.height()) / 4 if around.contains(position) else HANDLE_SIZE
        if min(distances.values()) <= min(reach, HANDLE_SIZE):
            return cls(session, frame, start, box, min(HANDLES, key=distances.__getitem__), is_new=False)
        return cls(session, frame, start, box, INSIDE, is_new=False) if QRectF(*box).contains(start) else None

    @property
    def cursor(self) -> Qt.CursorShape:
        x, y = self.handle
        if self.is_new or self.handle == INSIDE:
            return Qt.CursorShape.CrossCursor if self.is_new else Qt.CursorShape.SizeAllCursor
        if 0.5 in self.handle:
            return Qt.CursorShape.SizeVerCursor if x == 0.5 else Qt.CursorShape.SizeHorCursor
        return Qt.CursorShape.SizeFDiagCursor if x == y else Qt.CursorShape.SizeBDiagCursor

    def move_to(self, point: QPointF) -> None:
        if not (video := self.session.video):
            return
        shift = point - self.start
        left, width = self._along(0, shift.x(), video.width)
        top, height = self._along(1, shift.y(), video.height)
        self.box = (left, top, width, height) if min(width, height) >= SMALLEST else None

    def _along(self, axis: int, shift: float, limit: int) -> tuple[float, float]:
        """The box's start and extent on one axis, kept within the frame."""
        low, extent = self.original[axis], self.original[axis + 2]
        if self.handle == INSIDE:
            return round(max(min(low + shift, limit - extent), 0), 1), round(extent, 1)
        edges = low + shift * (self.handle[axis] == 0), low + extent + shift * (self.handle[axis] == 1)
        low, high = sorted(min(max(edge, 0), limit) for edge in edges)
        return round(low, 1), round(high - low, 1)

    def finish(self) -> None:
        labelling = self.session.labelling
        if self.box and self.is_new and Switch.IGNORING in self.session.display:
            self.session.ignoring.add(self.box)
            self.session.display.set(Switch.DRAWING, False)
        elif not self.box or not labelling.labels:
            return
        elif self.is_new:
            labelling.add("draw box", labelling.category, [Keyframe(frame=self.frame, box=self.box)])
            self.session.display.set(Switch.DRAWING, False)
            self.session.following.corrected(self.frame)
        elif track := labelling.selected:
            moved = edits.set_keyframe(labelling.labels, track, self.frame, box=self.box, outside=False)
            labelling.edit("move box" if self.handle == INSIDE else "resize box", moved)
            self.session.following.corrected(self.frame)
