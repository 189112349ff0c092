"""Turning the engine's objects into labels, or turning them down."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QObject, Signal

from bioviewer.gui.models.detections import Detections
from bioviewer.gui.models.labelling import Labelling
from bioviewer.labels import edits, reviewing
from bioviewer.labels.model import Labels, Rejection
from bioviewer.labels.track import Track


class Reviewing(QObject):
    changed = Signal()

    def __init__(self, detections: Detections, labelling: Labelling, parent: QObject) -> None:
        super().__init__(parent)
        self.rejected: set[int] = set()
        """The numbers that the rejected objects have in this analysis."""
        self._detections, self._labelling = detections, labelling
        self._rejections: tuple[Rejection, ...] = ()
        self._tracks: tuple[Track, ...] = ()
        self._labelled: dict[int, bool] = {}
        detections.analysis_changed.connect(self._find_rejected)
        labelling.changed.connect(self._notice_labels)

    def is_labelled(self, track: int) -> bool:
        if track not in self._labelled:
            labels = self._labelling.labels
            self._labelled[track] = bool(labels and reviewing.is_labelled(labels, *self._path(track)))
        return self._labelled[track]

    def verdict(self, track: int) -> str:
        """What the user has made of the object, if anything."""
        return "rejected" if track in self.rejected else "labelled" if self.is_labelled(track) else ""

    def summary(self) -> str:
        """The analysis in a few words, without the rejected objects."""
        analysis, scores = self._detections.analysis, self._detections.scores
        if not analysis or not scores:
            return ""
        if not self.rejected:
            return analysis.summary(scores)
        kept = scores.detected & ~np.isin(analysis.candidates.track, list(self.rejected))
        return f"{analysis.summary(replace(scores, detected=kept))}; {len(self.rejected)} rejected"

    def is_open(self, track: int) -> bool:
        """Whether the object is neither labelled nor rejected."""
        return track not in self.rejected and not self.is_labelled(track)

    def detected_at(self, frame: int) -> list[int]:
        """Best first."""
        analysis, scores, rows = self._detections.analysis, self._detections.scores, self._detections.rows_at(frame)
        if not analysis or not scores:
            return []
        rows = rows[scores.detected[rows]]
        return analysis.candidates.track[rows[np.argsort(-scores.score[rows])]].tolist()

    def detected(self) -> list[int]:
        analysis, scores = self._detections.analysis, self._detections.scores
        return np.unique(analysis.candidates.track[scores.detected]).tolist() if analysis and scores else []

    def accepted(self, labels: Labels, track: int) -> Labels:
        analysis, path = self._detections.analysis, self._path(track)
        assert analysis
        category = analysis.suggested_category(track, self._detections.scores) or self._labelling.category
        labels = reviewing.unreject(labels, *path) if track in self.rejected else labels
        return edits.add_track(labels, category, reviewing.accepted_keyframes(*path, analysis.video.fps))

    def toggle_rejected(self, track: int) -> None:
        if labels := self._labelling.labels:
            change = reviewing.unreject if track in self.rejected else reviewing.reject
            self._labelling.edit("reject detection", change(labels, *self._path(track)))

    def _path(self, track: int) -> tuple[np.ndarray, np.ndarray]:
        assert self._detections.analysis
        found = self._detections.analysis.candidates
        return found.frame[rows := found.rows_of(track)], found.box[rows]

    def _notice_labels(self) -> None:
        labels = self._labelling.labels
        if (tracks := labels.tracks if labels else ()) is not self._tracks:
            self._tracks, self._labelled = tracks, {}
        if (rejections := labels.rejections if labels else ()) is not self._rejections:
            self._rejections = rejections
            self._find_rejected()

    def _find_rejected(self) -> None:
        self.rejected, self._labelled = set(), {}
        if analysis := self._detections.analysis:
            found = analysis.candidates
            for rejection in self._rejections:
                rows = found.rows_at(rejection.frame)
                if (row := reviewing.rejected_row(rejection, found.box[rows])) is not None:
                    self.rejected.add(int(found.track[rows[row]]))
        self.changed.emit()
