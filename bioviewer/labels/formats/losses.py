"""What labels can hold that a format may have no place for."""

from collections.abc import Callable, Iterator
from enum import Flag, auto

from bioviewer.labels.formats.export import Export
from bioviewer.labels.model import Labels
from bioviewer.labels.track import Keyframe, Origin


class Part(Flag):
    IDS = auto()
    CATEGORIES = auto()
    KEYFRAMES = auto()
    OCCLUSION = auto()
    ORIGINS = auto()
    MASKS = auto()
    CLASS_NAMES = auto()
    DETAILS = auto()
    CAMERA = auto()
    CHECKED = auto()
    EVENTS = auto()
    REJECTIONS = auto()


ALL_OF_TRACKS = Part.IDS | Part.CATEGORIES | Part.KEYFRAMES | Part.OCCLUSION | Part.ORIGINS
ALL_OF_TRACKS |= Part.CLASS_NAMES | Part.DETAILS


def _keys(labels: Labels) -> Iterator[Keyframe]:
    return (key for track in labels.tracks for key in track.keyframes if not key.outside)


def _interpolates(labels: Labels) -> bool:
    return any(track.last_frame - track.first_frame >= len(track.keyframes) for track in labels.tracks)


PARTS: dict[Part, tuple[str, Callable[[Labels], object]]] = {
    Part.IDS: ("track ids", lambda labels: labels.tracks),
    Part.CATEGORIES: ("categories", lambda labels: labels.tracks),
    Part.KEYFRAMES: ("which boxes are keyframes", _interpolates),
    Part.OCCLUSION: ("occlusion", lambda labels: any(key.occluded for key in _keys(labels))),
    Part.ORIGINS: ("how each box was made", lambda labels: any(k.origin != Origin.IMPORTED for k in _keys(labels))),
    Part.MASKS: ("masks", lambda labels: any(key.mask for key in _keys(labels))),
    Part.CLASS_NAMES: ("imported class names", lambda labels: any(track.class_name for track in labels.tracks)),
    Part.DETAILS: (
        "species, modes and notes",
        lambda labels: any(t.species or t.mode or t.notes for t in labels.tracks),
    ),
    Part.CAMERA: ("the camera's motion", lambda labels: labels.camera_motion),
    Part.CHECKED: ("which frames are checked", lambda labels: labels.checked),
    Part.EVENTS: ("behaviours", lambda labels: labels.events),
    Part.REJECTIONS: ("rejected detections", lambda labels: labels.rejections),
}


def lost(labels: Labels, carried: Part) -> list[str]:
    """Only what these labels really hold."""
    return [words for part, (words, is_held) in PARTS.items() if part not in carried and is_held(labels)]


def tally(words: str, number: int) -> list[str]:
    return [f"{words}: {number:,}."] if number else []


def about_frames(export: Export) -> list[str]:
    """For formats in which each image stands for a fully labelled frame."""
    partial = int((~export.checked[export.known_frames()]).sum())
    return tally("Frames with boxes that nobody has checked, which will pass for complete", partial)


def about_images(export: Export) -> list[str]:
    return [] if export.video else ["No images are written without the video."]
