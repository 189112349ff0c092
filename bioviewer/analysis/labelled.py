"""Videos with checked labels: finding them, comparing a method with them, and training on them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from threading import Event

from bioviewer.analysis.cache.records import Cache
from bioviewer.analysis.chunks import plan_chunks
from bioviewer.analysis.jobs import ChunkJob
from bioviewer.analysis.opening import open_video
from bioviewer.analysis.parallel.threads import Progress, in_parallel, run_in_order
from bioviewer.analysis.running import analyse
from bioviewer.baseline.features import COLUMNS
from bioviewer.baseline.model import Model
from bioviewer.baseline.training import LabelledChunk, fit_model
from bioviewer.errors import LabelError, VideoError
from bioviewer.evaluation.comparison import Comparison, compare
from bioviewer.evaluation.judging import Judgement
from bioviewer.evaluation.masks import truth_from_masks
from bioviewer.evaluation.truth import Truth
from bioviewer.labels.project import Split, load_project
from bioviewer.labels.storage import LabelFinder, load_labels
from bioviewer.settings import LearnedSettings, MethodSettings, Settings
from bioviewer.video import Video
from bioviewer.video.finding import name_videos
from bioviewer.wording import counted


@dataclass(frozen=True)
class Labelled:
    name: str
    video: Video
    truth: Truth
    split: Split | None = None


def find_labelled(
    paths: Path | str | Iterable[Path | str],
    *,
    masks: Path | str | None = None,
    fps: float | None = None,
    on_unreadable: Callable[[VideoError], None] = lambda _: None,
) -> list[Labelled]:
    """The videos in and under the paths that have checked frames.

    With `masks`, the truth of `a/clip.mp4` is the folder `masks/a/clip` in place of its label file.
    """
    found, project_in, has_labels = [], cache(load_project), LabelFinder()
    given = [paths] if isinstance(paths, Path | str) else paths
    for name, path in name_videos([Path(path) for path in given], image_folders=fps is not None).items():
        if not masks and path.is_file() and not has_labels(path):
            continue
        try:
            video = open_video(path, fps=fps)
        except VideoError as error:
            on_unreadable(error)
            continue
        labels = load_labels(video)
        folder = Path(masks, name if path.is_dir() else Path(name).with_suffix("")) if masks else None
        truth = truth_from_masks(folder, video, labels.camera_motion) if folder else Truth.from_labels(labels)
        if truth.checked.any():
            project = project_in(path.parent)
            found.append(Labelled(name, video, truth, project.splits.get(project.name_of(path))))
    if not found:
        raise LabelError(
            f"{masks} has no folder of masks named after one of these videos."
            if masks
            else "No frame of these videos is marked as checked; mark them in the window's Label menu."
        )
    return found


def of_split(labelled: Sequence[Labelled], split: Split) -> list[Labelled]:
    """All of them where no split has been made. A video that a split leaves out may be trained on, never tested."""
    if not any(each.split for each in labelled):
        return list(labelled)
    if not (chosen := [each for each in labelled if (each.split or Split.TRAIN) is split]):
        raise LabelError(f"No video of the {split} set has checked frames; change the split, or give --split all.")
    return chosen


def count_checked(labelled: Sequence[Labelled]) -> str:
    frames = sum(int(each.truth.checked.sum()) for each in labelled)
    return f"{frames} checked frames in {counted(len(labelled), 'video')}"


def compare_all(
    labelled: Sequence[Labelled],
    settings: MethodSettings,
    *,
    on_progress: Progress | None = None,
    cancel: Event | None = None,
) -> list[Comparison]:
    def work(each: Labelled, advance: Progress) -> Comparison:
        return compare(
            each.name,
            analyse(each.video, settings, on_progress=advance, cancel=cancel).candidates,
            each.truth,
        )

    return list(in_parallel(labelled, work, on_progress))


def evaluate(
    labelled: Sequence[Labelled],
    settings: MethodSettings | None = None,
    *,
    on_progress: Progress | None = None,
) -> Judgement:
    settings = settings or Settings()
    return Judgement(compare_all(labelled, settings, on_progress=on_progress), settings)


def train(
    labelled: Sequence[Labelled],
    descriptors: Iterable[str] = tuple(COLUMNS),
    *,
    on_progress: Progress | None = None,
) -> Model:
    """Fit the learned method, on any of the descriptors "shape", "hog", "hof" and "mbh"."""
    cache, settings = Cache(), LearnedSettings(model="")

    def extract(each: Labelled, advance: Progress) -> list[ChunkJob]:
        chunks = [chunk for chunk in plan_chunks(each.video) if each.truth.checked[chunk.start : chunk.stop].any()]
        jobs = [ChunkJob(each.video, settings, chunk, cache) for chunk in chunks]
        return [job for job, _ in zip(jobs, run_in_order(jobs, ChunkJob.tracked, advance, Event()), strict=True)]

    chunks = [
        LabelledChunk(number, labelled[number].truth, partial(lambda job: job.tracked().record, job))
        for number, jobs in enumerate(in_parallel(labelled, extract, on_progress))
        for job in jobs
    ]
    return fit_model(chunks, descriptors)
