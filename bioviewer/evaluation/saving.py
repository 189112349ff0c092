"""Save an evaluation as a folder of tables and plots."""

from collections.abc import Mapping
from pathlib import Path

from bioviewer.errors import BioviewerError
from bioviewer.evaluation.judging import OVERLAPS, Judgement
from bioviewer.evaluation.tables import TABLES, Judgements, combination

Lines = Mapping[str, tuple]
MOST_POINTS = 1000


def save_evaluation(judgements: Judgements, folder: Path | str) -> None:
    """Every table as CSV, and every plot as SVG and PNG."""
    folder = Path(folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, table in TABLES.items():
            table(judgements).write(folder / f"{name}.csv")
        _plot(folder / "precision_recall", "Pixel recall", "Pixel precision", _pixel_lines(judgements))
        by_overlap = {n: (OVERLAPS, [r.average_precision for r in j.rankings.values()]) for n, j in judgements.items()}
        _plot(folder / "average_precision", "IoU", "Average precision", by_overlap)
        for judgement in judgements.values():
            if parts := {combination(kept): part for kept, part in judgement.ablation.items()}:
                _plot(
                    folder / f"ablation_{judgement.settings.method}",
                    "Pixel recall",
                    "Pixel precision",
                    _pixel_lines(parts),
                )
    except OSError as cause:
        raise BioviewerError(f"{folder} cannot be written: {cause.strerror}.") from cause


def _pixel_lines(judgements: Mapping[str, Judgement]) -> Lines:
    return {name: judgement.pixels.thinned(MOST_POINTS) for name, judgement in judgements.items()}


def _plot(stem: Path, across: str, up: str, lines: Lines) -> None:
    from matplotlib.figure import Figure

    figure = Figure((7, 4.5), layout="constrained")
    axes = figure.add_subplot(xlabel=across, ylabel=up, ylim=(0, 1.02))
    for number, (name, (x, y)) in enumerate(lines.items()):
        axes.plot(x, y, "-" if number < 10 else "--", label=name, linewidth=1.4)
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside right upper", frameon=False)
    for suffix in (".svg", ".png"):
        figure.savefig(stem.with_suffix(suffix), dpi=160)
