"""How the cells of the survey's table are painted."""

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QTransform
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from bioviewer.gui import theme
from bioviewer.gui.survey.columns import ANALYSIS, COLUMNS, REVIEW, SCORE, VIDEO, Cell
from bioviewer.gui.survey.rows import Index, Rows
from bioviewer.gui.survey.surveying import Surveying
from bioviewer.gui.survey.thumbnails import Thumbnails
from bioviewer.labels.project import Decision
from bioviewer.survey.ranking import Ranking, State
from bioviewer.survey.thumbnails import HEIGHT, WIDTH

ROW_HEIGHT = HEIGHT // 2 + 8
PADDING = 6
MEASURED = range(COLUMNS.index(SCORE), COLUMNS.index(REVIEW))
Align = Qt.AlignmentFlag


def decision_colour(decision: str) -> str:
    colours = theme.current()
    return {Decision.CONFIRMED.value: colours.accent, Decision.UNSURE.value: theme.DOUBT}.get(decision, colours.muted)


class Cells(QStyledItemDelegate):
    def __init__(self, survey: Surveying, rows: Rows, thumbnails: Thumbnails, table: QTableView) -> None:
        super().__init__(table)
        self._table = table
        self._survey, self._rows, self._thumbnails = survey, rows, thumbnails

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        if not (ranking := self._survey.ranking):
            return
        colours, column, video = theme.current(), COLUMNS[index.column()], self._rows.videos[index.row()]
        cell, whole = self._rows.cell(index), option.rect
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(whole, QColor(colours.selection))
        painter.fillRect(whole.left(), whole.bottom(), whole.width(), 1, theme.faded(colours.line, 0.5))
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        painter.setPen(Qt.PenStyle.NoPen)
        room = whole.adjusted(PADDING, 0, -PADDING, 0)
        colour = colours.text if ranking.detected[video] or column is VIDEO else colours.muted
        if column is VIDEO:
            self._picture(painter, room, ranking, video)
            room.setLeft(room.left() + WIDTH // 2 + 10)
        elif index.column() in MEASURED and ranking.states[video] == State.FAILED:
            return self._reason(painter, whole, ranking, video)
        elif column is SCORE and cell.text:
            _gauge(painter, room.adjusted(painter.fontMetrics().horizontalAdvance("0.00 "), 0, -4, 0), ranking, video)
        elif column is REVIEW and cell.text:
            return _pill(painter, room, cell.text, decision_colour(self._survey.decisions[video]))
        elif column is ANALYSIS and ranking.states[video] in (State.FAILED, State.INCOMPLETE):
            colour = theme.DOUBT
        _words(painter, room, cell, colour)

    def _reason(self, painter: QPainter, cell: QRect, ranking: Ranking, video: int) -> None:
        """Across the cells that a failed video leaves empty; each paints its own part."""
        left, width = self._table.columnViewportPosition(MEASURED[0]), sum(map(self._table.columnWidth, MEASURED))
        room, result = QRect(left + PADDING, cell.top(), width - 2 * PADDING, cell.height()), ranking.results[video]
        painter.save()
        painter.setClipRect(cell)
        painter.setPen(QColor(theme.current().muted))
        painter.drawText(room, Align.AlignVCenter | Qt.TextFlag.TextWordWrap, result.reason if result else "")
        painter.restore()

    def _picture(self, painter: QPainter, room: QRect, ranking: Ranking, video: int) -> None:
        place = QRectF(room.left(), room.top() + 4, WIDTH / 2, HEIGHT / 2)
        brush = QBrush(QColor(theme.current().raised))
        if ranking.states[video] != State.FAILED:
            best = ranking.portrait(video)
            moment = None if best is None else (int(best["frame"]), tuple(best["box"].tolist()))
            if not (image := self._thumbnails.get(ranking.listing.paths[video], moment)).isNull():
                brush = QBrush(image)
                brush.setTransform(QTransform(0.5, 0, 0, 0.5, place.x(), place.y()))
        painter.setBrush(brush)
        painter.drawRoundedRect(place, 4, 4)


def _words(painter: QPainter, room: QRect, cell: Cell, colour: str) -> None:
    metrics, middle = painter.fontMetrics(), room.center().y()
    lines = [(cell.text, colour, Qt.TextElideMode.ElideMiddle)]
    lines += [(cell.detail, theme.current().muted, Qt.TextElideMode.ElideRight)] * bool(cell.detail)
    for number, (words, ink, elide) in enumerate(lines):
        painter.setPen(QColor(ink))
        baseline = middle + round((number - len(lines) / 2) * (metrics.height() + 2)) + metrics.ascent() + 2
        painter.drawText(room.left(), baseline, metrics.elidedText(words, elide, room.width()))


def _gauge(painter: QPainter, room: QRect, ranking: Ranking, video: int) -> None:
    """The best score as a bar, with a tick at the threshold."""
    colours, bar = theme.current(), QRectF(room.left() + 2, room.center().y() - 1, room.width(), 5)
    fill = colours.accent if ranking.detected[video] else theme.DOUBT if ranking.near_miss[video] else colours.muted
    for colour, share in ((colours.line, 1), (fill, ranking.best[video])):
        painter.setBrush(QColor(colour))
        painter.drawRoundedRect(QRectF(bar.x(), bar.y(), bar.width() * share, bar.height()), 2, 2)
    painter.fillRect(
        QRectF(round(bar.x() + bar.width() * ranking.tau[video]), bar.y() - 3, 1, 11), QColor(colours.muted)
    )


def _pill(painter: QPainter, room: QRect, words: str, colour: str) -> None:
    place = QRectF(room.left(), room.center().y() - 10, painter.fontMetrics().horizontalAdvance(words) + 18, 22)
    painter.setBrush(theme.faded(colour, 0.16))
    painter.drawRoundedRect(place, 11, 11)
    painter.setPen(QColor(colour))
    painter.drawText(place, Align.AlignCenter, words)
