"""The survey's results and decisions as MegaDetector JSON, for Timelapse and AddaxAI."""

from pathlib import Path

import numpy as np

from bioviewer.analysis.exports.megadetector import LEAST_SCORE
from bioviewer.labels.formats import check_replaceable, megadetector
from bioviewer.labels.project import Decision
from bioviewer.survey.exports.request import Request
from bioviewer.survey.ranking import settings_in
from bioviewer.wording import counted


def write_megadetector(request: Request, path: Path) -> str:
    check_replaceable(path, "megadetector")
    listing = request.listing
    entries = (_entry(request, index) for index in request.watch.over(range(len(listing))))
    megadetector.write_entries(path, entries, settings_in(request.ranking.project, listing.top).detection_tau)
    return counted(len(listing), "video")


def _entry(request: Request, index: int) -> megadetector.Entry:
    """A box for each stretch. These tools sort by confidence, so a confirmed video's best box gets 1."""
    ranking, decision = request.ranking, request.decisions[index]
    result, file = ranking.results[index], request.listing.paths[index].relative_to(request.listing.folder).as_posix()
    is_decided = decision in (Decision.CONFIRMED, Decision.REJECTED)
    if not result or not result.seconds or (result.reason and not is_decided and not ranking.detected[index]):
        return megadetector.failed_entry(file, result.reason if result else "It has not been analysed.")
    if request.confirmed_only and not is_decided and ranking.detected[index]:
        return megadetector.failed_entry(file, "It has a detection that nobody has confirmed or rejected.")
    stretches, scores = ranking.stretches_of(index)
    shown = np.flatnonzero((scores >= min(LEAST_SCORE, ranking.tau[index])) & (decision != Decision.REJECTED))
    found = [
        megadetector.detection(int(stretches["frame"][row]), stretches["box"][row].tolist(), (1, 1), float(scores[row]))
        for row in shown[np.argsort(stretches["frame"][shown], kind="stable")]
    ]
    if decision == Decision.CONFIRMED:
        if ranking.highlight(index) is None:  # only a person saw it, so its place is not known
            found.insert(0, megadetector.detection(0, (0, 0, 1, 1), (1, 1), 1))
        max(found, key=lambda detection: detection["conf"])["conf"] = 1.0
    frames = sorted({detection["frame_number"] for detection in found}) or [0]
    return megadetector.video_entry(file, result.frames / result.seconds, frames, found)
