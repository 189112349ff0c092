"""The labels of a survey's videos, found without opening the videos that have none."""

from collections.abc import Iterator
from contextlib import suppress

from bioviewer.analysis.running import open_video
from bioviewer.errors import LabelError, VideoError
from bioviewer.files import data_folder
from bioviewer.labels.keeping import stamp_of
from bioviewer.labels.model import Labels
from bioviewer.labels.storage import SUFFIX, load_labels
from bioviewer.survey.ranking import Ranking
from bioviewer.survey.watch import Watch
from bioviewer.video import Video, fingerprint


def labelled_videos(ranking: Ranking, watch: Watch) -> Iterator[tuple[int, Video, Labels]]:
    elsewhere = {path.name.removesuffix(SUFFIX) for path in (data_folder() / "labels").glob("*" + SUFFIX)}
    for index, path in watch.over(list(enumerate(ranking.listing.paths))):
        result = ranking.results[index]
        if result and result.state == "failed":
            continue
        with suppress(VideoError, OSError):
            beside = stamp_of(path.resolve().with_name(path.resolve().name + SUFFIX))
            if beside or (elsewhere and (result.fingerprint if result else fingerprint.of_file(path)) in elsewhere):
                video = open_video(path)
                try:
                    labels = load_labels(video)
                except LabelError as error:
                    raise LabelError(f"In {path.parent}, {error}") from error
                if not labels.is_empty:
                    yield index, video, labels
