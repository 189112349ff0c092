"""The labels of a survey's videos, found without opening the videos that have none."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from bioviewer.analysis.opening import open_video
from bioviewer.errors import LabelError, VideoError
from bioviewer.labels.keeping import stamp_of
from bioviewer.labels.model import Labels
from bioviewer.labels.project import Result
from bioviewer.labels.storage import file_beside, kept_elsewhere, load_labels
from bioviewer.survey.ranking import Ranking
from bioviewer.survey.watch import Watch
from bioviewer.video import Video, fingerprint


def labelled_videos(
    ranking: Ranking, watch: Watch, on_unreadable: Callable[[int], object] = lambda _: None
) -> Iterator[tuple[int, Video, Labels]]:
    """`on_unreadable` gets the index of each video that has a label file, but cannot be opened."""
    elsewhere = kept_elsewhere()
    for index, path in watch.over(list(enumerate(ranking.listing.paths))):
        if not _has_file(path, ranking.results[index], elsewhere):
            continue
        try:
            labels = load_labels(video := open_video(path))
        except (VideoError, OSError):
            on_unreadable(index)
        except LabelError as error:
            raise LabelError(f"In {path.parent}, {error}") from error
        else:
            if not labels.is_empty:
                yield index, video, labels


def _has_file(video: Path, result: Result | None, elsewhere: set[str]) -> bool:
    if stamp_of(file_beside(video.resolve() if video.is_symlink() else video)):
        return True
    with suppress(VideoError, OSError):
        return bool(elsewhere) and ((result and result.fingerprint) or fingerprint.of_file(video)) in elsewhere
    return False
