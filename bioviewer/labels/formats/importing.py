"""From what a reader found to labels, and into the labels that a video already has."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping
from itertools import count, groupby, pairwise
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from bioviewer.errors import LabelError
from bioviewer.labels.formats import limits
from bioviewer.labels.formats.reading import DETAILS, Reading
from bioviewer.labels.formats.sightings import Sighting, keyframes_of
from bioviewer.labels.model import LabelledVideo, Labels
from bioviewer.labels.track import Track
from bioviewer.labels.values import MOST_FRAMES, in_bulk
from bioviewer.runs import split_at_gaps
from bioviewer.vocabulary import SPECIES, Category

Classes = Mapping[str, Category | None]
"""The category of each class name; None leaves the class out."""

UNKNOWN_SIZE = (1, 1)
CATEGORIES = {category.value: category for category in Category}
MACHINES = {*SPECIES[SPECIES.index("ball") :], "vehicle", "truck", "bus", "van", "bicycle", "bike", "motorcycle"}
MOST_LISTED = 12
MOST_ID = 2**30  # leaves room for the ids of new tracks


class Imported(NamedTuple):
    labels: Labels
    remarks: list[str]
    """What was skipped or assumed, in sentences."""


def guess_category(name: str) -> Category:
    is_machine = MACHINES.intersection(re.findall(r"[a-z]+", name.lower())[-1:])
    return CATEGORIES.get(name.lower()) or (Category.NONBIO_LOCOMOTION if is_machine else Category.BIO_LOCOMOTION)


@in_bulk()
def to_labels(reading: Reading, classes: Classes | None = None, *, checked: bool | None = None) -> Imported:
    """`checked` marks every frame as checked, or none; by default, those that the file gives as complete."""
    skipped, remarks = Counter(reading.skipped), list(reading.remarks)
    labels = reading.whole or _assemble(reading, _categories(reading, classes or {}, remarks), skipped, remarks)
    spans = sum(track.last_frame - track.first_frame + 1 for track in labels.tracks)
    if spans > limits.MOST_BOXES:
        limits.check_count(sum(map(_visible_frames, labels.tracks)), limits.MOST_BOXES, reading.source.name, "boxes")
    if checked is not None:
        labels = labels.model_copy(update={"checked": ((0, labels.video.frames - 1),) * checked})
    return Imported(labels, remarks + skipped_remarks(skipped))


def skipped_remarks(skipped: Counter[str]) -> list[str]:
    kinds = (+skipped).most_common()
    rest = [("other things", sum(number for _, number in kinds[MOST_LISTED:]))] * (len(kinds) > MOST_LISTED)
    return [f"Skipped {what[:80]}: {number:,}." for what, number in kinds[:MOST_LISTED] + rest]


def merge(labels: Labels, new: Labels) -> Imported:
    """Add to a video's labels. A track keeps its id unless that is taken, and one that is already there is skipped."""
    present = defaultdict(list)
    for track in labels.tracks:
        present[_outline(track)].append(track)
    tracks = [track for track in new.tracks if not any(_is_copy(track, ours) for ours in present[_outline(track)])]
    taken = {track.id for track in labels.tracks}
    fresh = count(1 + max([labels.highest_id, *taken, *(track.id for track in tracks)]))
    added = [track.model_copy(update={"id": next(fresh)}) if track.id in taken else track for track in tracks]
    merged = {
        "tracks": (*labels.tracks, *added),
        "camera_motion": labels.camera_motion or new.camera_motion,
        "checked": _spans(np.flatnonzero(labels.checked_flags() | new.checked_flags())),
        "highest_id": max(labels.highest_id, new.highest_id),
        "events": tuple(dict.fromkeys(labels.events + new.events)),
        "rejections": tuple(dict.fromkeys(labels.rejections + new.rejections)),
    }
    counts = {
        "Skipped tracks that were here already": len(new.tracks) - len(tracks),
        "Tracks given a new id, as theirs was taken": sum(track.id in taken for track in tracks),
    }
    return Imported(labels.model_copy(update=merged), [f"{what}: {n:,}." for what, n in counts.items() if n])


def _outline(track: Track) -> Hashable:
    return track.first_frame, track.category, *np.round(track.keyframes[0].box, 2).tolist()


def _is_copy(track: Track, other: Track) -> bool:
    """Whether it has nothing that the other lacks, short of what exports round off."""
    if track.category_changes != other.category_changes:
        return False
    if any(getattr(track, detail) not in ("", getattr(other, detail)) for detail in DETAILS):
        return False
    for key in track.keyframes:
        theirs = other.at(key.frame)
        is_moved = not key.outside and max(abs(a - b) for a, b in zip(key.box, theirs.box, strict=True)) > 0.03
        is_fuller = key.mask not in (None, theirs.mask) or (key.occluded > theirs.occluded and not key.outside)
        if is_moved or is_fuller or key.outside != theirs.outside:
            return False
    return True


