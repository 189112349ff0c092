"""The gallery's two lists: a card for each group, and a tile for each interval. Only what is in view is drawn."""

from statistics import median

from PySide6.QtCore import (
    QItemSelection,
    QItemSelectionModel,
    QMimeData,
    QModelIndex,
    QPersistentModelIndex,
    QRectF,
    QSize,
    QStringListModel,
    Qt,
    Signal,
)
from PySide6.QtGui import (
    QColor,
    QDrag,
    QDragEnterEvent,
    QDragLeaveEvent,
    QDragMoveEvent,
    QDropEvent,
    QFont,
    QKeyEvent,
    QPainter,
    QPainterPath,
    QPen,
)
from PySide6.QtWidgets import QListView, QStyledItemDelegate, QStyleOptionViewItem

from bioviewer.behaviour.discovery import Interval
from bioviewer.gui import theme
from bioviewer.gui.behaviours.grouping import Group, Grouping
from bioviewer.gui.behaviours.loops import Loops
from bioviewer.gui.behaviours.parts import is_typing
from bioviewer.gui.behaviours.wording import gait, lasting
from bioviewer.wording import counted

SIDE = 140  # of a tile's picture
SMALL, EXAMPLES, GAP = 76, 4, 4
PAD = 8

Index = QModelIndex | QPersistentModelIndex


class _Delegate(QStyledItemDelegate):
    def __init__(self, view: "_Pictures", size: QSize) -> None:
        super().__init__(view)
        self._view, self._size = view, size

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._size

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        view, colours = self._view, theme.current()
        rect = QRectF(view.visualRect(index)).adjusted(2, 2, -2, -2)
        painter.save()
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        is_selected = view.selectionModel().isSelected(index)
        if is_selected or index.row() == view.target:
            painter.setPen(QPen(QColor(colours.accent), 1.5))
            painter.setBrush(QColor(colours.selection if is_selected else colours.raised))
            painter.drawRoundedRect(rect, 8, 8)
        view.draw(painter, rect.adjusted(PAD - 2, PAD - 2, 2 - PAD, 2 - PAD), index.row())
        painter.restore()


class _Pictures(QListView):
    def __init__(self, grouping: Grouping, loops: Loops, size: QSize) -> None:
        super().__init__(uniformItemSizes=True)
        self.setDragEnabled(True)
        self._grouping, self._loops = grouping, loops
        self._rows = QStringListModel(self)
        self.target = -1
        """The row that a drag is over."""
        self.setModel(self._rows)
        self.setItemDelegate(_Delegate(self, size))
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalScrollBar().setSingleStep(24)

    def draw(self, painter: QPainter, rect: QRectF, row: int) -> None:
        raise NotImplementedError

    def startDrag(self, supportedActions: Qt.DropAction) -> None:
        drag = QDrag(self)
        drag.setMimeData(QMimeData())
        drag.mimeData().setData("application/x-bioviewer-intervals", b"")
        drag.setPixmap(
            self.viewport()
            .grab(self.visualRect(self.currentIndex()))
            .scaledToHeight(round(72 * self.devicePixelRatioF()))
        )
        drag.exec(Qt.DropAction.MoveAction)

    def _draw_loop(self, painter: QPainter, rect: QRectF, interval: Interval) -> None:
        outline = QPainterPath()
        outline.addRoundedRect(rect, 5, 5)
        if image := self._loops.picture(interval):
            painter.save()
            painter.setClipPath(outline, Qt.ClipOperation.IntersectClip)
            painter.drawImage(rect, image)
            painter.restore()
        else:
            painter.fillPath(outline, QColor(theme.current().raised))

    def _write(self, painter: QPainter, rect: QRectF, words: str, role: str = "", *, right: bool = False) -> None:
        font = QFont(self.font())
        font.setBold(role == "heading")
        font.setPointSizeF(font.pointSizeF() * (0.9 if role == "muted" else 1))
        painter.setFont(font)
        painter.setPen(QColor(theme.current().muted if role == "muted" else theme.current().text))
        words = painter.fontMetrics().elidedText(words, Qt.TextElideMode.ElideMiddle, int(rect.width()))
        side = Qt.AlignmentFlag.AlignRight if right else Qt.AlignmentFlag.AlignLeft
        painter.drawText(rect, side | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, words)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.ignore() if is_typing(event) else super().keyPressEvent(event)


