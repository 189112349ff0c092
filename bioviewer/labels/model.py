"""Labels as immutable values. Their fields are the label file's; see docs/formats.md."""

from bisect import bisect_right
from collections.abc import Iterator
from enum import StrEnum
from itertools import pairwise
from operator import attrgetter
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from bioviewer.video import Video
from bioviewer.vocabulary import CameraMotion, Category

Extent = Annotated[float, Field(gt=0)]
Box = tuple[float, float, Extent, Extent]


class Value(BaseModel):
    # Unknown fields are refused, since saving would silently drop them.
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Origin(StrEnum):
    DRAWN = "drawn"
    ACCEPTED = "accepted"
    IMPORTED = "imported"
    INTERPOLATED = "interpolated"


class Keyframe(Value):
    frame: int = Field(ge=0)
    box: Box
    """x, y, width, height in the upright frame's pixels."""
    outside: bool = False
    """The object is absent from here until the next keyframe."""
    occluded: bool = False
    origin: Origin = Origin.DRAWN


class Track(Value):
    """One object, from its first keyframe to its last."""

    id: int = Field(ge=1)
    category: Category
    keyframes: tuple[Keyframe, ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _frames_rise(self) -> Self:
        if any(a.frame >= b.frame for a, b in pairwise(self.keyframes)):
            raise ValueError("keyframes must be in rising order of frame")
        return self

    @property
    def first_frame(self) -> int:
        return self.keyframes[0].frame

    @property
    def last_frame(self) -> int:
        return self.keyframes[-1].frame

    def at(self, frame: int) -> Keyframe:
        """The keyframe there, or one made up from its neighbours; it is `outside` beyond the track's ends."""
        position = bisect_right(self.keyframes, frame, key=attrgetter("frame"))
        before = self.keyframes[max(position - 1, 0)]
        if before.frame == frame:
            return before
        made = {"frame": frame, "origin": Origin.INTERPOLATED}
        if not 0 < position < len(self.keyframes):
            return before.model_copy(update=made | {"outside": True})
        after = self.keyframes[position]
        share = (frame - before.frame) / (after.frame - before.frame)
        box = tuple(a + share * (b - a) for a, b in zip(before.box, after.box, strict=True))
        return before.model_copy(update=made | {"box": box})

    def has_keyframe(self, frame: int) -> bool:
        return self.keyframes[bisect_right(self.keyframes, frame, key=attrgetter("frame")) - 1].frame == frame


class LabelledVideo(Value):
    name: str
    fingerprint: str
    frames: int = Field(ge=1)
    width: int = Field(ge=1)
    height: int = Field(ge=1)


class Labels(Value):
    format: Literal["bioviewer-labels"] = "bioviewer-labels"
    version: Literal[1] = 1
    video: LabelledVideo
    camera_motion: CameraMotion | None = None
    checked: tuple[tuple[int, int], ...] = ()
    """First and last frames of the spans in which someone vouches that everything is labelled."""
    tracks: tuple[Track, ...] = ()

    @model_validator(mode="after")
    def _tracks_fit(self) -> Self:
        if len({track.id for track in self.tracks}) < len(self.tracks):
            raise ValueError("two tracks have the same id")
        if any(track.last_frame >= self.video.frames for track in self.tracks):
            raise ValueError("a keyframe lies past the video's last frame")
        if not all(0 <= first <= last < self.video.frames for first, last in self.checked):
            raise ValueError("a checked span does not lie within the video")
        return self

    @classmethod
    def empty(cls, video: Video) -> Self:
        name = video.path.name.encode(errors="replace").decode()  # a name need not be valid Unicode
        size = {"frames": video.frame_count, "width": video.width, "height": video.height}
        return cls(video=LabelledVideo(name=name, fingerprint=video.fingerprint, **size))

    def track(self, identity: int | None) -> Track | None:
        return next((track for track in self.tracks if track.id == identity), None)

    def is_checked(self, frame: int) -> bool:
        return any(first <= frame <= last for first, last in self.checked)

    def checked_flags(self) -> np.ndarray:
        flags = np.zeros(self.video.frames, bool)
        for first, last in self.checked:
            flags[first : last + 1] = True
        return flags

    def visible_at(self, frame: int) -> list[tuple[Track, Keyframe]]:
        states = ((t, t.at(frame)) for t in self.tracks if t.first_frame <= frame <= t.last_frame)
        return [(track, state) for track, state in states if not state.outside]

    def visible(self) -> Iterator[tuple[Track, Keyframe]]:
        """Every box in every frame, interpolated ones included, in order of frame."""
        frames = {f for track in self.tracks for f in range(track.first_frame, track.last_frame + 1)}
        for frame in sorted(frames):
            yield from self.visible_at(frame)