def _categories(reading: Reading, classes: Classes, remarks: list[str]) -> Classes:
    names = reading.classes
    if wrong := [category for category in classes.values() if category is not None and category not in CATEGORIES]:
        raise LabelError(f"There is no category called {wrong[0]}; choose from {', '.join(CATEGORIES)}.")
    if unknown := [name for name in classes if name not in names and name != "*"]:
        known = ", ".join(f"“{name}”" for name in list(names)[:20])
        raise LabelError(f"{reading.source.name} has no class called “{unknown[0]}”; it has {known or 'none'}.")
    chosen, guessed = {}, []
    for name in names:
        is_ours = name.lower() in CATEGORIES
        chosen[name] = classes.get(name, guess_category(name) if is_ours else classes.get("*", guess_category(name)))
        if not (is_ours or name in classes or "*" in classes):
            guessed.append(f"{f'“{name}”' if name else 'no class'} as {chosen[name]}")
    if guessed:
        listed = ", ".join(guessed[:MOST_LISTED]) + "…" * (len(guessed) > MOST_LISTED)
        remarks.append(f"Classes not mapped, so guessed: {listed}.")
    return chosen


def _assemble(reading: Reading, categories: Classes, skipped: Counter[str], remarks: list[str]) -> Labels:
    frames = reading.video.frame_count if reading.video else MOST_FRAMES
    found = list(_objects(reading, categories, frames, skipped))
    last = max([sightings[-1].frame for _, sightings in found] + [max(reading.checked, default=0)])
    if not reading.video and reading.frames and last < reading.frames <= MOST_FRAMES:
        frames = reading.frames
    ids = _ids([key for key, _ in found], remarks)
    tracks = [
        _track(identity, sightings, reading.details.get(key, {}), categories, frames)
        for identity, (key, sightings) in zip(ids, found, strict=True)
    ]
    if reading.video:
        video = Labels.empty(reading.video).video
    else:
        width, height = reading.size or UNKNOWN_SIZE
        count = frames if frames < MOST_FRAMES else 1 + max([last] + [track.last_frame for track in tracks])
        fps = reading.fps if reading.fps and 1e-3 <= reading.fps <= 1e6 else None
        name = (reading.name or reading.source.resolve().stem).encode(errors="replace").decode()
        video = LabelledVideo(name=name, fingerprint="", frames=count, width=width, height=height, fps=fps)
    checked = _spans(np.array(sorted(frame for frame in reading.checked if frame < frames), int))
    tracks.sort(key=attrgetter("id"))
    return Labels(video=video, camera_motion=reading.camera_motion, checked=checked, tracks=tuple(tracks))


def _objects(
    reading: Reading, categories: Classes, frames: int, skipped: Counter[str]
) -> Iterator[tuple[Hashable, list[Sighting]]]:
    """Each object's sightings in rising order. A second box of one id in one frame is an object of its own."""
    for key, sightings in reading.tracks.items():
        kept: list[Sighting] = []
        for one in sorted(sightings, key=attrgetter("frame")):
            if not one.outside and (one.frame >= frames or not categories[one.name]):
                skipped["boxes past the video's end" if one.frame >= frames else "boxes of classes left out"] += 1
            elif kept and kept[-1].frame == one.frame:
                if one != kept[-1] and not one.outside:
                    yield object(), [one]
                skipped["boxes that were listed twice"] += one == kept[-1]
            elif one.frame < frames:
                kept.append(one)
        if not all(one.outside for one in kept):
            yield key, kept


def _ids(keys: list[Hashable], remarks: list[str]) -> list[int]:
    own = [key if isinstance(key, int) and 1 <= key <= MOST_ID else 0 for key in keys]
    fresh = count(max(own, default=0) + 1)
    if loose := sum(type(key) is object for key in keys):
        remarks.append(f"Boxes without a track id of their own, each now a track of one frame: {loose:,}.")
    if renamed := own.count(0) - loose:
        remarks.append(f"Tracks given a new id, as theirs was not a positive number: {renamed:,}.")
    return [identity or next(fresh) for identity in own]


def _track(
    identity: int, sightings: list[Sighting], details: dict[str, str], categories: Classes, frames: int
) -> Track:
    visible = [one for one in sightings if not one.outside]
    changes = [(next(run).frame, category) for category, run in groupby(visible, lambda one: categories[one.name])]
    foreign = ", ".join(name for name in dict.fromkeys(one.name for one in visible) if name.lower() not in CATEGORIES)
    fields = {"category": changes[0][1], "category_changes": tuple(changes[1:]), "class_name": foreign}
    return Track.model_validate(fields | details | {"id": identity, "keyframes": keyframes_of(sightings, frames)})


def _visible_frames(track: Track) -> int:
    keys = track.keyframes
    return 1 + sum(b.frame - a.frame for a, b in pairwise(keys) if not a.outside)


def _spans(frames: np.ndarray) -> tuple[tuple[int, int], ...]:
    return tuple((int(run[0]), int(run[-1])) for run in split_at_gaps(frames, frames))
