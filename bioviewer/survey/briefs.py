"""Boil an analysis down to the result in brief that the project keeps."""

import json
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from bioviewer.analysis.result import Analysis
from bioviewer.detection.scores import score
from bioviewer.labels.project.merging import digest_of
from bioviewer.labels.project.result import STRETCH, Result
from bioviewer.settings import MethodSettings, Stage

STRETCH_SECONDS = 0.5
MOST_STRETCHES = 40


def brief_of(analysis: Analysis, settings: MethodSettings | None = None) -> Result:
    """Under `settings`, or those of the analysis, its best score and its detected seconds are exact."""
    video = analysis.video
    reason = ""
    if analysis.incomplete:
        reason = "The file is cut short, or some of its frames are damaged."
    elif analysis.too_sparse:
        reason = "Its frames are too few or too far apart to judge."
    return Result(
        **file_facts(video.path),
        fingerprint=video.fingerprint,
        analysed_with=slow_settings(analysis.settings),
        state="incomplete" if reason else "done",
        reason=reason,
        frames=video.frame_count,
        seconds=round(video.duration, 3),
        width=video.width,
        height=video.height,
        camera_motion=analysis.suggested_camera_motion,
        stretches=_stretches(analysis, settings or analysis.settings).tobytes(),
    )


def failure_of(path: Path, reason: str) -> Result:
    return Result(**file_facts(path), state="failed", reason=reason.encode(errors="replace").decode())


def file_facts(path: Path) -> dict:
    try:
        status = path.stat()
    except OSError:
        return {"size": 0, "modified": 0}
    return {"size": status.st_size, "modified": int(status.st_mtime)}


@lru_cache(64)
def slow_settings(settings: MethodSettings) -> str:
    """Equal for settings that differ only in their thresholds."""
    slow = settings.of_stages(Stage.TRACKING, Stage.PIECES, Stage.MEASURES)
    return digest_of(json.dumps([settings.method, slow], sort_keys=True).encode())[:8]


def _stretches(analysis: Analysis, settings: MethodSettings) -> np.ndarray:
    found, video = analysis.candidates, analysis.video
    if not len(found):
        return np.empty(0, STRETCH)
    scores = score(replace(found, ignored=np.False_), settings)
    times = np.append(video.times, video.duration)
    ignored = np.broadcast_to(found.ignored, len(found))
    slot = times[found.frame] // STRETCH_SECONDS
    sameness = np.stack([found.track, found.frame - np.arange(len(found)), scores.detected, ignored, slot])
    firsts = np.flatnonzero(np.append(True, np.diff(sameness).any(axis=0)))
    lasts = np.append(firsts[1:], len(found)) - 1
    best = np.lexsort((scores.score, np.repeat(firsts, lasts - firsts + 1)))[lasts]
    stretches = np.empty(len(best), STRETCH)
    stretches["start"], stretches["stop"] = times[found.frame[firsts]], times[found.frame[lasts] + 1]
    stretches["frame"], stretches["horizontal"] = found.frame[best], found.horizontal[best]
    stretches["measures"] = np.clip(found.measures[best], -6e4, 6e4)
    stretches["probability"] = np.broadcast_to(found.probability, len(found))[best]
    stretches["box"] = found.box[best] / ((video.width, video.height) * 2)
    kept = np.argsort(-scores.score[best])[: max(MOST_STRETCHES, scores.detected[best].sum())]
    return np.sort(stretches[kept], order="start")
