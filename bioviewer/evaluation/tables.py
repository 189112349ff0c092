"""Judgements of one or more methods as tables, for the terminal, the window and CSV alike."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bioviewer.evaluation.calibration import Calibration
from bioviewer.evaluation.judging import OVERLAPS, Judgement
from bioviewer.files import spreadsheet_text, write_csv
from bioviewer.settings import Measure

Judgements = Mapping[str, Judgement]
SYMBOLS = dict(zip(Measure, "ΛΩΣE", strict=False))
TABLE_5_THRESHOLDS = (0.1, 0.3, 0.5, 0.7, 0.9)


class Table(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str | int | float]]

    @property
    def cells(self) -> list[list[str]]:
        """An undefined figure, such as the precision of no detections, is a dash."""
        return [
            [("–" if np.isnan(c) else f"{c:.3f}") if isinstance(c, float) else str(c) for c in row] for row in self.rows
        ]

    def write(self, path: Path | str) -> None:
        # With a byte-order mark, Excel reads the Greek letters.
        write_csv(Path(path), self.header, (map(spreadsheet_text, row) for row in self.cells), "utf-8-sig")


def combination(measures: tuple[Measure, ...]) -> str:
    return "+".join(SYMBOLS[measure] for measure in measures)


def average_precision(judgements: Judgements) -> Table:
    rows: list[list[str | int | float]] = []
    for name, judgement in judgements.items():
        rows.append([name, "usual", *(ranking.average_precision for ranking in judgement.rankings.values())])
        rows.append([name, "eq. 33", *(ranking.report_average_precision for ranking in judgement.rankings.values())])
    return Table("Average precision", ["Method", "AP", *(f"IoU {overlap}" for overlap in OVERLAPS)], rows)


def at_threshold(judgements: Judgements) -> Table:
    header = ["Method", "τB", "Box precision", "Box recall", "Pixel precision", "Pixel recall"]
    taus = {name: judgement.settings.detection_tau for name, judgement in judgements.items()}
    return Table(
        "At the threshold",
        header,
        [
            [name, taus[name], *j.ranking.curve.at(taus[name]), *j.pixels.at(taus[name])]
            for name, j in judgements.items()
        ],
    )


def by_category(judgements: Judgements) -> Table:
    return Table(
        "By category",
        ["Method", "Category", "Boxes", "Share detected"],
        [[name, category, *figures] for name, j in judgements.items() for category, figures in j.by_category.items()],
    )


def by_camera_motion(judgements: Judgements) -> Table:
    return Table(
        "By camera motion",
        ["Method", "Camera motion", "Videos", "AP@0.3", "Box precision", "Box recall"],
        [
            [
                name,
                motion or "not labelled",
                len(part.comparisons),
                part.ranking.average_precision,
                *part.ranking.curve.at(part.settings.detection_tau),
            ]
            for name, judgement in judgements.items()
            for motion, part in judgement.by_camera_motion.items()
        ],
    )


def ablation(judgements: Judgements) -> Table:
    header = ["Method", "Measures", "AP@0.3", "Pixel AP", *(f"P at {tau}" for tau in TABLE_5_THRESHOLDS)]
    return Table(
        "Ablation",
        header,
        [
            [
                name,
                combination(kept),
                part.ranking.average_precision,
                part.pixels.area,
                *(part.pixels.at(tau)[0] for tau in TABLE_5_THRESHOLDS),
            ]
            for name, judgement in judgements.items()
            for kept, part in judgement.ablation.items()
        ],
    )


def mistakes(judgements: Judgements) -> Table:
    return Table(
        "Misses and false alarms",
        ["Method", "Mistake", "Video", "From frame", "To frame"],
        [
            [name, f"false alarm #{m.track}" if m.track else "miss", m.video, m.first_frame, m.last_frame]
            for name, judgement in judgements.items()
            for m in judgement.mistakes
        ],
    )


def before_and_after(calibration: Calibration) -> Table:
    stages = {"before": calibration.before, "after, on videos left out": calibration.after}
    return Table("Fitted thresholds", ["", "AP@0.3", "Precision", "Recall"], [[n, *f] for n, f in stages.items() if f])


TABLES: dict[str, Callable[[Judgements], Table]] = {
    table.__name__: table
    for table in (average_precision, at_threshold, by_category, by_camera_motion, ablation, mistakes)
}
