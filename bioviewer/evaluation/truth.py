"""What is known to be in a video."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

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
        visible = [(track, state) for track, state in labels.visible() if checked[state.frame]]
        size, masks = (labels.video.width, labels.video.height), [state.mask for _, state in visible if state.mask]
        return cls(
            size,
            checked,
            np.array([state.frame for _, state in visible], int),
            np.array([state.box for _, state in visible], float).reshape(-1, 4),
            np.array([track.category_at(state.frame).number for track, state in visible], int),
            np.zeros(len(visible), bool),
            labels.camera_motion,
            (lambda row: masks[row].pixels(*size)) if masks and len(masks) == len(visible) else None,
        )
