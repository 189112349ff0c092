"""Reading for someone who moves about in a video, where a frame may need hundreds before it decoded."""

from contextlib import suppress

import av
import numpy as np

from bioviewer.errors import VideoError
from bioviewer.video.base import Size, Video
from bioviewer.video.converting import Converter
from bioviewer.video.file import FileReader, VideoFile

KEPT_BYTES = 256 * 10**6
KEPT_FRAMES = (4, 120)  # least and most
QUICK_PIXELS = 30 * 10**6  # what a laptop decodes before anyone notices: 15 frames of 1080p


class Browser:
    """Pictures by frame number, with slow work cut into steps that can be given up. Use it from one thread.

    This one is for videos in which every frame stands alone.
    """

    def __init__(self, video: Video) -> None:
        self._reader = video.reader()

    def picture(self, frame: int, size: Size) -> np.ndarray:
        return self._reader.picture(frame, size)

    def is_near(self, frame: int) -> bool:
        """Whether its picture would come at once."""
        return True

    def approach(self, frame: int) -> None:
        """Take one step towards a frame that is not near."""

    def stand_in(self, frame: int) -> int:
        """The closest frame whose picture would come at once."""
        return frame

    def look_around(self, frame: int) -> bool:
        """Take one step in getting the neighbouring frames ready; False if they are."""
        return False

    def close(self) -> None:
        self._reader.close()


class _Cursor:
    """A reader, and the frame it was last asked for."""

    def __init__(self, video: VideoFile) -> None:
        self.reader, self._keys = FileReader(video, 0), video.seek_points
        self.position = -1

    def next_towards(self, frame: int) -> int:
        earlier = int(np.searchsorted(self._keys, frame, side="right"))
        key = int(self._keys[earlier - 1]) if earlier else 0
        return self.position + 1 if key <= self.position < frame else key


class FileBrowser(Browser):
    """Keeps the decoded frames around the last one wanted, most of them behind it."""

    def __init__(self, video: VideoFile) -> None:
        self._video = video
        # Decoding what lies behind must not lose the place from which to go on.
        self._forward, self._backward = _Cursor(video), _Cursor(video)
        self._kept: dict[int, av.VideoFrame] = {}
        self._glimpse: dict[int, av.VideoFrame] = {}
        self._ahead = self._behind = 0
        self._convert = Converter(video.index.orientation)

    def picture(self, frame: int, size: Size) -> np.ndarray:
        self._video.check_frame(frame)
        while (decoded := self._kept.get(frame) or self._glimpse.get(frame)) is None:
            self.approach(frame)
        return self._convert(decoded, size)

    def is_near(self, frame: int) -> bool:
        steps = frame - max(cursor.next_towards(frame) for cursor in (self._forward, self._backward))
        return frame in self._kept or steps * self._video.width * self._video.height <= QUICK_PIXELS

    def approach(self, frame: int) -> None:
        if self._backward.next_towards(frame) > self._forward.next_towards(frame):
            self._forward, self._backward = self._backward, self._forward
        self._step(self._forward, frame, frame)

    def stand_in(self, frame: int) -> int:
        keys = self._video.seek_points
        later = int(np.searchsorted(keys, frame, side="right"))
        at_hand = [*self._kept, self._forward.next_towards(frame), *keys[later : later + 1].tolist()]
        best = min(at_hand, key=lambda each: abs(each - frame))
        if best not in self._kept and best not in self._glimpse:
            cursor = self._backward if best > frame else self._forward
            self._glimpse = {best: self._step(cursor, best, frame)}
        return best

    def look_around(self, frame: int) -> bool:
        # Going back starts from a keyframe, so it waits until half of what is kept behind can be had in one go.
        behind = range(frame - 1, max(frame - self._behind // 2, 0) - 1, -1)
        ahead = range(frame + 1, min(frame + 1 + self._ahead, self._video.frame_count))
        gaps = [
            (abs(gap - frame), gap, cursor)
            for frames, cursor in ((behind, self._backward), (ahead, self._forward))
            if (gap := next((each for each in frames if each not in self._kept), None)) is not None
        ]
        with suppress(VideoError):  # It is reported if that frame is ever wanted.
            if gaps:
                _, gap, cursor = min(gaps, key=lambda each: each[0])
                self._step(cursor, gap, frame)
                return True
        return False

    def close(self) -> None:
        for cursor in (self._forward, self._backward):
            cursor.reader.close()

    def _step(self, cursor: _Cursor, goal: int, wanted: int) -> av.VideoFrame:
        number = cursor.next_towards(goal)
        decoded, cursor.position = cursor.reader.decoded(number), number
        if not self._behind:
            room = int(np.clip(KEPT_BYTES // sum(plane.buffer_size for plane in decoded.planes), *KEPT_FRAMES))
            self._ahead, self._behind = room // 5, room - room // 5 - 1
        near = range(wanted - self._behind, wanted + self._ahead + 1)
        self._kept = {each: kept for each, kept in (self._kept | {number: decoded}).items() if each in near}
        return decoded


def browse(video: Video) -> Browser:
    is_predicted = len(video.seek_points) < video.frame_count
    return FileBrowser(video) if isinstance(video, VideoFile) and is_predicted else Browser(video)
