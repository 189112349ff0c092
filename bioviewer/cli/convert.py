"""`bioviewer convert`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bioviewer.cli.common import Fps, PresetFile, check_output, choose_settings, complain, finish, note_incomplete
from bioviewer.vocabulary import Category
from bioviewer.wording import counted

if TYPE_CHECKING:
    from bioviewer.video import Video

NAMES = "csv, cvat, mot, coco, yolo, viame, davis, bioviewer"  # by hand, since importing FORMATS would slow --help
SKIP = "skip"


def convert(
    source: Annotated[Path, typer.Argument(help="Labels in any format that is read, or a video for its own labels.")],
    dest: Annotated[Path, typer.Argument(help="The file to write; a folder for mot, yolo and davis.")],
    to: Annotated[str, typer.Option(help=f"{NAMES} or megadetector; curves for a video's five curves.")],
    from_: Annotated[str | None, typer.Option("--from", help="The source's format, if it is not recognised.")] = None,
    video: Annotated[Path | None, typer.Option(help="The labelled video, for its images, size and times.")] = None,
    size: Annotated[str | None, typer.Option(metavar="WxH", help="The frames' size, in place of the video.")] = None,
    classes: Annotated[
        list[str] | None,
        typer.Option(
            "--map", metavar="CLASS=CATEGORY", help=f"A category, its number or {SKIP}; * is every other class."
        ),
    ] = None,
    keyframes: Annotated[bool, typer.Option("--keyframes", help="Leave out interpolated frames.")] = False,
    checked: Annotated[bool, typer.Option("--checked", help="Vouch that every frame is fully labelled.")] = False,
    detections: Annotated[bool, typer.Option("--detections", help="For megadetector: analyse the video.")] = False,
    preset: PresetFile = None,
    fps: Fps = None,
) -> None:
    """Convert labels from one tool's format to another's."""
    from bioviewer.cli.console import progress_bar
    from bioviewer.labels.formats import FORMATS, export_labels, import_labels
    from bioviewer.labels.formats.importing import Imported
    from bioviewer.labels.storage import load_labels
    from bioviewer.video.finding import SUFFIXES

    if (to := to.lower()) not in (*FORMATS, "curves"):
        raise typer.BadParameter(f"There is no format called {to}; choose from {', '.join(FORMATS)} or curves.")
    if dest.exists() and source.exists() and dest.samefile(source):
        raise typer.BadParameter("The source will not be replaced; choose another DEST.")
    if to == "curves" or detections:
        return _write_analysis(_open(source, fps), dest, to, preset)
    if not video and not from_ and (source.suffix.lower() in SUFFIXES or (fps and source.is_dir())):
        footage: Video | None = (own := _open(source, fps))
        labels = load_labels(own)
        every = ((0, own.frame_count - 1),)
        imported = Imported(labels.model_copy(update={"checked": every}) if checked else labels, [])
    else:
        footage = _open(video, fps) if video else None
        mapped, name = _classes(classes or []), from_ and from_.lower()
        imported = import_labels(
            source, footage, classes=mapped, format=name, size=_size(size), checked=checked or None
        )
    with progress_bar("Writing") as progress:
        remarks = export_labels(imported.labels, footage, dest, to, keyframes=keyframes, on_progress=progress)
    for remark in imported.remarks + remarks:
        complain(remark)
    print(f"Wrote {counted(len(imported.labels.tracks), 'track')} to {dest} as {FORMATS[to].title}.")
    finish(incomplete=footage and note_incomplete([footage]))


def _open(path: Path, fps: float | None) -> "Video":
    from bioviewer.analysis.opening import open_video

    return open_video(path, fps=fps)


def _write_analysis(video: "Video", dest: Path, to: str, preset: Path | None) -> None:
    from bioviewer.analysis.exports.curves import check_curves_replaceable, write_curves
    from bioviewer.analysis.exports.megadetector import detections_entry
    from bioviewer.analysis.running import analyse
    from bioviewer.cli.console import progress_bar
    from bioviewer.labels.formats import check_replaceable, megadetector

    if to not in ("curves", "megadetector"):
        raise typer.BadParameter("--detections goes with --to megadetector; `bioviewer detect --csv` writes a table.")
    check_curves_replaceable(dest) if to == "curves" else check_replaceable(dest, to)
    check_output(dest, dest.suffix.lower())
    settings = choose_settings(None, preset, None) if preset else None
    with progress_bar(video.path.name) as progress:
        analysis = analyse(video, settings, on_progress=progress)
    if to == "curves":
        write_curves(dest, analysis)
    else:
        megadetector.write_entries(dest, [detections_entry(video.path.name, analysis)], analysis.settings.detection_tau)
    print(f"Wrote {dest}: {analysis.summary(analysis.scores())}.")
    finish(incomplete=analysis.incomplete)


def _classes(pairs: list[str]) -> dict[str, Category | None]:
    choices = {SKIP: None} | {key: one for one in Category for key in (one.value, str(one.number))}
    classes = {}
    for pair in pairs:
        name, sign, word = pair.rpartition("=")
        if not sign or word.lower() not in choices:
            raise typer.BadParameter(f"--map takes CLASS=CATEGORY, with one of {', '.join(Category)} or {SKIP}.")
        classes[name] = choices[word.lower()]
    return classes


def _size(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    if not (sides := re.fullmatch(r"([0-9]{1,9})[xX×]([0-9]{1,9})", text)):
        raise typer.BadParameter("--size takes a width and a height, such as 1920x1080.")
    return int(sides[1]), int(sides[2])
