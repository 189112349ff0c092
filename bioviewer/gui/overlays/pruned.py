"""The trajectories that each of the report's pruning rules removed, with a key."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor

from bioviewer.detection.report.pruning import Rule
from bioviewer.gui.models.display import Switch
from bioviewer.gui.overlays.canvas import Canvas
from bioviewer.gui.overlays.trails import draw_trails

RULES = {
    Rule.SHORT_ARC: ("Static: short path", "#9fb4c7"),
    Rule.SMALL_SPREAD: ("Static: small spread", "#4dd0e1"),
    Rule.MOSTLY_STILL: ("Static: mostly still", "#7c8cff"),
    Rule.HUGE_SPREAD: ("Random: huge spread", "#ff5252"),
    Rule.SUDDEN_JUMP: ("Random: sudden jump", "#ffb300"),
    Rule.OUTLYING_POINT: ("Random: point beyond 3σ", "#ff6ee6"),
}


def paint_pruned(canvas: Canvas) -> None:
    trails, session = canvas.shown.trails, canvas.session
    if trails is None or Switch.PRUNED not in session.display or session.detections.settings.method != "report":
        return
    for rule, (_, colour) in RULES.items():
        draw_trails(canvas, trails.seen[trails.track == rule], QColor(colour))
    line = canvas.painter.fontMetrics().height() + 4
    for number, (rule, (name, colour)) in enumerate(RULES.items(), 1):
        canvas.tag(QRectF(8, 6 + number * line, 1, 1), f"{name}: {(trails.track == rule).sum()}", QColor(colour))
