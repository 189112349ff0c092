"""One labelled object through time."""

from bisect import bisect_right
from collections.abc import Iterator
from enum import StrEnum
from itertools import groupby, pairwise
from operator import attrgetter, itemgetter
from typing import Self

from pydantic import Field, model_validator

from bioviewer.labels.mask import Mask
from bioviewer.labels.values import Box, Frame, Value
from bioviewer.vocabulary import Category


class Origin(StrEnum):
    DRAWN = "drawn"
    ACCEPTED = "accepted"
    IMPORTED = "imported"
    FOLLOWED = "followed"
    INTERPOLATED = "interpolated"


class Keyframe(Value):
    frame: Frame
    box: Box = Field(description="x, y, width, height in the upright frame's pixels.")
    outside: bool = Field(default=False, description="The object is absent from here until the next keyframe.")
    occluded: bool = False
    origin: Origin = Origin.DRAWN
    doubt: float | None = Field(default=None, ge=0, le=1, description="How unsure a followed box is.")
    mask: Mask | None = Field(default=None, description="For this frame alone.")

    @property
    def is_anchor(self) -> bool:
        """Followed boxes are worked out again from the anchors around them."""
        return self.origin is not Origin.FOLLOWED

    def box_towards(self, later: "Keyframe", frame: int) -> Box:
        share = (frame - self.frame) / (later.frame - self.frame)
        (x, y, width, height), (to_x, to_y, to_width, to_height) = self.box, later.box
        return (
            x + share * (to_x - x),
            y + share * (to_y - y),
            width + share * (to_width - width),
            height + share * (to_height - height),
        )


class Track(Value):
    """One object, from its first keyframe to its last."""

    id: int = Field(ge=1, lt=2**31)
    category: Category = Field(description="At the track's start.")
    category_changes: tuple[tuple[Frame, Category], ...] = Field(
        default=(), description="Each holds from its frame on."
    )
    species: str = ""
    mode: str = Field(default="", description="Of locomotion.")
    notes: str = ""
    class_name: str = Field(default="", description="What the tool that it was imported from called it.")
    keyframes: tuple[Keyframe, ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _frames_rise(self) -> Self:
        if any(a.frame >= b.frame for a, b in pairwise(self.keyframes)):
            raise ValueError("keyframes must be in rising order of frame")
        if any(a[0] >= b[0] for a, b in pairwise(self.category_changes)):
            raise ValueError("category changes must be in rising order of frame")
        return self

    @property
    def first_frame(self) -> int:
        return self.keyframes[0].frame

    @property
    def last_frame(self) -> int:
        return self.keyframes[-1].frame

    def category_at(self, frame: int) -> Category:
        position = bisect_right(self.category_changes, frame, key=itemgetter(0))
        return self.category_changes[position - 1][1] if position else self.category

    def keys_up_to(self, frame: int) -> int:
        """How many keyframes lie at or before the frame."""
        return bisect_right(self.keyframes, frame, key=attrgetter("frame"))

    def at(self, frame: int) -> Keyframe:
        """The keyframe there, or one made up from its neighbours; it is `outside` beyond the track's ends."""
        position = self.keys_up_to(frame)
        before = self.keyframes[max(position - 1, 0)]
        if before.frame == frame:
            return before
        made = {"frame": frame, "origin": Origin.INTERPOLATED, "doubt": None, "mask": None}
        if not 0 < position < len(self.keyframes):
            return before.model_copy(update=made | {"outside": True})
        return before.model_copy(update=made | {"box": before.box_towards(self.keyframes[position], frame)})

    def box_at(self, frame: int) -> Box | None:
        """None where the object is absent. Several times quicker than `at`."""
        if not (position := self.keys_up_to(frame)) or (before := self.keyframes[position - 1]).outside:
            return None
        if before.frame == frame:
            return before.box
        return before.box_towards(self.keyframes[position], frame) if position < len(self.keyframes) else None

    def has_keyframe(self, frame: int) -> bool:
        return self.keyframes[self.keys_up_to(frame) - 1].frame == frame

    def end_of_followed(self, position: int) -> int:
        """The position of the first anchor at or after a position among the keyframes, or else their count."""
        count = len(self.keyframes)
        return next((later for later in range(position, count) if self.keyframes[later].is_anchor), count)

    def present_spans(self) -> list[tuple[int, int]]:
        """First and last frames."""
        edges = [next(keys).frame for _, keys in groupby(self.keyframes, attrgetter("outside"))]
        edges = [*edges[self.keyframes[0].outside :], self.last_frame + 1]
        return [(first, stop - 1) for first, stop in zip(edges[::2], edges[1::2], strict=False)]

    def visible(self) -> Iterator[Keyframe]:
        """The box in each frame where the object is present."""
        for key, following in zip(self.keyframes, (*self.keyframes[1:], None), strict=True):
            if not key.outside:
                yield key
                yield from map(self.at, range(key.frame + 1, following.frame if following else 0))
