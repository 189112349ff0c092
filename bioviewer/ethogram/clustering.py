"""Clusters that have no name yet. Once corrected by hand they are kept, in the data folder."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, Self

import numpy as np

from bioviewer.behaviour.discovery import Behaviours, Interval
from bioviewer.errors import LabelError
from bioviewer.files import data_folder, read_document, write_text
from bioviewer.labels.values import Value


class Clustering(Value):
    """It knows intervals by their place in their video, so it outlives the discovery that it was made of."""

    format: Literal["bioviewer-clusters"] = "bioviewer-clusters"
    version: Literal[1] = 1
    count: int = 0
    """Where the tree was cut."""
    is_corrected: bool = False
    clusters: dict[str, int] = {}  # noqa: RUF012 - pydantic copies it

    @classmethod
    def of(cls, intervals: Sequence[Interval], clusters: np.ndarray, count: int, *, is_corrected: bool) -> Self:
        by_place = dict(zip(map(_place, intervals), clusters.tolist(), strict=True))
        return cls(count=count, is_corrected=is_corrected, clusters=by_place)

    def numbers(self, found: Behaviours) -> np.ndarray:
        """Each interval's cluster. One that is new to it joins the cluster of the interval most like it."""
        known = np.array([self.clusters.get(_place(each), 0) for each in found.intervals], int)
        if not known.any():
            return found.cut(min(max(self.count, 1), len(known))) if len(known) else known
        numbers = known.copy()
        for row in np.flatnonzero(known == 0):
            alike = known[found.similar(found.intervals[row])]
            numbers[row] = alike[alike != 0][0]
        return numbers


def load_clustering(folder: Path) -> Clustering | None:
    path = _file_of(folder)
    return read_document(path, Clustering, "file of clusters", LabelError) if path.exists() else None


def save_clustering(folder: Path, clustering: Clustering) -> None:
    """One without corrections can be made again, so it leaves no file."""
    path = _file_of(folder)
    try:
        if clustering.is_corrected:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_text(path, clustering.model_dump_json())
        else:
            path.unlink(missing_ok=True)
    except OSError as cause:
        raise LabelError(f"Your corrections to the clusters cannot be saved: {cause.strerror}.") from cause


def _place(interval: Interval) -> str:
    return f"{interval.video.path.as_uri()} {interval.track} {interval.first_frame} {interval.last_frame}"


def _file_of(folder: Path) -> Path:
    return data_folder() / "clusters" / f"{hashlib.sha256(os.fsencode(folder)).hexdigest()[:24]}.json"
