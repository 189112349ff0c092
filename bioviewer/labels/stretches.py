"""The stretches of a track between its anchors, which following fills in."""

from dataclasses import dataclass

import numpy as np

from bioviewer.labels import edits
from bioviewer.labels.model import Labels
from bioviewer.labels.track import Keyframe, Origin, Track


@dataclass(frozen=True)
class Stretch:
    """The frames from an anchor to the next one in a direction or, if there is none, as far as the object goes."""

    track: int
    start: Keyframe
    end: Keyframe | None
    direction: int

    @classmethod
    def beside(cls, track: Track, frame: int, direction: int) -> "Stretch | None":
        """None unless there is an anchor at the frame, and room for the object to be present beside it."""
        start, position = track.at(frame), track.keys_up_to(frame)
        if not track.has_keyframe(frame) or not start.is_anchor or start.outside:
            return None
        onward = track.keyframes[position:] if direction > 0 else track.keyframes[: position - 1][::-1]
        end = next((key for key in onward if key.is_anchor), None)
        if end and (abs(end.frame - frame) == 1 or (end.outside and direction < 0)):
            return None
        return cls(track.id, start, end, direction)

    def _bound(self, labels: Labels) -> int:
        """The first frame not to fill. Someone vouches for checked frames, so a box from elsewhere stays out."""
        frame = self.start.frame
        if self.end:
            return self.end.frame
        spans = () if labels.is_checked(frame) else labels.checked
        if self.direction > 0:
            return min([labels.video.frames, *(first for first, _ in spans if first > frame)])
        return max([-1, *(last for _, last in spans if last < frame)])

    def is_in(self, labels: Labels) -> bool:
        """Whether the labels still have these anchors, with no other between them."""
        track = labels.track(self.track)
        now = track and Stretch.beside(track, self.start.frame, self.direction)
        return bool(now and now._places() == self._places())

    def _places(self) -> list[object]:
        return [key and (key.frame, key.box, key.outside) for key in (self.start, self.end)]

    def filled(self, labels: Labels, followed: list[Keyframe], *, whole: bool) -> Labels:
        """With `followed` in place of the boxes followed before: all of them if `whole`, else those in its frames."""
        if not (track := labels.track(self.track)) or not self.is_in(labels):
            return labels
        low, high = sorted((self.start.frame, self._bound(labels)))
        new = [key for key in followed if low < key.frame < high]
        if not whole:
            low, high = (new[0].frame - 1, new[-1].frame + 1) if new else (low, low + 1)
        if track.at(low).occluded:
            new = [key.model_copy(update={"occluded": True}) for key in new]
        before, after = track.keyframes[: track.keys_up_to(low)], track.keyframes[track.keys_up_to(high - 1) :]
        return edits.change_track(labels, track, keyframes=(*before, *new, *after))


def followed_keyframes(frames: np.ndarray, boxes: np.ndarray, doubts: np.ndarray) -> list[Keyframe]:
    boxes = np.hstack([boxes[:, :2], np.maximum(boxes[:, 2:], 1)]).astype(float).round(1)
    rows = zip(frames.tolist(), boxes.tolist(), doubts.astype(float).clip(0, 1).round(3).tolist(), strict=True)
    return [Keyframe(frame=frame, box=box, origin=Origin.FOLLOWED, doubt=doubt) for frame, box, doubt in rows]


def least_sure(labels: Labels, track: Track) -> Keyframe | None:
    """The followed box most worth a look. A checked frame has had one."""
    doubted = [key for key in track.keyframes if key.doubt]
    checked = labels.checked_flags() if doubted else np.empty(0)
    return max((key for key in doubted if not checked[key.frame]), key=lambda key: key.doubt or 0, default=None)
