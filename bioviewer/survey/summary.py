"""A survey as a data set, in the manner of the report's Tables 1 and 2."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from bioviewer.evaluation.tables import Table
from bioviewer.labels.model import Labels
from bioviewer.labels.project import Decision, Split
from bioviewer.survey.labelled import labelled_videos
from bioviewer.survey.ranking import Ranking
from bioviewer.survey.reviewing import Shelf, decisions, shelves
from bioviewer.survey.watch import Watch
from bioviewer.vocabulary import MODES, CameraMotion, Category

UNNAMED = "not given"
CAMERA_SHELVES = (Shelf.DETECTED, Shelf.NEAR_MISS, Shelf.CONFIRMED, Shelf.REJECTED, Shelf.TO_REVIEW, Shelf.TROUBLE)


class Labelled(NamedTuple):
    """What the summary needs of one video's labels."""

    frames: int
    checked: int
    camera_motion: CameraMotion | None
    categories: set[Category]
    kinds: set[tuple[bool, str, str]]
    """Whether it is alive, its species and its mode of locomotion."""

    @classmethod
    def of(cls, labels: Labels) -> "Labelled":
        tracks = labels.tracks
        return cls(
            labels.video.frames,
            int(labels.checked_flags().sum()),
            labels.camera_motion,
            {category for track in tracks for _, category in ((0, track.category), *track.category_changes)},
            {(t.category.startswith("bio"), _word(t.species), _word(t.mode)) for t in tracks},
        )


def read_labelled(ranking: Ranking, watch: Watch) -> dict[int, Labelled]:
    return {index: Labelled.of(labels) for index, _, labels in labelled_videos(ranking, watch)}


def summarise(ranking: Ranking, labelled: dict[int, Labelled]) -> dict[str, Table]:
    return {
        "data-set": _data_set(ranking, labelled),
        "objects": _objects(labelled.values()),
        "cameras": _cameras(ranking),
    }


def _data_set(ranking: Ranking, labelled: dict[int, Labelled]) -> Table:
    names, splits = ranking.listing.names, ranking.project.splits
    parts = {"All": list(range(len(names)))}
    if splits.keys() & names:
        parts |= {split.title(): [i for i, name in enumerate(names) if splits.get(name) == split] for split in Split}
    decided = decisions(ranking.listing, ranking.project)
    columns = [_facts(ranking, decided, labelled, indices) for indices in parts.values()]
    return Table("Data set", ["", *parts], [[title, *(column[title] for column in columns)] for title in columns[0]])


def _facts(ranking: Ranking, decided: np.ndarray, labelled: dict[int, Labelled], indices: list[int]) -> dict:
    read = {i: result for i in indices if (result := ranking.results[i]) and result.frames}
    own = {i: labelled[i] for i in indices if i in labelled}
    frames = {i: each.frames for i, each in own.items()} | {i: result.frames for i, result in read.items()}
    motions = {i: result.camera_motion for i, result in read.items()}
    motions |= {i: each.camera_motion for i, each in own.items() if each.camera_motion}
    counts = Counter(motions.values())
    return {
        "Videos": len(indices),
        "Analysed": len(read),
        "Minutes analysed": f"{sum(result.seconds for result in read.values()) / 60:.1f}",
        "Frames (mean)": _spread(list(frames.values())),
        "With a detection": int(ranking.detected[indices].sum()),
        "Confirmed": int((decided[indices] == Decision.CONFIRMED).sum()),
        "Rejected": int((decided[indices] == Decision.REJECTED).sum()),
        "Labelled": len(own),
        "Checked frames (mean)": _spread([each.checked for each in own.values()]),
        **{f"With {kind}": sum(kind in each.categories for each in own.values()) for kind in Category},
        **{f"Camera motion: {motion}": counts[motion] for motion in CameraMotion},
    }


def _objects(labelled: Iterable[Labelled]) -> Table:
    """How many videos show each species moving in each way."""
    videos: dict[tuple[bool, str, str], set[int]] = defaultdict(set)
    for number, each in enumerate(labelled):
        for alive, species, mode in each.kinds:
            for key in ((alive, species, mode), (alive, species, ""), (alive, "", mode), (alive, "", "")):
                videos[key].add(number)
    used = {mode for _, _, mode in videos} - {""}
    modes = [mode for mode in MODES if mode in used] + sorted(used - set(MODES))
    things = sorted({key[:2] for key in videos}, key=lambda thing: (not thing[0], not thing[1], thing[1]))
    rows: list[list[str | int | float]] = [
        [
            "biological" if alive else "non-biological",
            species or "Total",
            *(len(videos[alive, species, mode]) or "–" for mode in (*modes, "")),
        ]
        for alive, species in things
    ]
    return Table("Objects and motion", ["Kind", "Object", *modes, "Videos"], rows)


def _cameras(ranking: Ranking) -> Table:
    listing, cameras = ranking.listing, defaultdict(list)
    for index in range(len(listing)):
        cameras[listing.camera_name(index)].append(index)
    on = shelves(ranking, decisions(listing, ranking.project))
    rows: list[list[str | int | float]] = [
        [camera, len(indices), *(int(on[shelf][indices].sum()) for shelf in CAMERA_SHELVES)]
        for camera, indices in cameras.items()
    ]
    return Table("Cameras", ["Camera", "Videos", *CAMERA_SHELVES], rows)


def _spread(values: list[int]) -> str:
    return f"{min(values)}–{max(values)} ({np.mean(values):.1f})" if values else "–"


def _word(text: str) -> str:
    return text.strip().lower() or UNNAMED
