"""Why the selected object is or is not detected."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from bioviewer.detection.explanation import CONVINCING, explain
from bioviewer.gui import theme
from bioviewer.gui.models.session import Session
from bioviewer.gui.wording import CATEGORIES, MEASURES
from bioviewer.settings import Measure
from bioviewer.vocabulary import Category

PADDING = 10
BAR_HEIGHT = 5
WRAPPED = Qt.AlignmentFlag.AlignTop | Qt.TextFlag.TextWordWrap


class Verdict(QWidget):
    """Paints itself, since it changes at every frame and labels would lay the window out again each time."""

    def __init__(self, session: Session) -> None:
        super().__init__(toolTip="The measures' confidences, whose product is the score. One with a dash is left out.")
        self.setMinimumSize(250, 124)
        self._session = session
        self._suggestion: Category | None = None
        session.playback.frame_shown.connect(self._update_if_selected)
        for signal in (session.detections.scores_changed, session.detections.selection_changed):
            signal.connect(self._suggest)
        session.labelling.changed.connect(self._update_if_selected)

    @property
    def sentence(self) -> str:
        detections = self._session.detections
        row = detections.selected_row(self._session.playback.frame)
        if row is not None and detections.scores:
            return explain(detections.scores, row)
        if detections.selected:
            return "It is not in this frame."
        return "Click an object in the picture, on a curve or in the list to see why it is or is not detected."

    @property
    def advice(self) -> str:
        track = self._session.detections.selected
        if not track or track > len(self._session.detections.best_scores):
            return ""
        if verdict := self._session.reviewing.verdict(track):
            return "Rejected. Shift+R takes that back." if verdict == "rejected" else "It has a label already."
        return f"Suggested: {CATEGORIES[self._suggestion].name.lower()}. Press A to accept." if self._suggestion else ""

    def _suggest(self) -> None:
        self._suggestion = self._session.detections.suggestion
        self.update()

    def _update_if_selected(self) -> None:
        if self._session.detections.selected:
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        detections, colours = self._session.detections, theme.current()
        area = QRectF(self.rect()).adjusted(PADDING, 4, -PADDING, -6)
        with QPainter(self) as painter:
            painter.setPen(QColor(colours.text if detections.selected else colours.muted))
            line = painter.fontMetrics().height()
            painter.drawText(area.adjusted(0, (line + 4) * bool(detections.selected), 0, 0), WRAPPED, self.sentence)
            if not detections.selected:
                return
            title = f"Object #{detections.selected}"
            if (row := detections.selected_row(self._session.playback.frame)) is not None and detections.scores:
                title += f"  ·  score {detections.scores.score[row]:.2f}"
                self._draw_bars(painter, area, row)
            painter.setPen(QColor(colours.muted))
            advice = painter.fontMetrics().elidedText(self.advice, Qt.TextElideMode.ElideRight, int(area.width()))
            painter.drawText(area.adjusted(0, area.height() - 2 * line - 14, 0, 0), WRAPPED, advice)
            font = painter.font()
            font.setBold(True)
            painter.setFont(font)
            painter.setPen(QColor(colours.text))
            painter.drawText(area, WRAPPED, title)

    def _draw_bars(self, painter: QPainter, area: QRectF, row: int) -> None:
        scores, colours = self._session.detections.scores, theme.current()
        assert scores
        # Support has no symbol, so its bar is wider by the length of its name.
        metrics, line = painter.fontMetrics(), painter.fontMetrics().height()
        extra = metrics.horizontalAdvance(MEASURES[Measure.SUPPORT].name) - metrics.horizontalAdvance("Ω")
        width = (area.width() + 6 - extra) / len(MEASURES)
        for measure, term in MEASURES.items():
            sure, counted = scores.confidences[row, measure.column], scores.counted[row, measure.column]
            bar = QRectF(area.left() + measure.column * width, area.bottom() - BAR_HEIGHT, width - 6, BAR_HEIGHT)
            bar.adjust(0, 0, 0 if term.symbol else extra, 0)
            painter.fillRect(bar, QColor(colours.raised))
            if counted:
                colour = QColor(colours.accent if sure >= CONVINCING else theme.DOUBT)
                painter.fillRect(QRectF(bar.left(), bar.top(), max(bar.width() * sure, 2), BAR_HEIGHT), colour)
            painter.setPen(QColor(colours.muted))
            words = f"{term.symbol or term.name} {f'{sure:.2f}' if counted else '–'}"
            painter.drawText(QRectF(bar.left(), bar.top() - line - 2, bar.width() + 6, line), WRAPPED, words)