class Cards(_Pictures):
    dropped = Signal(object, bool)
    """The group that was dropped on, and whether what came is a whole card."""

    def __init__(self, grouping: Grouping, loops: Loops) -> None:
        size = QSize(EXAMPLES * (SMALL + GAP) - GAP + 2 * PAD, SMALL + 40 + 2 * PAD)
        super().__init__(grouping, loops, size)
        self.groups: list[Group] = []
        self._captions: list[tuple[str, str]] = []
        self.setFixedWidth(size.width() + 12)
        self.setAcceptDrops(True)

    @property
    def chosen(self) -> Group | None:
        return next((self.groups[index.row()] for index in self.selectedIndexes()), None)

    def show_groups(self, groups: list[Group], chosen: int | None) -> None:
        scrolled, self.groups = self.verticalScrollBar().value(), groups
        self._captions = [_captions([self._grouping.intervals[row] for row in group.members]) for group in groups]
        self._rows.setStringList([group.title for group in groups])
        self.doItemsLayout()
        self.verticalScrollBar().setValue(scrolled)
        if chosen is not None:
            self.setCurrentIndex(self._rows.index(chosen))

    def draw(self, painter: QPainter, rect: QRectF, row: int) -> None:
        group, x, y, width = self.groups[row], rect.x(), rect.y(), rect.width()
        indent = 18 if group.colour else 0
        if group.colour:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(group.colour))
            painter.drawRoundedRect(QRectF(x + 1, y + 4, 11, 11), 3, 3)
        size, figures = self._captions[row]
        self._write(painter, QRectF(x + indent, y, width - 170, 19), group.title, "heading")
        self._write(painter, QRectF(x, y, width, 19), size, "muted", right=True)
        self._write(painter, QRectF(x, y + 24 + SMALL, width, 17), figures, "muted")
        for number, interval in enumerate(map(self._grouping.intervals.__getitem__, group.members[:EXAMPLES])):
            self._draw_loop(painter, QRectF(x + number * (SMALL + GAP), y + 22, SMALL, SMALL), interval)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(isinstance(event.source(), _Pictures))

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        super().dragMoveEvent(event)  # scrolls at the edges
        self.target = self.indexAt(event.position().toPoint()).row()
        event.setAccepted(self.target >= 0)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        super().dragLeaveEvent(event)
        self.target = -1

    def dropEvent(self, event: QDropEvent) -> None:
        self.dragLeaveEvent(QDragLeaveEvent())
        if (row := self.indexAt(event.position().toPoint()).row()) >= 0:
            self.dropped.emit(self.groups[row], event.source() is self)


class Tiles(_Pictures):
    def __init__(self, grouping: Grouping, loops: Loops) -> None:
        super().__init__(grouping, loops, QSize(SIDE + 2 * PAD, SIDE + 36 + 2 * PAD))
        self.members: list[int] = []
        self.colours: dict[str, str] = {}
        """Of the names to show on the tiles."""
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)

    @property
    def chosen(self) -> list[int]:
        return [self.members[row] for row in sorted(index.row() for index in self.selectedIndexes())]

    def show_members(self, members: list[int], chosen: list[int], *, keep_place: bool) -> None:
        scrolled, self.members = self.verticalScrollBar().value(), members
        self._rows.setStringList([self._grouping.intervals[member].video.path.name for member in members])
        self.doItemsLayout()
        self.verticalScrollBar().setValue(scrolled if keep_place else 0)
        selection, wanted = QItemSelection(), set(chosen)
        for index in (self._rows.index(row) for row, member in enumerate(members) if member in wanted):
            selection.select(index, index)
        self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def draw(self, painter: QPainter, rect: QRectF, row: int) -> None:
        interval, name = self._grouping.intervals[self.members[row]], self._grouping.names[self.members[row]]
        x, y, width = rect.x(), rect.y(), rect.width()
        self._draw_loop(painter, QRectF(x, y, SIDE, SIDE), interval)
        self._write(painter, QRectF(x, y + SIDE + 3, width, 17), interval.video.path.stem)
        stride = f" · {interval.stride_frequency:.1f} Hz" if interval.stride_frequency else ""
        self._write(
            painter,
            QRectF(x, y + SIDE + 20, width, 16),
            f"{lasting(interval.seconds)} · {interval.speed:.1f} L/s{stride}",
            "muted",
        )
        if name in self.colours:
            words = painter.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, SIDE - 20)
            tag = QRectF(x + 4, y + 4, painter.fontMetrics().horizontalAdvance(words) + 12, 17)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour := QColor(self.colours[name]))
            painter.drawRoundedRect(tag, 4, 4)
            painter.setPen(theme.ink_on(colour))
            painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, words)


def _captions(intervals: list[Interval]) -> tuple[str, str]:
    """How much there is, and the median gait; a stride counts only if most of the intervals have one."""
    strides = [each.stride_frequency for each in intervals if each.stride_frequency]
    stride = median(strides) if 2 * len(strides) >= len(intervals) else None
    size = f"{counted(len(intervals), 'interval')} · {lasting(sum(each.seconds for each in intervals))}"
    return size, gait(median(each.speed for each in intervals), stride)
