"""Boil an analysis down to the result in brief that the project keeps."""

import json
from functools import lru_cache
from pathlib import Path

import numpy as np

from bioviewer.analysis.result import Analysis
from bioviewer.detection.candidates import Candidates
from bioviewer.detection.scores import score
from bioviewer.labels.project import IgnoredRegion, Project
from bioviewer.labels.project.merging import digest_of
from bioviewer.labels.project.model import folder_of, in_pixels
from bioviewer.labels.project.result import STRETCH, Result
from bioviewer.settings import MethodSettings, Stage
from bioviewer.survey.capture import FILE_DATE, Capture, capture_of

STRETCH_SECONDS = 0.5
MOST_SLOTS = 200  # a long video has longer stretches
SPARE_STRETCHES = 24  # beside the detected ones, and one more for each few seconds
SECONDS_A_SPARE = 5


def brief_of(analysis: Analysis, project: Project, name: str, settings: MethodSettings | None = None) -> Result:
    """It is exact under the project's regions and `settings`, or those of the analysis, and close under others."""
    video, settings = analysis.video, settings or analysis.settings
    regions = project.regions_in(folder_of(name), video.fingerprint)
    reason = ""
    if analysis.incomplete:
        reason = "The file is cut short, or some of its frames are damaged."
    elif analysis.too_sparse:
        reason = "Its frames are too few or too far apart to judge."
    capture, known = capture_of(video.path), project.results.get(name)
    if known and known.captured and known.fingerprint == video.fingerprint and capture.source == FILE_DATE:
        capture = Capture(known.captured, known.captured_from)  # from before the folder was copied
    return Result(
        **file_facts(video.path),
        fingerprint=video.fingerprint,
        analysed_with=analysis_key(analysis.settings),
        scored_with=scoring_key(settings, tuple(regions)),
        state="incomplete" if reason else "done",
        reason=reason,
        frames=video.frame_count,
        seconds=round(video.duration, 3),
        width=video.width,
        height=video.height,
        camera_motion=analysis.suggested_camera_motion,
        captured=capture.time,
        captured_from=capture.source,
        stretches=_stretches(analysis, settings, regions).tobytes(),
    )


def failure_of(path: Path, reason: str, settings: MethodSettings | None = None) -> Result:
    """With `settings`, the video is tried again when they change."""
    key, reason = analysis_key(settings) if settings else "", reason.encode(errors="replace").decode()
    return Result(**file_facts(path), analysed_with=key, state="failed", reason=reason)


def file_facts(path: Path) -> dict:
    try:
        status = path.stat()
    except OSError:
        return {"size": 0, "modified": 0}
    return {"size": status.st_size, "modified": int(status.st_mtime)}


@lru_cache(256)
def analysis_key(settings: MethodSettings) -> str:
    """Equal for settings that differ only in their thresholds."""
    return _key(settings.method, settings.of_stages(Stage.TRACKING, Stage.PIECES, Stage.MEASURES))


@lru_cache(256)
def scoring_key(settings: MethodSettings, regions: tuple[IgnoredRegion, ...]) -> str:
    return _key(settings.of_stages(Stage.SCORES), sorted(region.box for region in regions))


def as_candidates(stretches: np.ndarray) -> Candidates:
    """Enough of a table to be scored. Its boxes are in shares of the picture."""
    box, measures, horizontal, probability = (
        stretches[field].astype(np.float32) for field in ("box", "measures", "horizontal", "probability")
    )
    return Candidates(stretches["frame"], np.empty(0, int), box, np.empty((0, 5)), measures, horizontal, probability)


def _key(*parts: object) -> str:
    return digest_of(json.dumps(parts, sort_keys=True).encode())[:8]


def _stretches(analysis: Analysis, settings: MethodSettings, regions: list[IgnoredRegion]) -> np.ndarray:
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

    # The spare places go in turn to those that would lead under these thresholds, without the regions,
    # and without each one of the measures.
    factors = np.where(bare.counted[best], bare.confidences[best], 1)
    views = [exact.score[best], bare.score[best]]
    views += [np.delete(factors, m.column, axis=1).prod(axis=1) * ~exact.ignored[best] for m in settings.factors]
    places = np.min([np.argsort(np.argsort(-view, kind="stable")) for view in views], axis=0)
    detected = exact.detected[best]
    count = detected.sum() + SPARE_STRETCHES + int(video.duration / SECONDS_A_SPARE)
    return np.sort(stretches[np.lexsort((places, ~detected))[:count]], order="start")
