"""Λ, Ω, Σ, E, S_B and support on one time axis."""

from functools import partial
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QPen
from PySide6.QtWidgets import QFrame

from bioviewer.gui import theme
from bioviewer.gui.curves.plot import MeasurePlot, tidy_top
from bioviewer.gui.models.display import Switch
from bioviewer.gui.models.session import Session
from bioviewer.gui.wording import MEASURES, SCORE
from bioviewer.settings import Measure

# None stands for the score.
PLOTTED = [
    Measure.LOCOMOTION,
    Measure.OSCILLATION,
    Measure.ASYMMETRY,
    Measure.EXTRINSIC,
    None,
    Measure.SUPPORT,
]
WITHOUT_TAU = {"report": "w<sub>ν</sub>, already in Ω, Σ and E", "learned": "not measured by this method"}
OPENING_SECONDS = 30
MOST_POINTS = 4000
PICKING_REACH = 7  # pixels


class CurvesPanel(pg.GraphicsLayoutWidget):
    def __init__(self, session: Session) -> None:
        self.plots: dict[Measure | None, MeasurePlot] = {}
        super().__init__()
        self._session = session
        self._rows = np.empty(0, int)
        self.ci.setContentsMargins(2, 0, 2, 2)
        self.ci.setSpacing(0)
        self.setMinimumSize(240, 330)
        for number, measure in enumerate(PLOTTED):
            plot = MeasurePlot(MEASURES[measure] if measure else SCORE, with_time=measure is PLOTTED[-1])
            self.addItem(plot, number, 0)
            self.ci.layout.setRowStretchFactor(number, 10 if measure else 14)
            self.plots[measure] = plot
            plot.threshold_dragged.connect(partial(self._drag_threshold, measure))
            plot.vb.sigRangeChangedManually.connect(lambda _, box=plot.vb: self._show_times(*box.viewRange()[0]))
        self._playhead = QFrame(self)
        self._playhead.setObjectName("playhead")
        self._playhead.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.plots[PLOTTED[-1]].vb.sigResized.connect(self._follow)
        self.scene().sigMouseClicked.connect(self._click)
        session.video_changed.connect(self._reset)
        session.detections.analysis_changed.connect(self._rescale)
        session.display.changed.connect(self._rescale)
        for signal in (
            session.detections.scores_changed,
            session.detections.selection_changed,
            session.display.changed,
        ):
            signal.connect(self._redraw)
        session.playback.frame_shown.connect(self._follow)
        self._restyle()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.plots:
            self._restyle()
        super().changeEvent(event)

    @property
    def _as_confidence(self) -> bool:
        return Switch.CONFIDENCE in self._session.display

    @property
    def _times(self) -> list[float]:
        return self.plots[None].vb.viewRange()[0]

    def _restyle(self) -> None:
        self.setBackground(theme.current().window)
        for plot in self.plots.values():
            plot.restyle()
        self._rescale()
        self._redraw()

    def _reset(self) -> None:
        if video := self._session.video:
            end = max(float(video.times[-1]), 0.01)
            for plot in self.plots.values():
                plot.setLimits(xMin=0, xMax=end, minXRange=min(0.5, end))
            self._show_times(0, min(end, OPENING_SECONDS))

    def _show_times(self, start: float, stop: float) -> None:
        for plot in self.plots.values():
            plot.setXRange(start, stop, padding=0)
        self._redraw()
        self._place_playhead()

    def _follow(self) -> None:
        (start, stop), time = self._times, self._session.playback.time
        if not start - 1e-6 <= time <= stop + 1e-6:
            self._show_times(time - 0.1 * (stop - start), time + 0.9 * (stop - start))
        self._place_playhead()

    def _place_playhead(self) -> None:
        first, last = (self.plots[measure].vb for measure in (PLOTTED[0], PLOTTED[-1]))
        x = self.mapFromScene(first.mapViewToScene(QPointF(self._session.playback.time, 0))).x()
        top, bottom = first.sceneBoundingRect().top(), last.sceneBoundingRect().bottom()
        self._playhead.setGeometry(x, int(top), 1, int(bottom - top))

    def _rescale(self) -> None:
        analysis, settings = self._session.detections.analysis, self._session.detections.settings
        for measure, plot in self.plots.items():
            if measure and analysis and not self._as_confidence:
                plot.set_top(tidy_top(analysis.candidates.measures[:, measure.column], settings.sigmoid(measure).tau))
            else:
                plot.set_top(1)

    def values(self, measure: Measure | None, rows: np.ndarray) -> np.ndarray:
        analysis, scores = self._session.detections.analysis, self._session.detections.scores
        assert analysis and scores
        if measure is None:
            return scores.score[rows]
        as_confidence = self._as_confidence and measure in analysis.settings.factors
        return (scores.confidences if as_confidence else analysis.candidates.measures)[rows, measure.column]

    def _redraw(self) -> None:
        settings, (start, stop) = self._session.detections.settings, self._times
        groups = self._groups()
        for measure, plot in self.plots.items():
            tau, _, on = settings.sigmoid(measure) if measure else (settings.detection_tau, 0, True)
            plot.set_note(
                f"τ {tau:.3g}" if on else "off" if measure in settings.factors else WITHOUT_TAU[settings.method]
            )
            plot.threshold.setVisible(on)
            if tau > plot.top and not self._as_confidence and not plot.threshold.moving:
                self._rescale()
            # A confidence is one half at τ wherever τ is, so there the line has nowhere to go.
            is_fixed = bool(measure and self._as_confidence)
            plot.threshold.setMovable(not is_fixed)
            plot.threshold.setValue(0.5 if is_fixed else tau)
            plot.lines.setOpacity(1 if on else 0.5 if settings.factors else 0)
            strokes = [stroke for group in groups for stroke in self._strokes(measure, *group)]
            plot.lines.set_strokes(strokes, QRectF(start, -0.1 * plot.top, stop - start, 1.2 * plot.top))

    def _groups(self) -> list[tuple[QPen, np.ndarray, np.ndarray, np.ndarray]]:
        """For each pen: its rows in view, their times, and whether each is joined to the next."""
        detections, (start, stop) = self._session.detections, self._times
        if not (analysis := detections.analysis):
            self._rows = np.empty(0, int)
            return []
        found, video = analysis.candidates, analysis.video
        rows = np.flatnonzero((found.frame >= video.frame_at(start)) & (found.frame <= video.frame_at(stop) + 1))
        stride = len(rows) // MOST_POINTS + 1
        rows = rows[found.frame[rows] % stride == 0]
        tracks = found.track[rows]
        weights = np.where(
            tracks == detections.selected,
            3,
            1 + (detections.best_scores[tracks - 1] >= detections.settings.detection_tau),
        )
        if Switch.UNDETECTED not in self._session.display:
            rows, tracks, weights = rows[weights > 1], tracks[weights > 1], weights[weights > 1]
        self._rows = rows
        styles = weights * len(theme.TRACK_COLOURS) + tracks % len(theme.TRACK_COLOURS)
        groups = []
        for style in np.unique(styles).tolist():
            own, (weight, hue) = rows[styles == style], divmod(style, len(theme.TRACK_COLOURS))
            joined = np.append((np.diff(found.track[own]) == 0) & (np.diff(found.frame[own]) <= stride), False)
            colour = theme.faded(theme.track_colour(hue), 0.65 if weight == 1 else 1)
            groups.append((QPen(colour, weight), own, video.times[found.frame[own]], joined))
        return groups

    def _strokes(
        self, measure: Measure | None, pen: QPen, rows: np.ndarray, times: np.ndarray, joined: np.ndarray
    ) -> list[tuple[QPen, Any]]:
        path = partial(pg.arrayToQPath, times, self.values(measure, rows).astype(float), finiteCheck=False)
        scores = self._session.detections.scores
        if measure is not Measure.ASYMMETRY or not scores:
            return [(pen, path(connect=joined))]
        # Faint where the path is too steep for Σ to count.
        counted = scores.counted[rows, measure.column]
        faint = QPen(theme.faded(pen.color(), 0.3), 1)
        return [(faint, path(connect=joined & ~counted)), (pen, path(connect=joined & counted))]

    def _drag_threshold(self, measure: Measure | None, value: float) -> None:
        name = f"{measure or 'detection'}_tau"
        limits = self._session.detections.settings.declaration(name)
        self._session.detections.change(**{name: round(min(max(value, limits.low), limits.high), 3)})

    def _click(self, event: Any) -> None:
        session, position = self._session, event.scenePos()
        for measure, plot in self.plots.items():
            if session.video and plot.vb.sceneBoundingRect().contains(position):
                point = plot.vb.mapSceneToView(position)
                session.playback.seek(session.video.frame_at(point.x() + 0.5 / session.video.fps))
                if len(self._rows) and (analysis := session.detections.analysis):
                    times = session.video.times[analysis.candidates.frame[self._rows]]
                    width, height = plot.vb.viewPixelSize()
                    across = np.maximum(np.abs(times - point.x()) - 0.5 / session.video.fps, 0) / width
                    distances = np.hypot(across, (self.values(measure, self._rows) - point.y()) / height)
                    if distances.min() <= PICKING_REACH:
                        session.detections.select(int(analysis.candidates.track[self._rows[distances.argmin()]]))
