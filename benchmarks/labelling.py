"""How quick the editor is on a very large label file, and how much a crash loses. Needs a display.

python benchmarks/labelling.py
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OPENCV_FOR_THREADS_NUM"] = "1"

import numpy as np
from PySide6.QtWidgets import QApplication
from window import timed, wait_until

from bioviewer.gui.launch import SWITCH_SECONDS
from bioviewer.gui.window import MainWindow
from bioviewer.labels.model import Labels
from bioviewer.labels.storage import LabelStore
from bioviewer.labels.track import Keyframe, Track
from bioviewer.scenes import actors
from bioviewer.scenes.scene import Scene
from bioviewer.video import open_video
from bioviewer.video.writing import write_video
from bioviewer.vocabulary import Category

TRACKS, KEYFRAMES, FRAMES = 500, 200, 4000


def large_labels(video, spread):
    """Tracks that start anywhere in the first `spread` frames."""
    random, tracks = np.random.default_rng(0), []
    for number in range(TRACKS):
        corners = random.uniform(0, 300, 2) + np.cumsum(random.normal(0, 1, (KEYFRAMES, 2)), axis=0).round(1)
        frames = random.integers(spread) + 2 * np.arange(KEYFRAMES)
        keys = [Keyframe(frame=f, box=(*c, 40, 30)) for f, c in zip(frames.tolist(), corners.tolist(), strict=True)]
        tracks.append(Track(id=number + 1, category=list(Category)[number % 6], keyframes=keys))
    return Labels.empty(video).model_copy(update={"tracks": tuple(tracks)})


def edit_large(window, video, spread):
    session, store = window.session, LabelStore(video)
    store.load()
    store.save(large_labels(video, spread))
    parsing = timed(lambda: json.loads(store.path.read_bytes()))
    opening = timed(lambda: (session.open(video.path), wait_until(lambda: session.playback.shown)))
    wait_until(lambda: session.detections.progress is None)
    window.workspace.docks["Labels"].raise_()
    session.labelling.select(1)
    session.playback.seek(frame := session.labelling.selected.first_frame + 101)
    wait_until(lambda: session.playback.frame == frame)

    def nudge():
        window.commands["nudge_right"].trigger()
        QApplication.processEvents()

    edits = []
    for _ in range(200):  # long enough for several saves to fall among them
        edits.append(1000 * timed(nudge))
        wait_until(lambda: True)
    whole = min(1000 * timed(window.repaint) for _ in range(10))
    print(
        f"{len(session.labelling.labels.visible_at(frame))} boxes on screen: opens in {opening:.2f} s "
        f"({opening / parsing:.1f}× json.loads); an edit repaints in {np.median(edits):.0f} ms "
        f"({np.median(edits) / whole:.1f}× a plain repaint), 95 % within {np.quantile(edits, 0.95):.0f}, "
        f"at worst {max(edits):.0f}"
    )
    session.set_video(None)


def correct(window, folder):
    """From a nudge of a followed box to a change in the next frame's."""
    scene, session = Scene([actors.walker(250 + 440j, 90)], seconds=4, fps=25), window.session
    session.set_video(open_video(scene.write(folder / "walk.mp4")))
    wait_until(lambda: session.detections.progress is None)
    session.following.turn(True)
    session.labelling.add("draw", Category.BIO_LOCOMOTION, [Keyframe(frame=0, box=scene.box(scene.actors[0], 0))])
    session.following.corrected(0)
    delays = []
    for frame in (90, 45, 20, 70, 33):
        session.playback.seek(frame)
        wait_until(lambda frame=frame: not session.following.is_busy and session.playback.frame == frame)
        before = session.labelling.selected.at(frame + 1)
        window.commands["nudge_up"].trigger()
        delays.append(timed(lambda b=before: wait_until(lambda: session.labelling.selected.at(b.frame) is not b)))
    print(
        f"a correction reaches its neighbours in {1000 * np.median(delays):.0f} ms, at worst {1000 * max(delays):.0f}"
    )
    return session.video.path


def main(folder):
    write_video(folder / "long.mp4", (np.full((360, 640, 3), 90, np.uint8) for _ in range(FRAMES)), 25)
    sys.setswitchinterval(SWITCH_SECONDS)
    QApplication().setStyle("Fusion")
    window = MainWindow()
    window.show()
    window.session.following.turn(False)
    for spread in (FRAMES - 2 * KEYFRAMES, 1):
        edit_large(window, open_video(folder / "long.mp4"), spread)
    short = correct(window, folder)
    window.close()
    command = [sys.executable, Path(__file__).parents[1] / "tests" / "killing.py", short, "200", "3", "10"]
    rows = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    print(f"{len(rows)} kills: every file opened; at most {max(row['lost'] for row in rows):.2f} s of edits lost")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        os.environ["BIOVIEWER_CACHE"] = os.environ["BIOVIEWER_DATA"] = name
        main(Path(name))
