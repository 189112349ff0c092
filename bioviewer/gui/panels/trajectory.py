"""One trajectory as the report measures it: its Figs. 6, 11 and 12."""

from itertools import pairwise

import numpy as np
from PySide6.QtCore import Qt

from bioviewer.analysis.trails import Trace
from bioviewer.detection.report import traces
from bioviewer.gui import theme
from bioviewer.gui.models.session import Session
from bioviewer.gui.widgets import Plots, line_pen

OWN, CENTRE, LEFT, RIGHT = "#e5484d", "#3b82f6", "#f28a1a", "#27a344"


def _tinted(words: str, colour: str) -> str:
    return f"<span style='color:{colour}'>{words}</span>"


class TrajectoryPanel(Plots):
    def __init__(self, session: Session) -> None:
        super().__init__(["Click a trail of the selected object", "", ""])
        self._detections = session.detections
        self.setMinimumHeight(110)
        for plot in self.plots:
            plot.hideAxis("bottom")
        self.plots[2].hideAxis("left")
        self.plots[2].setAspectLocked()
        self._detections.trace_changed.connect(self._show)

    def _show(self) -> None:
        for plot in self.plots:
            plot.clear()
        if not (trace := self._detections.trace):
            self.set_titles(["Click a trail of the selected object", "", ""])
            return
        flat = traces.detrend(trace.path)
        amplitude = traces.AMPLITUDES[getattr(self._detections.settings, "amplitude", "frequency")](flat.imag)
        self._line(0, flat.conj(), OWN)
        for height in (-amplitude, amplitude):
            self._line(
                0,
                np.array([flat.real.min(), flat.real.max()]) + 1j * height,
                theme.current().muted,
                dashed=True,
            )
        loop, peak = traces.cycle(flat)
        for part, colour in ((loop[: peak + 1], LEFT), (loop[peak:], RIGHT)):
            self.plots[1].plot(
                part.real, part.imag, pen=colour, fillLevel=0, brush=theme.faded(colour, 0.5), antialias=True
            )
        self._vectors(trace)
        left, right = traces.areas(flat)
        self.set_titles(
            [
                f"Detrended: amplitude {amplitude:.2f} px",
                f"Areas {_tinted(f'{left:.1f}', LEFT)} and {_tinted(f'{right:.1f}', RIGHT)}",
                f"{_tinted('Intrinsic', OWN)}, {_tinted('extrinsic', CENTRE)}: "
                f"e {traces.dissimilarity(trace.path, trace.centroid):.2f}",
            ]
        )

    def _vectors(self, trace: Trace) -> None:
        """Both start at one place, and each has an arrow from every vertical extremum to the next."""
        marks = traces.vertical_extrema(trace.path)
        for path, colour in ((trace.centroid, CENTRE), (trace.path, OWN)):
            upright = (path - path[0]).conj()
            self._line(2, upright, colour, dashed=True)
            for tail, head in pairwise(upright[marks]):
                barb = 0.03 * np.abs(upright).max() * np.exp(1j * np.angle(tail - head))
                self._line(
                    2,
                    np.array([tail, head, head + barb * (1 + 0.5j), head, head + barb * (1 - 0.5j)]),
                    colour,
                )

    def _line(self, plot: int, points: np.ndarray, colour: str, *, dashed: bool = False) -> None:
        pen = line_pen(colour, 1, Qt.PenStyle.DashLine) if dashed else line_pen(colour, 2)
        self.plots[plot].plot(points.real, points.imag, pen=pen, antialias=True)
