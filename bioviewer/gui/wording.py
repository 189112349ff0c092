"""What the window calls things."""

from typing import NamedTuple

from bioviewer.labels.track import Track
from bioviewer.settings import Measure
from bioviewer.vocabulary import CameraMotion, Category


class Term(NamedTuple):
    symbol: str
    name: str
    meaning: str


MEASURES = {
    Measure.LOCOMOTION: Term("Λ", "Locomotion", "How far it gets, against how far it moves"),
    Measure.OSCILLATION: Term("Ω", "Oscillation", "How much its parts swing about its body"),
    Measure.ASYMMETRY: Term("Σ", "Asymmetry", "How unevenly its parts rise and fall; counts only on a level path"),
    Measure.EXTRINSIC: Term("E", "Extrinsic motion", "How far its parts move otherwise than the whole"),
    Measure.SUPPORT: Term("", "Support", "How clearly, steadily and wholly it has been seen"),
}
SCORE = Term("S<sub>B</sub>", "Biolocomotion", "The product of the confidences")

METHODS = {
    "default": Term("", "Default", "The fastest and most accurate"),
    "report": Term("", "Report", "Kang and Wildes' method as published"),
    "learned": Term("", "Learned", "The report's alternative, with a model from `bioviewer train`"),
}

CATEGORIES = {
    Category.BIO_LOCOMOTION: Term("1", "Animal, travelling", "An animal or person moving from place to place"),
    Category.BIO_OSCILLATION: Term("2", "Animal, on the spot", "Waving, grooming, or walking on a treadmill"),
    Category.BIO_STILL: Term("3", "Animal, still", "An animal or person that neither travels nor oscillates"),
    Category.NONBIO_LOCOMOTION: Term("4", "Thing, travelling", "A vehicle, a ball, a drifting leaf"),
    Category.NONBIO_OSCILLATION: Term("5", "Thing, on the spot", "A pendulum, foliage in wind"),
    Category.NONBIO_STILL: Term("6", "Thing, still", "A thing that neither travels nor oscillates"),
}
CAMERA_MOTIONS = {
    CameraMotion.NONE: Term("Alt+1", "None", "The camera stands still"),
    CameraMotion.TRANSLATION: Term("Alt+2", "Translation", "The picture slides: the camera pans, tilts or travels"),
    CameraMotion.ROTATION: Term("Alt+3", "Rotation", "The picture turns about a point"),
    CameraMotion.ZOOM: Term("Alt+4", "Zoom", "The picture grows or shrinks"),
    CameraMotion.MIXED: Term("Alt+5", "More than one", "Two or three of those, at once or in turn"),
}


def track_title(track: Track) -> str:
    words = ", ".join(filter(None, (track.species or track.class_name, track.mode)))
    return f"Track {track.id}  ·  {track.first_frame}–{track.last_frame}  {words}".strip()


def clock(seconds: float) -> str:
    minutes, hundredths = divmod(round(seconds * 100), 6000)
    hours, minutes = divmod(minutes, 60)
    return (f"{hours}:{minutes:02d}" if hours else f"{minutes}") + f":{hundredths / 100:05.2f}"
