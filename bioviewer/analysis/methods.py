"""The detection methods, each as the same three stages."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from bioviewer.baseline import detector, features
from bioviewer.detection.candidates import Candidates
from bioviewer.detection.default import measures, pieces, tracking
from bioviewer.detection.pieces import Pieces
from bioviewer.detection.report import measures as report_measures
from bioviewer.detection.report import tracking as report_tracking
from bioviewer.video import Video
from bioviewer.video.footage import Footage


class Method(NamedTuple):
    """Each stage takes the method's own settings last."""

    version: int
    """Raise it whenever the output of any of the three stages changes."""
    record: type
    track: Callable[[Footage, Any], Any]
    """Slow: from a chunk's pictures to a `record`."""
    make_pieces: Callable[[Any, Video, Any], Pieces]
    measure: Callable[[np.ndarray, Video, Any], Candidates]
    """Quick: from the stitched rows of the whole video."""
    has_trails: bool = True


METHODS = {
    "default": Method(4, tracking.Tracking, tracking.track, pieces.make_pieces, measures.measure),
    "report": Method(
        2,
        report_tracking.Clusters,
        report_tracking.track,
        report_measures.make_pieces,
        report_measures.measure,
    ),
    "learned": Method(
        2, features.Features, features.find_features, detector.make_pieces, detector.measure, has_trails=False
    ),
}
