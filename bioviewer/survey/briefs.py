"""Boil an analysis down to the result in brief that the project keeps."""

import json
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from bioviewer.analysis.methods import METHODS
from bioviewer.analysis.result import Analysis
from bioviewer.errors import LabelError
from bioviewer.labels.model import Labels, Rejection
from bioviewer.labels.project import IgnoredRegion, Project
from bioviewer.labels.project.merging import digest_of
from bioviewer.labels.project.model import folder_of
from bioviewer.labels.project.result import Result
from bioviewer.labels.storage import load_labels
from bioviewer.settings import LearnedSettings, MethodSettings, Stage
from bioviewer.survey.capture import FILE_DATE, Capture, capture_of
from bioviewer.survey.stretches import stretches_of


def brief_of(
    analysis: Analysis,
    project: Project,
    name: str,
    settings: MethodSettings | None = None,
    labels: Labels | None = None,
) -> Result:
    """It is exact under the project's regions and `settings`, or those of the analysis, and close under others.

    It leaves out the objects that are rejected in `labels`, or else in the video's label file.
    """
    video, settings = analysis.video, settings or analysis.settings
    with suppress(LabelError):
        labels = labels or load_labels(video)
    rejections = labels.rejections if labels else ()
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
        scored_with=scoring_key(settings, tuple(regions), rejections),
        state="incomplete" if reason else "done",
        reason=reason,
        frames=video.frame_count,
        seconds=round(video.duration, 3),
        width=video.width,
        height=video.height,
        camera_motion=analysis.suggested_camera_motion,
        captured=capture.time,
        captured_from=capture.source,
        stretches=stretches_of(analysis, settings, regions, rejections).tobytes(),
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


def analysis_key(settings: MethodSettings) -> str:
    """Equal for settings that differ only in their thresholds, until the method or its model file changes."""
    model = file_facts(Path(settings.model)).values() if isinstance(settings, LearnedSettings) else ()
    return _analysis_key(settings, METHODS[settings.method].version, *model)


@lru_cache(256)
def _analysis_key(settings: MethodSettings, *versions: int) -> str:
    return _key(settings.method, settings.of_stages(Stage.TRACKING, Stage.PIECES, Stage.MEASURES), versions)


@lru_cache(256)
def scoring_key(settings: MethodSettings, regions: tuple[IgnoredRegion, ...], rejections: tuple[Rejection, ...]) -> str:
    boxes = sorted(region.box for region in regions), [rejection.box for rejection in rejections]
    return _key(settings.of_stages(Stage.SCORES), *boxes)


def _key(*parts: object) -> str:
    return digest_of(json.dumps(parts, sort_keys=True).encode())[:8]
