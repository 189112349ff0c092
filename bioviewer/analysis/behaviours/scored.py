"""The events of a folder's videos, read from and written to their label files."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from bioviewer.analysis.opening import open_video
from bioviewer.errors import BioviewerError, LabelError
from bioviewer.ethogram.events import Events, Scored
from bioviewer.ethogram.exchange import read_boris
from bioviewer.ethogram.observations import Imported, Matcher, Observation, Study, fit, with_imported
from bioviewer.labels.ethogram import Ethogram
from bioviewer.labels.project import ProjectFile, load_project
from bioviewer.labels.storage import LabelStore, load_labels
from bioviewer.video import Video
from bioviewer.video.finding import find_videos

Paths = Path | str | Iterable[Path | str]


def find_scored(
    paths: Paths, *, fps: float | None = None, on_unreadable: Callable[[BioviewerError], object] | None = None
) -> list[Scored]:
    """Every video in the files or folders, with its events, which may be none.

    One whose video or labels cannot be read goes to `on_unreadable`, or raises if there is none.
    """
    return list(each_scored(files_in(paths, fps), fps, on_unreadable))


def files_in(paths: Paths, fps: float | None) -> list[Path]:
    given = [paths] if isinstance(paths, Path | str) else paths
    found = (p.resolve() for path in given for p in find_videos(Path(path), image_folders=fps is not None))
    return list(dict.fromkeys(found))


def each_scored(
    files: Iterable[Path], fps: float | None, on_unreadable: Callable[[BioviewerError], object] | None
) -> Iterator[Scored]:
    for file in files:
        try:
            video = open_video(file, fps=fps)
            yield Scored(video, load_labels(video).events)
        except BioviewerError as error:
            if not on_unreadable:
                raise
            on_unreadable(error)


def load_ethogram(folder: Path | str) -> Ethogram:
    return load_project(Path(folder)).ethogram


def change_events(video: Video, change: Callable[[Events], Events]) -> Events:
    """Change the events in a video's label file, and nothing else there."""
    store = LabelStore(video)
    labels = store.load()
    if (events := change(labels.events)) != labels.events:
        store.save(labels.model_copy(update={"events": events}))
    return events


def import_events(source: Path | str, videos: Iterable[Scored], *, observations: Iterable[str] = ()) -> Imported:
    """Add a BORIS file's events to the videos that it names, and its behaviours to their ethogram.

    `observations` chooses by name. A single observation goes to a single video whatever that is called.
    """
    study, at_hand = read_boris(source), [each.video for each in videos]
    chosen = _choose(study, list(observations), at_hand, Path(source).name)
    imported = fit(chosen, at_hand, at_hand[0] if len(at_hand) == len(chosen) == 1 else None)
    for folder in {video.path.parent for video in imported.events}:
        project = load_project(folder)
        ethogram = project.ethogram.including(study.ethogram.behaviours, study.ethogram.subjects)
        ProjectFile(project.root).save(project, project.changed(ethogram=ethogram))
    for video, new in imported.events.items():
        change_events(video, partial(with_imported, imported=new))
    return imported


def _choose(study: Study, names: list[str], videos: list[Video], file: str) -> list[Observation]:
    known, match = {each.name: each for each in study.observations if each.records}, Matcher(videos)
    if unknown := [name for name in names if name not in known]:
        raise LabelError(f"{file} has no events of “{unknown[0]}”; it has {_listed(known)}.")
    chosen = [known[name] for name in dict.fromkeys(names)] or list(known.values())
    if len(chosen) == len(videos) == 1:
        return chosen
    if not (matched := [each for each in chosen if match.videos_of(each)]):
        raise LabelError(f"{file} names none of these videos. Give one video, and one observation of {_listed(known)}.")
    (video, count), *_ = Counter(video for each in matched for video in match.videos_of(each)).most_common(1)
    if count > 1 and not names:
        rivals = [each.name for each in matched if video in match.videos_of(each)]
        raise LabelError(f"{file} has several observations of {video.path.name}; choose among {_listed(rivals)}.")
    return chosen if names else matched


def _listed(names: Iterable[str]) -> str:
    return ", ".join(f"“{name}”" for name in names) or "none"
