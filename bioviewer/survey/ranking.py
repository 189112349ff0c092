"""Score every video of a survey from its result in brief, under the project's thresholds and regions."""

from collections import defaultdict
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import numpy as np

from bioviewer.detection.scores import score
from bioviewer.labels.project import IgnoredRegion, Project, Result
from bioviewer.labels.project.result import STRETCH
from bioviewer.settings import MethodSettings, Settings
from bioviewer.survey.briefs import analysis_key
from bioviewer.survey.listing import Listing
from bioviewer.survey.stretches import as_candidates

NEAR_MISS = 0.25  # of the threshold
NEARLY_BEST = 0.9
CLEAR_OF_EDGE = 0.05  # of the picture
ROWS_AT_ONCE = 16_384  # few enough to stay in the processor's cache


class State(StrEnum):
    DONE = "done"
    EMPTY = "empty"
    INCOMPLETE = "incomplete"
    FAILED = "failed"
    WAITING = "waiting"


@dataclass(frozen=True, eq=False)
class Ranking:
    """A row for each video of the listing."""

    listing: Listing
    project: Project
    results: list[Result | None]
    """None while a video waits, as it does again when a setting needs a new analysis."""
    tau: np.ndarray
    best: np.ndarray
    """NaN without an analysis."""
    seconds: np.ndarray
    """For how long something is detected."""
    _stretches: np.ndarray
    _scores: np.ndarray
    _spans: np.ndarray

    @cached_property
    def detected(self) -> np.ndarray:
        return self.seconds > 0

    @cached_property
    def near_miss(self) -> np.ndarray:
        return ~self.detected & (self.best >= NEAR_MISS * self.tau)

    @cached_property
    def states(self) -> np.ndarray:
        states = np.array([result.state if result else State.WAITING for result in self.results], "U10")
        states[(states == State.DONE) & ~self.detected] = State.EMPTY
        return states

    def stretches_of(self, index: int) -> tuple[np.ndarray, np.ndarray]:
        """With their scores."""
        rows = slice(*self._spans[index])
        return self._stretches[rows], self._scores[rows]

    def highlight(self, index: int) -> np.void | None:
        """The best stretch, if it is worth a look."""
        stretches, scores = self.stretches_of(index)
        return stretches[scores.argmax()] if self.detected[index] or self.near_miss[index] else None

    def portrait(self, index: int) -> np.void | None:
        """Of the stretches nearly as good as the best, one in which the picture's edge does not cut the object."""
        if self.highlight(index) is None:
            return None
        stretches, scores = self.stretches_of(index)
        corner, size = np.split(stretches["box"].astype(float), 2, axis=1)
        room = np.hstack([corner, 1 - corner - size]).clip(0, CLEAR_OF_EDGE).sum(axis=1)
        return stretches[np.lexsort((scores, room, scores >= NEARLY_BEST * scores.max()))[-1]]


def settings_in(project: Project, folder: str) -> MethodSettings:
    return project.settings_in(folder) or Settings()


def rank(listing: Listing, project: Project) -> Ranking:
    settings = {folder: settings_in(project, folder) for folder in set(listing.folders)}
    keys = {folder: ("", analysis_key(each)) for folder, each in settings.items()}
    singled_out = {region.video for region in project.ignored_regions}
    results: list[Result | None] = []
    # Videos that share thresholds and regions are scored together.
    by_place: dict[tuple[str, str], list[int]] = defaultdict(list)
    for index, (name, folder) in enumerate(zip(listing.names, listing.folders, strict=True)):
        result = project.results.get(name)
        results.append(result if result and result.analysed_with in keys[folder] else None)
        if result and results[-1] and result.state != "failed":
            by_place[folder, result.fingerprint if result.fingerprint in singled_out else ""].append(index)
    groups: dict[tuple[MethodSettings, tuple[IgnoredRegion, ...]], list[int]] = defaultdict(list)
    for (folder, video), indices in by_place.items():
        groups[settings[folder], tuple(project.regions_in(folder, video))] += indices

    order = np.array([index for indices in groups.values() for index in indices], int)
    packed = [project.results[listing.names[index]].stretches for index in order.tolist()]
    counts = np.array([len(each) for each in packed], int) // STRETCH.itemsize
    stretches, spans = np.frombuffer(b"".join(packed), STRETCH), np.zeros((len(listing), 2), int)
    spans[order] = np.stack([counts.cumsum() - counts, counts.cumsum()], axis=1)
    scores = np.empty(len(stretches))
    for (each, regions), indices in groups.items():
        stop = spans[indices[-1], 1]
        for first in range(spans[indices[0], 0], stop, ROWS_AT_ONCE):
            rows = slice(first, min(first + ROWS_AT_ONCE, stop))
            scores[rows] = _scores(stretches[rows], each, regions)

    tau, owner = np.array([settings[folder].detection_tau for folder in listing.folders]), np.repeat(order, counts)
    best = np.full(len(listing), np.nan)
    best[order] = 0
    np.maximum.at(best, owner, scores)
    hits = scores >= tau[owner]
    seconds = _seconds_covered(stretches["start"][hits], stretches["stop"][hits], owner[hits], len(listing))
    return Ranking(listing, project, results, tau, best, seconds, stretches, scores, spans)


def _scores(stretches: np.ndarray, settings: MethodSettings, regions: tuple[IgnoredRegion, ...]) -> np.ndarray:
    """-1 in an ignored region, so that no threshold detects it."""
    found = as_candidates(stretches)
    scores = score(found.ignoring(np.array([region.box for region in regions], np.float32)), settings)
    return np.where(scores.ignored, -1, np.nan_to_num(scores.score))


def _seconds_covered(starts: np.ndarray, stops: np.ndarray, owner: np.ndarray, count: int) -> np.ndarray:
    """The length of the union of each owner's intervals, which come owner by owner in order of start."""
    # Laid end to end on one line, no owner's intervals touch another's.
    shift = np.cumsum(np.diff(owner, prepend=-1) != 0) * (float(stops.max(initial=0)) + 1)
    reached = np.maximum.accumulate(stops + shift)
    return np.bincount(owner, reached - np.maximum(starts + shift, np.append(0, reached)[:-1]), count)
