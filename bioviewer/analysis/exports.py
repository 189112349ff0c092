"""An analysis for other tools: MegaDetector's entry for a video, and the five curves."""

from pathlib import Path

from bioviewer.analysis.result import Analysis
from bioviewer.errors import LabelError
from bioviewer.files import write_csv
from bioviewer.labels.formats import megadetector
from bioviewer.settings import Measure, MethodSettings

CURVES = (Measure.LOCOMOTION, Measure.OSCILLATION, Measure.ASYMMETRY, Measure.EXTRINSIC)
CURVE_COLUMNS = ["track", "frame", "time", *CURVES, "score"]
LEAST_SCORE = 0.01  # lower ones would only swell the file


def detections_entry(file: str, analysis: Analysis, settings: MethodSettings | None = None) -> megadetector.Entry:
    """For `megadetector.write_entries`. A video that was not wholly judged is never given as empty."""
    found, scores, video = analysis.candidates, analysis.scores(settings), analysis.video
    if not scores.detected.any() and (analysis.incomplete or analysis.too_sparse or not analysis.finished):
        return megadetector.failed_entry(file, analysis.summary(scores))
    rows = found.in_frame_order[(scores.detected | (scores.score >= LEAST_SCORE))[found.in_frame_order]]
    columns = (found.frame[rows].tolist(), found.box[rows].tolist(), scores.score[rows].tolist())
    size = (video.width, video.height)
    detections = [megadetector.detection(frame, box, size, score) for frame, box, score in zip(*columns, strict=True)]
    return megadetector.video_entry(file, video.fps, list(range(analysis.frames)), detections)


def write_curves(path: Path | str, analysis: Analysis, settings: MethodSettings | None = None) -> None:
    """Λ, Ω, Σ, E and S_B of each object in each frame, an object after another."""
    check_curves_replaceable(Path(path))
    found = analysis.candidates
    measures = (found.measures[:, measure.column].astype(float).round(4) for measure in CURVES)
    times, score = analysis.video.times[found.frame].round(4), analysis.scores(settings).score.round(8)
    write_csv(Path(path), CURVE_COLUMNS, zip(found.track, found.frame, times, *measures, score, strict=True))


def check_curves_replaceable(path: Path) -> None:
    header = ",".join(CURVE_COLUMNS).encode()
    if path.is_file():
        with path.open("rb") as file:
            if file.read(len(header)) not in (b"", header):
                raise LabelError(f"{path} is not a table of curves, and will not be replaced.")
