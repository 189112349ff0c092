"""What a whole survey can be exported as: a function each, listed in `EXPORTS`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from bioviewer.errors import LabelError
from bioviewer.labels.formats import FORMATS
from bioviewer.survey.exports import clips, labels, sheets, timelapse
from bioviewer.survey.exports.request import Request
from bioviewer.survey.ranking import State
from bioviewer.wording import counted


class Kind(NamedTuple):
    title: str
    suffix: str
    """Empty for a folder."""
    write: Callable[[Request, Path], str]
    """Returns what it wrote in a few words, and then any remarks, a line each."""
    needs_results: bool = True


EXPORTS = {
    "events": Kind("Event list", ".csv", sheets.write_events),
    "megadetector": Kind("MegaDetector JSON", ".json", timelapse.write_megadetector),
    "clips": Kind("Clips with animals", "", clips.write_clips),
    "videos": Kind("Table of videos", ".csv", sheets.write_videos),
    "detections": Kind("Detections in every frame", ".csv", sheets.write_all_detections),
    "summary": Kind("Data set summary", "", sheets.write_summary, False),
}
LABEL_EXPORTS = {
    name: Kind(kind.title, "", partial(labels.write_label_files, name), False)
    for name, kind in FORMATS.items()
    if name not in EXPORTS
} | {"csv": Kind("CSV", ".csv", labels.write_label_table, False)}
EXPORTS |= LABEL_EXPORTS


def export_survey(request: Request, to: str, path: Path) -> list[str]:
    """Returns a sentence on what was written, and one on each thing that was not."""
    try:
        what, *remarks = EXPORTS[to].write(request, path).splitlines()
    except OSError as cause:
        raise LabelError(f"{path} cannot be written: {cause.strerror}.") from cause
    for state in (State.FAILED, State.INCOMPLETE) if EXPORTS[to].needs_results else ():
        if count := int((request.ranking.states == state).sum()):
            remarks.append(f"Analysis {state} for {counted(count, 'video')}, in which animals may have been missed.")
    if names := request.unreadable:
        remarks.append(
            f"Left out the labels of {counted(len(names), 'video')} that cannot be read: {', '.join(names[:3])}."
        )
    return [f"Exported {what} to {path}.", *remarks]
