"""Two people's behaviour scoring of one video, compared in words."""

import numpy as np

from bioviewer.ethogram.agreement import compare_events
from bioviewer.labels.model import Labels


def describe_events(first: Labels, second: Labels, times: np.ndarray | None = None) -> str:
    """Empty if neither has scored any. Without the frames' `times`, they are taken to be evenly spaced."""
    if not first.events and not second.events:
        return ""
    times = np.arange(first.video.frames) / (first.video.fps or 25) if times is None else times
    agreement = compare_events(first.events, second.events, times)
    words = f"{agreement.event_f1 or 0:.0%} of the behaviour events have a match within half a second."
    return words + (f" Cohen's κ on their states is {agreement.kappa:.2f}." if agreement.kappa is not None else "")
