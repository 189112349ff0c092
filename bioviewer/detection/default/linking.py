"""Give the regions of successive steps lasting identities."""

from dataclasses import dataclass

import numpy as np

from bioviewer.boxes import iou

LEAST_OVERLAP = 0.15
LONGEST_ABSENCE = 0.5  # seconds


@dataclass
class _Track:
    identity: int
    box: np.ndarray
    velocity: np.ndarray
    first_seen: float
    last_seen: float

    def expected(self, time: float) -> np.ndarray:
        return self.box + np.append(self.velocity * (time - self.last_seen), (0, 0))


class Linker:
    def __init__(self, first_identity: int) -> None:
        self.next_identity = first_identity
        self._tracks: list[_Track] = []

    def link(self, time: float, boxes: np.ndarray, velocities: np.ndarray) -> np.ndarray:
        """An identity for each of this step's boxes, given their velocities across the picture."""
        expected = np.array([track.expected(time) for track in self._tracks]).reshape(-1, 1, 4)
        overlap = iou(expected, boxes)
        # An old track wins a close contest with one that a stray fragment began a moment ago.
        seniority = np.array([1 + min(t.last_seen - t.first_seen, 1) for t in self._tracks])
        claims = np.where(overlap > LEAST_OVERLAP, overlap * seniority[:, None], 0)
        identities = np.full(len(boxes), -1)
        while claims.any():
            which, region = np.unravel_index(claims.argmax(), claims.shape)
            claims[which], claims[:, region] = 0, 0
            track = self._tracks[which]
            track.box, track.velocity, track.last_seen = boxes[region], velocities[region], time
            identities[region] = track.identity
        for region in np.flatnonzero(identities < 0):
            self._tracks.append(_Track(self.next_identity, boxes[region], velocities[region], time, time))
            identities[region] = self.next_identity
            self.next_identity += 1
        self._tracks = [track for track in self._tracks if time - track.last_seen <= LONGEST_ABSENCE]
        return identities
