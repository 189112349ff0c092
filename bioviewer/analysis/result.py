"""What the analysis of one video found."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from bioviewer.analysis.jobs import ChunkJob
from bioviewer.analysis.trails import Trace, Trails, TrailSource
from bioviewer.detection.candidates import Candidates
from bioviewer.detection.scores import Scores, score
from bioviewer.detection.suggestions import suggest_category
from bioviewer.errors import SettingsError
from bioviewer.motion.camera import accumulate
from bioviewer.settings import MethodSettings
from bioviewer.video import Video
from bioviewer.vocabulary import CameraMotion, Category
from bioviewer.wording import counted

LEAST_FPS = 5
LEAST_SECONDS = 0.4


@dataclass(frozen=True, eq=False)
class Analysis:
    video: Video
    settings: MethodSettings
    candidates: Candidates
    frames: int
    """How many frames, from the start, have been analysed."""
    incomplete: bool
    """Whether the file is cut short or some of its frames are damaged."""
    cuts: np.ndarray
    """Frames that start a new shot."""
    windows: np.ndarray
    """Frames that start one of the report's adaptive windows."""
    suggested_camera_motion: CameraMotion | None
    camera_steps: np.ndarray = field(repr=False)
    _trails: TrailSource = field(repr=False)
    _tracks_of_objects: list[dict[int, int]] = field(repr=False)

    @property
    def finished(self) -> bool:
        return self.frames == self.video.frame_count

    @property
    def too_sparse(self) -> bool:
        """Whether the frames are too few or too far apart to show a gait."""
        times = self.video.times
        return bool(times[-1] < LEAST_SECONDS or np.median(np.diff(times)) > 1.01 / LEAST_FPS)

    def scores(self, settings: MethodSettings | None = None) -> Scores:
        """S_B under other thresholds, or under those of the analysis."""
        if settings and settings.method != self.settings.method:
            raise SettingsError(
                f"Settings for the {settings.method} method cannot score the {self.settings.method} method."
            )
        return score(self.candidates, settings or self.settings)

    def chunks(self) -> list[tuple[ChunkJob, dict[int, int]]]:
        """Each analysed chunk's job, with the track of each of its objects."""
        return list(zip(self._trails.jobs, self._tracks_of_objects, strict=False))

    def trails(self, frame: int) -> Trails:
        if not 0 <= frame < self.frames:
            raise IndexError(f"Frame {frame} has not been analysed.")
        return self._trails.at(frame, self._tracks_of_objects)

    def has_trails_at_hand(self, frame: int) -> bool:
        """If not, `trails` takes seconds, as does `fetch_trails`, after which it has."""
        return self._trails.is_at_hand(frame)

    def fetch_trails(self, frame: int, reached: Callable[[int], None]) -> None:
        """`reached(frame)` is called often, and may raise."""
        self._trails.fetch(frame, reached)

    def trace(self, frame: int, slot: int) -> Trace:
        """The whole of the trajectory that has this `slot` in the frame's trails."""
        return self._trails.trace(frame, slot)

    def camera_poses(self, first: int, stop: int) -> np.ndarray:
        """(frames, 2) complex a, b that put each frame's point z where frame `first` saw it: a·z + b."""
        return accumulate(self.camera_steps[first : stop - 1])

    def suggested_category(self, track: int, scores: Scores | None = None) -> Category | None:
        return suggest_category(scores or self.scores(), self.candidates.rows_of(track))

    def summary(self, scores: Scores) -> str:
        """The result in a few words; it never calls unread or unreadable footage empty."""
        count = int(np.count_nonzero(np.bincount(self.candidates.track[scores.detected])))
        seconds = np.count_nonzero(np.bincount(self.candidates.frame[scores.detected])) / self.video.fps
        found = f"{counted(count, 'object')} detected, for {seconds:.1f} s"
        if not self.finished:
            return f"{found if count else 'no detections'} in the first {self.frames} frames"
        if self.incomplete:
            return f"incomplete video: {found if count else 'no detections'} in the frames that could be read"
        if self.too_sparse:
            return "frames too few or too far apart to judge" + f"; {found}" * bool(count)
        return found if count else "nothing found"
