"""The five curves as a table."""

from pathlib import Path

from bioviewer.analysis.result import Analysis
from bioviewer.errors import LabelError
from bioviewer.files import write_csv
from bioviewer.settings import Measure, MethodSettings

CURVES = (Measure.LOCOMOTION, Measure.OSCILLATION, Measure.ASYMMETRY, Measure.EXTRINSIC)
CURVE_COLUMNS = ["track", "frame", "time", *CURVES, "score"]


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
