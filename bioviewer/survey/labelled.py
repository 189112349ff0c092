"""The labels of a survey's videos, found without opening the videos that have none."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError

from bioviewer.analysis.opening import open_video
from bioviewer.errors import LabelError, VideoError
from bioviewer.files import data_folder, read_bytes
from bioviewer.labels.keeping import stamp_of
from bioviewer.labels.model import LabelledVideo, Labels
from bioviewer.labels.storage import SUFFIX, LabelFinder, file_beside, load_labels
from bioviewer.survey.ranking import Ranking
from bioviewer.survey.watch import Watch
from bioviewer.video import Video
from bioviewer.vocabulary import CameraMotion


class _Head(BaseModel):
    """A label file without its tracks, which are slow to check."""

    video: LabelledVideo
    camera_motion: CameraMotion | None = None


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


def labelled_motions(ranking: Ranking, watch: Watch) -> dict[int, CameraMotion]:
    """The camera motion of each video that has a label for it. No video is opened."""
    motions, elsewhere = {}, data_folder() / "labels"
    for index, path in watch.over(list(enumerate(ranking.listing.paths))):
        fingerprint = result.fingerprint if (result := ranking.results[index]) else ""
        homes = file_beside(path.resolve() if path.is_symlink() else path), elsewhere / (fingerprint + SUFFIX)
        if motion := _motion_in(homes, fingerprint):
            motions[index] = motion
    return motions


def _motion_in(homes: tuple[Path, ...], fingerprint: str) -> CameraMotion | None:
    """From the newest file that is this video's: cameras reuse names."""
    for _, home in sorted(((stamp, home) for home in homes if (stamp := stamp_of(home))), reverse=True):
        with suppress(LabelError, ValidationError):
            head = _Head.model_validate_json(read_bytes(home, LabelError))
            if fingerprint in ("", head.video.fingerprint):
                return head.camera_motion
    return None
