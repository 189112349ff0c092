"""Labels as immutable values. Their fields are the label file's; see docs/formats.md."""

import heapq
from collections.abc import Iterator
from itertools import repeat
from typing import Literal, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from bioviewer.labels.track import Keyframe, Origin, Track
from bioviewer.labels.values import MOST_FRAMES, Box, Frame, Side, Value
from bioviewer.video import Video
from bioviewer.vocabulary import CameraMotion


class LabelledVideo(Value):
    name: str
    fingerprint: str
    frames: int = Field(ge=1, le=MOST_FRAMES)
    width: Side
    height: Side
    fps: float | None = Field(default=None, gt=0, description="The mean rate, for exports made without the video.")


class Rejection(Value):
    """A detection that someone turned down. It is known by one of its boxes, since its number changes."""

    frame: Frame
    box: Box


class Event(Value):
    """A behaviour, over an interval or at a point in time."""

    behaviour: str = Field(min_length=1)
    start: float = Field(ge=0, description="Seconds from the first frame.")
    stop: float | None = Field(default=None, description="The moment that it is over; None for a point event.")
    subject: str = ""
    modifiers: tuple[str, ...] = ()
    comment: str = ""
    origin: Origin = Origin.DRAWN
    box: Box | None = Field(
        default=None, description="Where the animal is midway, which tells apart two that were discovered at one time."
    )

    @model_validator(mode="after")
    def _stops_after_starting(self) -> Self:
        if self.stop is not None and self.stop < self.start:
            raise ValueError("an event stops before it starts")
        return self


class Labels(Value):
    format: Literal["bioviewer-labels"] = "bioviewer-labels"
    version: Literal[2] = 2
    video: LabelledVideo
    camera_motion: CameraMotion | None = None
    checked: tuple[tuple[Frame, Frame], ...] = Field(
        default=(),
        description="First and last frames of the spans in which someone vouches that everything is labelled.",
    )
    highest_id: int = Field(
        default=0, ge=0, description="Of any track that has been deleted, so that no id is used twice."
    )
    rejections: tuple[Rejection, ...] = ()
    events: tuple[Event, ...] = ()
    tracks: tuple[Track, ...] = ()

    @field_validator("version", mode="before")
    @classmethod
    def _upgrade(cls, version: object) -> object:
        return 2 if version == 1 else version  # version 2 only adds fields

    @model_validator(mode="after")
    def _tracks_fit(self) -> Self:
        if len({track.id for track in self.tracks}) < len(self.tracks):
            raise ValueError("two tracks have the same id")
        if any(track.last_frame >= self.video.frames for track in self.tracks):
            raise ValueError("a keyframe lies past the video's last frame")
        if not all(first <= last < self.video.frames for first, last in self.checked):
            raise ValueError("a checked span does not lie within the video")
        return self

    @classmethod
    def empty(cls, video: Video) -> Self:
        name = video.path.name.encode(errors="replace").decode()  # a name need not be valid Unicode
        size = {"frames": video.frame_count, "width": video.width, "height": video.height}
        return cls(video=LabelledVideo(name=name, fingerprint=video.fingerprint, fps=round(video.fps, 6), **size))

    @property
    def is_empty(self) -> bool:
        return not (self.tracks or self.events or self.checked or self.rejections or self.camera_motion)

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
        each = (zip(repeat(track), track.visible()) for track in self.tracks)
        return heapq.merge(*each, key=lambda pair: pair[1].frame)
