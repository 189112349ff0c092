"""Compare discovered behaviours with the ones scored in the videos' label files."""

from functools import cache

from bioviewer.behaviour.discovery import Behaviours
from bioviewer.errors import LabelError
from bioviewer.evaluation.behaviours import Agreement, agreement, commonest_label
from bioviewer.labels.storage import load_labels


def evaluate_behaviours(behaviours: Behaviours, clusters: int | None = None) -> Agreement:
    """Purity, ARI and interval uniformity. Raises `LabelError` if no interval has been scored."""
    events_of = cache(lambda video: load_labels(video).events)
    labels = [
        commonest_label(each.video.times[each.first_frame : each.last_frame + 1], each.boxes, events_of(each.video))
        for each in behaviours.intervals
    ]
    if found := agreement(behaviours.cut(clusters).tolist(), labels):
        return found
    raise LabelError("No interval has a scored behaviour to compare with; score some in the window first.")
