"""What a reader finds in another tool's file, before its classes have categories."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from bioviewer.errors import LabelError
from bioviewer.labels.formats import limits
from bioviewer.labels.formats.sheets import YES
from bioviewer.labels.formats.sightings import Sighting, is_sound
from bioviewer.labels.mask import Mask
from bioviewer.labels.model import Labels
from bioviewer.labels.track import Origin
from bioviewer.labels.values import MOST_FRAMES, Box
from bioviewer.video import Video
from bioviewer.video.images import ImageFolder
from bioviewer.vocabulary import CameraMotion

DETAILS = ("class_name", "species", "mode", "notes")
ORIGINS = {origin.value: origin for origin in Origin if origin is not Origin.INTERPOLATED}
OWN_ATTRIBUTES = {*DETAILS, "category", "keyframe", "continues", "outside", "occluded", "origin", "track_id"}


@dataclass
class Reading:
    source: Path
    video: Video | None = None
    size: tuple[int, int] | None = None
    name: str = ""
    """Of the video."""
    frames: int | None = None
    fps: float | None = None
    camera_motion: CameraMotion | None = None
    checked: set[int] = field(default_factory=set)
    """Frames that the file gives as complete."""
    tracks: dict[Hashable, list[Sighting]] = field(default_factory=lambda: defaultdict(list))
    details: dict[Hashable, dict[str, str]] = field(default_factory=dict)
    whole: Labels | None = None
    """In place of the tracks, from one of bioviewer's own files."""
    skipped: Counter[str] = field(default_factory=Counter)
    remarks: list[str] = field(default_factory=list)
    _masked: Counter[str] = field(default_factory=Counter)

    @property
    def classes(self) -> Counter[str]:
        """How many boxes each class name has."""
        return Counter(one.name for sightings in self.tracks.values() for one in sightings if not one.outside)

    def add(
        self,
        frame: int,
        track: Hashable,
        box: Box,
        name: str = "",
        attributes: Mapping[str, Any] | None = None,
        mask: Mask | None = None,
    ) -> None:
        """`track` is None for a box that belongs to none. `attributes` go by the names that bioviewer exports."""
        self.check_frame(frame)
        if not is_sound(box):
            if not (attributes and _flag(attributes.get("outside")) and self.tracks.get(track)):
                self.skipped["boxes without a usable size"] += 1
                return
            box = self.tracks[track][-1].box
        if mask:
            self.count_mask(mask.crop[2] * mask.crop[3], len(mask.runs))
        track = object() if track is None else track
        if not attributes:
            self.tracks[track].append(Sighting(frame, box, name, mask=mask))
            return
        get = attributes.get
        continues, outside, occluded = map(bool, map(_flag, map(get, ("continues", "outside", "occluded"))))
        origin = ORIGINS.get(str(get("origin")), Origin.IMPORTED)
        sighting = Sighting(frame, box, name, _flag(get("keyframe")), continues, outside, occluded, origin, mask)
        self.tracks[track].append(sighting)
        for key in filter(get, DETAILS):
            self.details.setdefault(track, {})[key] = str(get(key))
        if not OWN_ATTRIBUTES.issuperset(attributes):
            self.skipped.update(f"values of “{key}”" for key in attributes if key not in OWN_ATTRIBUTES)

    def check_frame(self, frame: int) -> None:
        if not 0 <= frame < MOST_FRAMES:
            raise LabelError(f"{self.source.name} has frame {frame}; the limit is 0 to {MOST_FRAMES - 1:,}.")

    def count_mask(self, pixels: int, runs: int) -> None:
        """A few bytes can describe a huge mask, so their total is limited."""
        self._masked.update(pixels=pixels, runs=runs)
        limits.check_count(self._masked["pixels"], limits.MOST_MASKED, self.source.name, "pixels of masks")
        limits.check_count(self._masked["runs"], limits.MOST_RUNS, self.source.name, "runs of masks")

    def set_size(self, width: int, height: int) -> None:
        limits.check_size(width, height, f"A frame of {self.source.name}")
        if self.size not in (None, (width, height)):
            sizes = f"{width}×{height}, not {self.size[0]}×{self.size[1]}" if self.size else ""
            raise LabelError(f"{self.source.name} is for frames of {sizes}.")
        self.size = (width, height)

    def set_camera_motion(self, word: object) -> None:
        self.camera_motion = next((one for one in CameraMotion if one == str(word).lower() and word), None)

    def frames_named(self, names: Sequence[str]) -> list[int]:
        """The frame of each image: its place in the video's folder, the number in its name, or its place in order."""
        stems = [PurePosixPath(name.replace("\\", "/")).stem for name in names]
        if isinstance(self.video, ImageFolder):
            places = {image.stem: frame for frame, image in enumerate(self.video.images)}
            if places.keys() >= set(stems):
                return [places[stem] for stem in stems]
        numbers = [last_number(stem) for stem in stems]
        frames = [number for number in numbers if number is not None and number < MOST_FRAMES]
        if len(set(frames)) == len(names):
            return frames
        self.remarks.append("The images' names give no frame numbers, so they were numbered from 0 in order of name.")
        order = sorted(range(len(names)), key=lambda place: re.sub(r"\d+", lambda n: n[0].zfill(24), names[place]))
        return sorted(range(len(names)), key=order.__getitem__)


def last_number(stem: str) -> int | None:
    numbers = re.findall(r"[0-9]+", stem.partition(".rf.")[0])  # Roboflow adds a hash after ".rf."
    return int(numbers[-1][-30:]) if numbers else None


def _flag(value: object) -> bool | None:
    return value if value is None or isinstance(value, bool) else str(value).lower() in YES
