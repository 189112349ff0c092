"""A video's entry in a MegaDetector file."""

from bioviewer.analysis.result import Analysis
from bioviewer.labels.formats import megadetector
from bioviewer.settings import MethodSettings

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
