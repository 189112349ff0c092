"""A small rendered survey, for the tests with and without the window."""

import csv
import shutil
from functools import cache

from bioviewer.analysis.running import analyse
from bioviewer.scenes import actors
from bioviewer.scenes.scene import Scene
from bioviewer.survey.listing import list_survey
from bioviewer.survey.ranking import rank
from bioviewer.survey.recording import Recorder

LEFT_WALKER, RIGHT_WALKER = "north/IMG_0001.mp4", "south/IMG_0001.mp4"
ODD = "south/=café <b>'x' & 20240517_213004.mp4"
NOTHING, CAR, BROKEN = "north/IMG_0002.mp4", "south/IMG_0002.mp4", "south/broken.avi"
WALKERS = (LEFT_WALKER, ODD, RIGHT_WALKER)
SCENES = {
    LEFT_WALKER: Scene([actors.walker(150 + 440j, 90)], seconds=2, fps=20),
    NOTHING: Scene([], seconds=1, fps=20),
    RIGHT_WALKER: Scene([actors.walker(640 + 460j, 90, seed=1)], seconds=2, fps=20, seed=1),
    ODD: Scene([actors.walker(140 + 470j, 100, seed=2)], seconds=2, fps=20, seed=2),
    CAR: Scene([actors.toy_car(800 + 130j, -90)], seconds=2, fps=20, seed=1),
}


@cache
def _rendered(folder):
    for name, scene in SCENES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        scene.write(folder / name)
    (folder / BROKEN).write_bytes(b"not a video")
    with Recorder(folder) as recorder:
        for name in SCENES:
            recorder.record(folder / name, analyse(folder / name))
        recorder.record(folder / BROKEN, None, "It is not a video.")
    return folder


def make_survey(factory, tmp_path):
    """A copy of its own, already analysed."""
    return shutil.copytree(_rendered(factory.getbasetemp() / "survey"), tmp_path / "survey")


def ranked(folder):
    listing, loaded = list_survey(folder)
    return rank(listing, loaded.project)


def names(ranking, flags):
    return [name for name, flag in zip(ranking.listing.names, flags, strict=True) if flag]


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
