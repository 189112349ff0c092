"""The labels of every labelled video, in any of the label formats."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from bioviewer.errors import LabelError
from bioviewer.files import write_csv
from bioviewer.labels.formats import FORMATS, check_replaceable, export_labels, table
from bioviewer.labels.formats.export import Export
from bioviewer.labels.formats.folders import replacing_folder
from bioviewer.labels.model import Labels
from bioviewer.survey.exports.request import Request
from bioviewer.survey.labelled import labelled_videos
from bioviewer.video import Video
from bioviewer.wording import counted

MOST_REMARKS = 3


def write_label_table(request: Request, path: Path) -> str:
    check_replaceable(path, "csv")
    names = []

    def rows() -> Iterator[list[object]]:
        for index, video, labels in _labelled(request):
            names.append(request.listing.short_names[index])
            yield from table.rows(Export(labels, video), names[-1])

    write_csv(path, table.COLUMNS, rows())
    return f"the labels of {counted(len(names), 'video')}"


def write_label_files(to: str, request: Request, folder: Path) -> str:
    """A file or a folder for each video, in subfolders like the survey's."""
    listing, count, remarks, refusals = request.listing, 0, dict[str, None](), []
    with replacing_folder(folder) as draft:
        for index, video, labels in _labelled(request):
            inner = listing.paths[index].relative_to(listing.folder)
            # A folder must not be named like a video, or it would be taken for one.
            path = (
                draft / inner.parent / (inner.name + FORMATS[to].suffix if FORMATS[to].suffix else f"{inner.name}-{to}")
            )
            path.parent.mkdir(parents=True, exist_ok=True)
            try:
                remarks |= dict.fromkeys(export_labels(labels, video, path, to, cancel=request.watch.cancel))
                count += 1
            except LabelError as error:
                refusals.append(f"{listing.short_names[index]}: {error}")
        if not count:
            raise LabelError(refusals[0])
    left_out = [f"Left out {counted(len(refusals), 'video')}, such as {refusals[0]}"] if refusals else []
    return "\n".join([f"the labels of {counted(count, 'video')}", *left_out, *list(remarks)[:MOST_REMARKS]])


def _labelled(request: Request) -> Iterator[tuple[int, Video, Labels]]:
    def leave_out(index: int) -> None:
        if request.includes(index):
            request.unreadable.append(request.listing.short_names[index])

    found = (each for each in labelled_videos(request.ranking, request.watch, leave_out) if request.includes(each[0]))
    if not (first := next(found, None)):
        kind = "confirmed " * request.confirmed_only + "readable " * bool(request.unreadable)
        raise LabelError(f"No {kind}video in {request.listing.folder.name} has labels.")
    return chain([first], found)
