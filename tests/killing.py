"""Kills processes at random moments while they edit and save labels through the window's own model.

python tests/killing.py VIDEO KILLS LONGEST_SECONDS AT_ONCE
Prints, as JSON, a row for each kill: the edits made, those reported saved, those found, and the seconds of edits lost.
"""

import json
import os
import random
import shutil
import signal
import sys
import tempfile
import time
from dataclasses import replace
from multiprocessing import RawArray
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QTimer

from bioviewer.gui.models import autosave
from bioviewer.gui.models.labelling import Labelling
from bioviewer.labels.storage import load_labels
from bioviewer.labels.track import Keyframe
from bioviewer.video import open_video
from bioviewer.vocabulary import Category

MOST_EDITS = 2000


def edit_until_killed(video, counts, moments):
    application = QCoreApplication()
    labelling = Labelling(application)
    labelling.set_video(video)
    save = labelling.store.save

    def counted_save(labels):
        save(labels)
        counts[1] = len(labels.tracks)

    def edit():
        labelling.add("draw", Category.BIO_STILL, keyframes)
        moments[counts[0]] = time.monotonic()
        counts[0] += 1

    labelling.store.save = counted_save
    keyframes = [Keyframe(frame=frame, box=(1, 2, 3, 4)) for frame in range(video.frame_count)]
    timer = QTimer(interval=20)
    timer.timeout.connect(edit)
    timer.start()
    application.exec()


def kill_some(video, folder, delays):
    children = []
    for number, delay in enumerate(sorted(delays)):
        own = replace(video, path=folder / f"{number}.mp4", fingerprint=f"{folder.name}-{number}")
        counts, moments = RawArray("i", 2), RawArray("d", MOST_EDITS)
        if not (child := os.fork()):
            try:
                edit_until_killed(own, counts, moments)
            finally:
                os._exit(1)
        children.append((child, delay, own, counts, moments))
    while not all(counts[0] for *_, counts, _ in children):
        assert not os.waitpid(-1, os.WNOHANG)[0], "an editor ended by itself"
        time.sleep(0.01)
    start, ends = time.monotonic(), []
    for child, delay, *_ in children:
        time.sleep(max(start + delay - time.monotonic(), 0))
        os.kill(child, signal.SIGKILL)
        ends.append(time.monotonic())
    for (child, _, own, counts, moments), end in zip(children, ends, strict=True):
        os.waitpid(child, 0)
        found = len(load_labels(own).tracks)
        yield {
            "made": counts[0],
            "saved": counts[1],
            "found": found,
            "lost": (end - moments[found]) * (found < counts[0]),
        }


def main(path, kills, longest, at_once):
    video, rows, chance = open_video(Path(path)), [], random.Random(1)
    # Saving without a pause makes a short run as likely as a long one to be killed in mid-write.
    autosave.SOON_MS *= longest > 1
    while len(rows) < kills:
        folder = Path(tempfile.mkdtemp())
        os.environ["BIOVIEWER_DATA"] = str(folder / "data")
        rows += kill_some(video, folder, [chance.uniform(0, longest) for _ in range(at_once)])
        shutil.rmtree(folder)
    print(json.dumps(rows))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), float(sys.argv[3]), int(sys.argv[4]))
