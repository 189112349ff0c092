"""Just the stretches with animals, as clips."""

import shutil
from contextlib import closing
from pathlib import Path

from bioviewer.analysis.opening import open_video
from bioviewer.errors import LabelError
from bioviewer.labels.formats.folders import replacing_folder
from bioviewer.survey.events import Event
from bioviewer.survey.exports.request import Request
from bioviewer.survey.watch import Watch
from bioviewer.video import Video
from bioviewer.video.sound import read_sound
from bioviewer.video.writing import write_video
from bioviewer.wording import counted

MARGIN_SECONDS = 2.0  # under half the gap between events, so that clips never overlap


def write_clips(request: Request, folder: Path) -> str:
    """In subfolders like the survey's. A video that is all one event is copied."""
    listing, count = request.listing, 0
    if folder.resolve().is_relative_to(request.ranking.project.root):
        raise LabelError("Clips inside the survey's folder would become part of the survey; choose one outside it.")
    with replacing_folder(folder) as draft:
        for index, events in request.events():
            source, result = listing.paths[index], request.ranking.results[index]
            copy = draft / source.relative_to(listing.folder)
            copy.parent.mkdir(parents=True, exist_ok=True)
            count += len(events)
            if events[0].start <= MARGIN_SECONDS and events[0].stop + MARGIN_SECONDS >= (
                result.seconds if result else 0
            ):
                shutil.copy2(source, copy)
                continue
            video = open_video(source)
            for event in events:
                minutes, seconds = divmod(int(event.start), 60)
                name = f"{copy.name}-{minutes:02d}m{seconds:02d}s.mp4"
                cut_clip(video, event, copy.with_name(name), Watch(cancel=request.watch.cancel))
    return counted(count, "clip")


def cut_clip(video: Video, event: Event, path: Path, watch: Watch) -> None:
    first, last = video.frame_at(event.start - MARGIN_SECONDS), video.frame_at(event.stop + MARGIN_SECONDS)
    fps = (last - first) / float(video.times[last] - video.times[first]) if last > first else video.fps
    width, height = (max(2 * round(side / 2), 2) for side in (video.width * video.pixel_aspect, video.height))
    times = video.times[first : last + 1] - video.times[first]
    with video.reader() as reader, closing(read_sound(video, first, times[-1] + 1 / fps)) as sound:
        pictures = (reader.picture(frame, (width, height)) for frame in watch.over(range(first, last + 1)))
        write_video(path, pictures, fps, times=times, sound=sound, threads=0)
