"""Say in plain words why an object is or is not detected."""

import numpy as np

from bioviewer.detection.scores import Scores
from bioviewer.settings import Measure

VIRTUES = {
    Measure.LOCOMOTION: "travels",
    Measure.OSCILLATION: "swings its parts",
    Measure.EXTRINSIC: "changes shape as it goes",
}
FAULTS = {
    Measure.LOCOMOTION: "stays in one place",
    Measure.EXTRINSIC: "moves as one rigid piece",
    Measure.OSCILLATION: "has no parts that swing",
    Measure.ASYMMETRY: "rises and falls too evenly",
    Measure.SUPPORT: "is seen too briefly, faintly or partly to judge",
}
CONVINCING = 0.6


def explain(scores: Scores, row: int) -> str:
    """One sentence about one row, such as "Not detected: travels, but moves as one rigid piece." """
    if scores.ignored[row]:
        return "Not detected: it lies in a region that you ignore."
    counted = [measure for measure in FAULTS if scores.counted[row, measure.column]]
    if not counted:
        return f"{'Detected' if scores.detected[row] else 'Not detected'}; no measure has a say in this score."
    sure = {measure: float(scores.confidences[row, measure.column]) for measure in counted}
    virtues = [words for measure, words in VIRTUES.items() if sure.get(measure, 0) >= CONVINCING]
    if scores.detected[row]:
        return f"Detected: {_listed(virtues) or 'its score reaches the threshold'}."
    faults = [measure for measure in counted if sure[measure] < CONVINCING]
    if not faults:
        weakest = counted[int(np.argmin(list(sure.values())))]
        return f"Not detected: no measure rules it out, but together they fall short; {weakest} is the weakest."
    travels = "travels, but " if "travels" in virtues else ""
    worst = sorted(sorted(faults, key=sure.__getitem__)[:2], key=counted.index)
    return f"Not detected: {travels}{_listed([FAULTS[measure] for measure in worst])}."


def _listed(phrases: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(phrases[:-1]), *phrases[-1:]]))
