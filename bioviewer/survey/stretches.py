"""Thin a table of candidates to a few stretches that score as it does."""

import numpy as np

from bioviewer.analysis.result import Analysis
from bioviewer.detection.candidates import Candidates
from bioviewer.detection.scores import score
from bioviewer.labels.model import Rejection
from bioviewer.labels.project import IgnoredRegion
from bioviewer.labels.project.model import in_pixels
from bioviewer.labels.project.result import STRETCH
from bioviewer.labels.reviewing import rejected_row
from bioviewer.settings import MethodSettings

STRETCH_SECONDS = 0.5
MOST_SLOTS = 200  # a long video has longer stretches
SPARE_STRETCHES = 24  # beside the detected ones, and one more for each few seconds
SECONDS_A_SPARE = 5


def stretches_of(
    analysis: Analysis, settings: MethodSettings, regions: list[IgnoredRegion], rejections: tuple[Rejection, ...]
) -> np.ndarray:
    found, video = analysis.candidates, analysis.video
    rows = np.empty(len(found), STRETCH)
    if not len(rows):
        return rows
    times = np.append(video.times, video.duration)
    rows["start"], rows["stop"], rows["frame"] = times[found.frame], times[found.frame + 1], found.frame
    rows["measures"] = np.clip(found.measures, *np.finfo(np.float16).max * np.array([-1, 1]))
    rows["horizontal"], rows["probability"] = found.horizontal, found.probability
    rows["box"] = found.box / ((video.width, video.height) * 2)
    exact = score(found.ignoring(in_pixels(regions, video)), settings)
    stored = score(as_candidates(rows).ignoring(np.reshape([r.box for r in regions], (-1, 4))), settings)
    bare = score(as_candidates(rows), settings)

    slot = rows["start"] // max(STRETCH_SECONDS, video.duration / MOST_SLOTS)
    sameness = np.stack([found.track, found.frame - np.arange(len(found)), exact.detected, exact.ignored, slot])
    firsts = np.flatnonzero(np.append(True, np.diff(sameness).any(axis=0)))
    lasts = np.append(firsts[1:], len(found)) - 1
    # A stretch is told by its best frame, among those that rounding leaves on the same side of the threshold.
    best = np.lexsort((bare.score, stored.detected == exact.detected, np.repeat(firsts, lasts - firsts + 1)))[lasts]
    stretches = rows[best]
    stretches["start"], stretches["stop"] = rows["start"][firsts], rows["stop"][lasts]
    is_kept = ~np.isin(found.track[best], list(rejected_tracks(found, rejections)))
    stretches, best = stretches[is_kept], best[is_kept]

    # The spare places go in turn to those that would lead under these thresholds, without the regions,
    # and without each one of the measures.
    factors = np.where(bare.counted[best], bare.confidences[best], 1)
    views = [exact.score[best], bare.score[best]]
    views += [np.delete(factors, m.column, axis=1).prod(axis=1) * ~exact.ignored[best] for m in settings.factors]
    places = np.min([np.argsort(np.argsort(-view, kind="stable")) for view in views], axis=0)
    detected = exact.detected[best]
    count = detected.sum() + SPARE_STRETCHES + int(video.duration / SECONDS_A_SPARE)
    return np.sort(stretches[np.lexsort((places, ~detected))[:count]], order="start")


def as_candidates(stretches: np.ndarray) -> Candidates:
    """Enough of a table to be scored. Its boxes are in shares of the picture."""
    box, measures, horizontal, probability = (
        stretches[field].astype(np.float32) for field in ("box", "measures", "horizontal", "probability")
    )
    return Candidates(stretches["frame"], np.empty(0, int), box, np.empty((0, 5)), measures, horizontal, probability)


def rejected_tracks(found: Candidates, rejections: tuple[Rejection, ...]) -> set[int]:
    frames = ((rejection, found.rows_at(rejection.frame)) for rejection in rejections)
    matches = ((rows, rejected_row(rejection, found.box[rows])) for rejection, rows in frames)
    return {int(found.track[rows[row]]) for rows, row in matches if row is not None}
