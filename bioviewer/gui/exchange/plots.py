"""The curves as a figure: for an SVG file, and beside the picture in an exported video."""

from pathlib import Path
from threading import Event

import numpy as np
from matplotlib import rc_context
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from bioviewer.errors import Cancelled
from bioviewer.files import replacing
from bioviewer.gui import theme
from bioviewer.gui.curves.panel import OPENING_SECONDS, PLOTTED
from bioviewer.gui.curves.plot import tidy_top
from bioviewer.gui.models.display import Switch
from bioviewer.gui.models.snapshot import Snapshot
from bioviewer.gui.wording import MEASURES, SCORE
from bioviewer.settings import Measure

MOST_IN_LEGEND = len(theme.TRACK_COLOURS)
DPI = 100


def write_plots(snapshot: Snapshot, path: Path, cancel: Event) -> None:
    """The whole video's curves, dark on white, with text that stays text."""
    figure = draw_curves(snapshot, theme.THEMES["light"], (900, 900), 0, max(float(snapshot.video.times[-1]), 0.01))
    if cancel.is_set():
        raise Cancelled("The export was cancelled.")
    with replacing(path) as draft, rc_context({"svg.fonttype": "none"}):
        figure.savefig(draft, format="svg", facecolor="white", metadata={"Date": None})


def draw_curves(
    snapshot: Snapshot, colours: theme.Theme, size: tuple[float, float], start: float, stop: float
) -> Figure:
    """What the window's plots show between two times."""
    detections = snapshot.detections
    analysis, scores, settings = detections.analysis, detections.scores, detections.settings
    assert analysis and scores
    found, times = analysis.candidates, analysis.video.times[analysis.candidates.frame]
    is_strong = detections.best_scores[found.track - 1] >= settings.detection_tau
    is_shown = (times >= start - 1) & (times <= stop + 1) & (is_strong | (Switch.UNDETECTED in snapshot.display))
    hues = (found.track - 1) % len(theme.TRACK_COLOURS)
    figure = Figure((size[0] / DPI, size[1] / DPI), DPI, facecolor=colours.window, layout="constrained")
    plotted = [measure for measure in PLOTTED if not measure or settings.factors]
    for axes, measure in zip(figure.subplots(len(plotted), sharex=True, squeeze=False)[:, 0], plotted, strict=True):
        values, tau, top = _values(snapshot, measure)
        for strong in (False, True):
            for hue, colour in enumerate(theme.TRACK_COLOURS):
                if len(rows := np.flatnonzero(is_shown & (is_strong == strong) & (hues == hue))):
                    breaks = 1 + np.flatnonzero((np.diff(found.track[rows]) != 0) | (np.diff(found.frame[rows]) > 1))
                    x, y = (np.insert(column[rows].astype(float), breaks, np.nan) for column in (times, values))
                    axes.plot(x, y, color=colour, linewidth=1.6 if strong else 0.8, alpha=1 if strong else 0.65)
        if tau is not None:
            axes.axhline(tau, color=colours.muted, linewidth=0.8, linestyle="--")
            axes.set_title(f"τ {tau:.3g}", loc="right", color=colours.muted, size=9, pad=4)
        term = MEASURES[measure] if measure else SCORE._replace(symbol="S_B")
        axes.set_title(f"{term.symbol} {term.name}".strip(), loc="left", color=colours.text, size=10, pad=4)
        axes.set(xlim=(start, stop), ylim=(-0.06 * top, 1.06 * top), facecolor=colours.panel)
        axes.set_yticks([0, top], ["0", f"{top:g}"])
        axes.tick_params(color=colours.line, labelcolor=colours.muted, labelsize=8, length=2)
        axes.spines[:].set_color(colours.line)
    axes.set_xlabel("seconds", color=colours.muted, size=9)
    tracks = np.unique(found.track[is_shown & is_strong]).tolist()
    if 0 < len(tracks) <= MOST_IN_LEGEND:
        keys = [Line2D([], [], color=theme.track_colour(track).name(), label=f"#{track}") for track in tracks]
        style = {"frameon": False, "fontsize": 8, "labelcolor": colours.text, "handlelength": 1, "columnspacing": 1}
        figure.legend(handles=keys, loc="outside upper right", ncols=len(keys), **style)
    return figure


def _values(snapshot: Snapshot, measure: Measure | None) -> tuple[np.ndarray, float | None, float]:
    """A curve's value in every row, its threshold if it has one, and the top of its axis."""
    analysis, scores, settings = snapshot.detections.analysis, snapshot.detections.scores, snapshot.detections.settings
    assert analysis and scores
    if measure is None:
        return scores.score, settings.detection_tau, 1
    tau, _, on = settings.sigmoid(measure)
    if Switch.CONFIDENCE in snapshot.display and measure in settings.factors:
        return scores.confidences[:, measure.column], 0.5 if on else None, 1
    values = analysis.candidates.measures[:, measure.column]
    return values, tau if on else None, tidy_top(values, tau)


class CurvePages:
    """Pictures of the curves with a playhead. The curves are drawn once for each stretch of time."""

    def __init__(self, snapshot: Snapshot, size: tuple[int, int]) -> None:
        self._snapshot, self._size = snapshot, size
        end = max(float(snapshot.video.times[-1]), 0.01)
        self._count = int(np.ceil(end / OPENING_SECONDS))
        self._seconds, self._page = end / self._count, -1

    def at(self, time: float) -> np.ndarray:
        if (page := min(int(time / self._seconds), self._count - 1)) != self._page:
            self._draw(page)
        left, top, right, bottom = self._area
        x = round(left + (time / self._seconds - page) * (right - left))
        picture = self._picture.copy()
        picture[round(top) : round(bottom), x - 1 : x + 1] = 230
        return picture

    def _draw(self, page: int) -> None:
        start, (width, height) = page * self._seconds, self._size
        # Half a pixel more, since matplotlib rounds a figure's size down.
        figure = draw_curves(
            self._snapshot, theme.THEMES["dark"], (width + 0.5, height + 0.5), start, start + self._seconds
        )
        (canvas := FigureCanvasAgg(figure)).draw()
        first, last = figure.axes[0].bbox, figure.axes[-1].bbox
        self._page, self._picture = page, np.array(canvas.buffer_rgba())[..., :3].copy()
        self._area = (first.x0, height - first.y1, first.x1, height - last.y0)
