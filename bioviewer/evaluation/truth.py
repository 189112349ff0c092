"""What is known to be in a video."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from bioviewer.labels.arrays import boxes_in
from bioviewer.labels.model import Labels
from bioviewer.vocabulary import CameraMotion, Category


@dataclass(frozen=True, eq=False)
class Truth:
    """A row for each labelled object in each checked frame, in order of frame."""

    size: tuple[int, int]
    checked: np.ndarray
    """For each frame, whether someone has checked it. Only those count."""
    frame: np.ndarray
    box: np.ndarray
    category: np.ndarray
    """`Category.number`."""
    ignored: np.ndarray
    """Objects that it is neither right nor wrong to detect."""
    camera_motion: CameraMotion | None = None
    mask: Callable[[int], np.ndarray] | None = None
    """Gives a row's mask over the whole frame. With it, detections count as their ellipses (§4.4)."""

    @property
    def is_target(self) -> np.ndarray:
        return (self.category == Category.BIO_LOCOMOTION.number) & ~self.ignored

    def rows_at(self, frame: int) -> np.ndarray:
        return np.arange(*np.searchsorted(self.frame, (frame, frame + 1)))

    @classmethod
    def from_labels(cls, labels: Labels) -> "Truth":
        checked = labels.checked_flags()
        rows, size = boxes_in(labels, checked), (labels.video.width, labels.video.height)
        masks = {(key.frame, t.id): key.mask for t in labels.tracks for key in t.keyframes if key.mask}
        is_masked = masks and len(rows.frame) and all(row in masks for row in zip(rows.frame, rows.track, strict=True))
        return cls(
            size,
            checked,
            rows.frame,
            rows.box,
            rows.category,
            np.zeros(len(rows.frame), bool),
            labels.camera_motion,
            (lambda row: masks[rows.frame[row], rows.track[row]].pixels(*size)) if is_masked else None,
        )
