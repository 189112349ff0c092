"""Labels that use everything in the model, for the tests of exchange."""

import numpy as np

from bioviewer import export_labels
from bioviewer.labels.formats import FORMATS
from bioviewer.labels.mask import Mask
from bioviewer.labels.model import Labels
from bioviewer.labels.track import Keyframe, Origin, Track
from bioviewer.vocabulary import CameraMotion, Category

AWKWARD = '=cmd|\' /C <b>é "x"</b> & ]]>;, 鹿'


def rich_labels(video):
    """Frames 10 to 44 are checked; 0 to 4 and 50 on are neither checked nor labelled."""
    walker = Track(
        id=7,
        category=Category.BIO_LOCOMOTION,
        category_changes=((16, Category.BIO_STILL),),
        species=AWKWARD,
        mode="walk",
        notes="two\nlines",
        class_name="+deer",
        keyframes=(
            Keyframe(frame=5, box=(10, 20, 20, 20)),
            Keyframe(frame=12, box=(31.5, 22.25, 24, 30), occluded=True, origin=Origin.ACCEPTED),
            Keyframe(frame=20, box=(40, 30, 20, 20), outside=True),
            Keyframe(frame=30, box=(60, 40, 20, 20)),
            Keyframe(frame=32, box=(64, 40, 20, 20)),  # on the line between its neighbours
            Keyframe(frame=34, box=(68, 40, 20, 20), origin=Origin.FOLLOWED),
        ),
    )
    shape = Mask.of(np.tri(10, 14, 4, dtype=bool), 100, 70)
    keys = (Keyframe(frame=33, box=(100, 70, 14, 10), mask=shape), Keyframe(frame=40, box=(90, 70, 28, 20)))
    car = Track(id=42, category=Category.NONBIO_LOCOMOTION, keyframes=keys)
    return Labels(
        video=Labels.empty(video).video, camera_motion=CameraMotion.ZOOM, checked=((10, 44),), tracks=(walker, car)
    )


def exported(labels, video, folder, name, **options):
    folder.mkdir(exist_ok=True)
    export_labels(labels, video, path := folder / f"{name}{FORMATS[name].suffix}", name, **options)
    return path


def boxes_of(labels):
    """Rows of frame, id, x, y, width, height."""
    return np.array(sorted([state.frame, track.id, *state.box] for track, state in labels.visible())).reshape(-1, 6)
