"""What the session shows at one moment, for another thread to paint while the window goes on."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bioviewer.gui.models.detections import Findings
from bioviewer.gui.models.display import Switch
from bioviewer.gui.models.frames import Request
from bioviewer.gui.models.session import Session
from bioviewer.labels.model import Labels
from bioviewer.labels.project import IgnoredRegion
from bioviewer.vocabulary import Category


@dataclass(frozen=True)
class _Display:
    on: frozenset[Switch]
    compared: Labels | None

    def __contains__(self, switch: Switch) -> bool:
        return switch in self.on


class _Labelling(NamedTuple):
    labels: Labels | None
    category: Category
    selected: None = None  # An export shows no handles.


class _Reviewing(NamedTuple):
    rejected: frozenset[int]


class _Ignoring(NamedTuple):
    regions: list[IgnoredRegion]
    boxes: np.ndarray


class Snapshot:
    """Its parts are named as the session's, so that an overlay takes either. Their values are never changed."""

    def __init__(self, session: Session) -> None:
        assert session.video
        self.video = session.video
        self.request: Request = session.playback.request
        self.detections: Findings = session.detections.copy()
        self.display = _Display(frozenset(filter(session.display.__contains__, Switch)), session.display.compared)
        self.labelling = _Labelling(session.labelling.labels, session.labelling.category)
        self.reviewing = _Reviewing(frozenset(session.reviewing.rejected))
        self.ignoring = _Ignoring(session.ignoring.regions, session.ignoring.boxes)
