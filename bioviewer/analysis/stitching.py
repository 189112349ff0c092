"""Join the chunks' objects into tracks through the whole video."""

from collections.abc import Iterator

import numpy as np

from bioviewer.analysis.chunks import Chunk
from bioviewer.boxes import iou
from bioviewer.detection.pieces import Pieces, row_type

LEAST_AGREEMENT = 0.25
ROWS_AT_ONCE = 50_000


class Stitcher:
    """Takes chunks in order. A track keeps its number as later chunks arrive."""

    def __init__(self) -> None:
        self.tracks_of_objects: list[dict[int, int]] = []
        """For each chunk, the track of each of its objects."""
        self.damaged = False
        self.frames = 0
        self._rows: list[np.ndarray] = []
        self._camera_steps: list[np.ndarray] = []
        self._cuts: list[np.ndarray] = []
        self._windows: list[np.ndarray] = []
        self._previous = np.empty(0, row_type(0))
        self._track_count = 0

    def add(self, chunk: Chunk, pieces: Pieces, damaged: bool) -> None:
        rows = pieces.rows
        own = rows[(rows["frame"] >= chunk.start) & (rows["frame"] < chunk.stop)]
        continued = _continuations(self._previous, rows)
        tracks = {}
        for identity in np.unique(own["track"]).tolist():
            self._track_count += identity not in continued
            tracks[identity] = continued.get(identity, self._track_count)
        self.tracks_of_objects.append(tracks)
        self._rows.append(_renumbered(own, tracks))
        self._previous = _renumbered(rows[np.isin(rows["track"], list(tracks))], tracks)
        self._camera_steps.append(pieces.camera_steps[chunk.start - chunk.first : chunk.stop - chunk.first])
        for kept, frames in ((self._cuts, pieces.cuts), (self._windows, pieces.windows)):
            kept.append(frames[(frames >= chunk.start) & (frames < chunk.stop)])
        self.damaged |= bool(damaged)
        self.frames = chunk.stop

    def rows(self) -> Iterator[np.ndarray]:
        """Sorted by track and then frame, in batches of whole tracks, so that a long video's are never all copied."""
        tracks = [rows["track"] for rows in self._rows]
        counts = np.bincount(np.concatenate(tracks), minlength=1)
        batch_of = (np.cumsum(counts) - counts) // ROWS_AT_ONCE
        batches = [batch_of[own] for own in tracks]
        for batch in np.unique(batch_of):
            rows = np.concatenate([rows[own == batch] for rows, own in zip(self._rows, batches, strict=True)])
            yield rows[np.argsort(rows["track"], kind="stable")]

    def camera_steps(self) -> np.ndarray:
        return np.concatenate(self._camera_steps)

    def cuts(self) -> np.ndarray:
        return np.concatenate(self._cuts)

    def windows(self) -> np.ndarray:
        return np.concatenate(self._windows)


def _renumbered(rows: np.ndarray, tracks: dict[int, int]) -> np.ndarray:
    rows["track"] = [tracks[identity] for identity in rows["track"].tolist()]
    return rows


def _continuations(before: np.ndarray, after: np.ndarray) -> dict[int, int]:
    """For objects of `after`, the track of `before` whose boxes agree best in the frames both have."""
    shared = np.intersect1d(before["frame"], after["frame"])
    before, after = (rows[np.isin(rows["frame"], shared)] for rows in (before, after))
    i, j = np.nonzero(before["frame"][:, None] == after["frame"])
    pairs, pair_of = np.unique(np.stack([before["track"][i], after["track"][j]], 1), axis=0, return_inverse=True)
    totals = np.bincount(pair_of, iou(before["box"][i], after["box"][j]))
    agrees = totals >= LEAST_AGREEMENT * np.bincount(pair_of)
    continued: dict[int, int] = {}
    for track, identity in pairs[agrees][np.argsort(-totals[agrees], kind="stable")].tolist():
        if identity not in continued and track not in continued.values():
            continued[identity] = track
    return continued
