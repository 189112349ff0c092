"""The labels of a survey's videos, found without opening the videos that have none."""

from collections.abc import Callable, Iterator

from bioviewer.analysis.opening import open_video
from bioviewer.errors import LabelError, VideoError
from bioviewer.labels.model import Labels
from bioviewer.labels.storage import LabelFinder, load_labels
from bioviewer.survey.ranking import Ranking
from bioviewer.survey.watch import Watch
from bioviewer.video import Video


def labelled_videos(
    ranking: Ranking, watch: Watch, on_unreadable: Callable[[int], object] = lambda _: None
) -> Iterator[tuple[int, Video, Labels]]:
    """`on_unreadable` gets the index of each video that has a label file, but cannot be opened."""
    has_labels = LabelFinder()
    for index, path in watch.over(list(enumerate(ranking.listing.paths))):
        result = ranking.results[index]
        if not has_labels(path, result.fingerprint if result else ""):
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
