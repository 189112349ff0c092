"""How scoring and naming grow with the number of events in an hour of video. Prints CPU milliseconds and ratios."""

import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

os.environ["QT_QPA_PLATFORM"] = "offscreen"
SCRATCH = tempfile.TemporaryDirectory()
os.environ["BIOVIEWER_DATA"] = os.environ["BIOVIEWER_CACHE"] = SCRATCH.name

import numpy as np
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from bioviewer import export_events, open_video, read_boris
from bioviewer.behaviour.discovery import Interval
from bioviewer.ethogram.events import Scored
from bioviewer.ethogram.naming import Namer
from bioviewer.gui.window import MainWindow
from bioviewer.labels.model import Event
from bioviewer.scenes.scene import Scene

HOUR, FPS = 3600, 2
COUNTS = (300, 3000)


def milliseconds(work: Callable[[], object]) -> float:
    began = time.thread_time()
    work()
    return 1000 * (time.thread_time() - began)


def measure(window: MainWindow, count: int) -> dict[str, float]:
    video, scoring, step = window.session.video, window.behaviours.scoring, HOUR / count
    events = tuple(Event(behaviour=f"b{n % 6}", start=n * step, stop=(n + 0.9) * step) for n in range(count))
    scoring.edit("fill", events)
    QApplication.processEvents()

    def press() -> None:
        scoring.score(scoring.behaviour)
        QApplication.processEvents()

    def interval(first: int, stop: int) -> Interval:
        return Interval(video, 1, first, stop - 1, np.ones((stop - first, 4)), 1, None, None)

    edges = np.linspace(0, video.frame_count, count + 1).astype(int).tolist()
    intervals, tracks = list(map(interval, edges, edges[1:])), [interval(0, video.frame_count)]
    namer, project = Namer((), tracks), Path(SCRATCH.name) / "hour.boris"
    presses = []
    for number in range(10):
        window.session.playback.seek(101 + 2 * number)  # a new event each time
        QTest.qWait(200)
        presses.append(milliseconds(press))
    return {
        "score a key, and repaint": float(np.median(presses[::2])),
        "stop it, and repaint": float(np.median(presses[1::2])),
        "name every sixth interval": milliseconds(
            lambda: [namer.rename(i, "a", scoring.ethogram) for i in intervals[::6]]
        ),
        "read every name": milliseconds(lambda: list(map(Namer(namer.events, tracks).name_of, intervals))),
        "write a BORIS project": milliseconds(lambda: export_events([Scored(video, events)], project)),
        "read it": milliseconds(lambda: read_boris(project)),
    }


def main() -> None:
    application = QApplication([])
    path = Scene([], seconds=HOUR, fps=FPS, size=(64, 48)).write(Path(SCRATCH.name) / "hour.mp4")
    window = MainWindow()
    window.show()
    window.session.set_video(open_video(path))
    window.commands["stop"].trigger()
    window.behaviours.show_panel()
    application.processEvents()
    few, many = (measure(window, count) for count in COUNTS)
    print(f"{'events':28}{COUNTS[0]:8}{COUNTS[1]:8}   ratio")
    for name in few:
        print(f"{name:28}{few[name]:8.0f}{many[name]:8.0f}{many[name] / few[name]:8.1f}")
    window.close()


if __name__ == "__main__":
    main()
