"""How quick the window is. Needs a display.

python benchmarks/window.py VIDEO_1080P_60FPS
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OPENCV_FOR_THREADS_NUM"] = "1"

import numpy as np
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from bioviewer.analysis.result import Analysis
from bioviewer.analysis.trails import Trails
from bioviewer.gui.launch import SWITCH_SECONDS
from bioviewer.gui.models.display import Switch
from bioviewer.gui.window import MainWindow

TRAILS = 2000
# Runs the real command, and leaves as soon as its window has been painted.
FIRST_WINDOW = """
import os
from bioviewer.cli import main
from bioviewer.gui.panels.welcome import Welcome
Welcome.paintEvent = lambda *_: os._exit(0)
main()
"""
BARE_WINDOW = """
import os
from PySide6.QtWidgets import QApplication, QWidget
application, widget = QApplication(), type("Bare", (QWidget,), {"paintEvent": lambda *_: os._exit(0)})()
widget.show()
application.exec()
"""


def timed(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def gaps_until(condition):
    """Runs the event loop. Returns the GUI thread's seconds from turn to turn: by the clock, and of CPU."""
    loop, timer, ticks = QEventLoop(), QTimer(interval=5), []

    def tick():
        ticks.append((time.perf_counter(), time.thread_time()))

    tick()
    timer.timeout.connect(lambda: (tick(), condition() and loop.quit()))
    timer.start()
    loop.exec()
    return np.diff(ticks, axis=0)


def wait_until(condition):
    """Returns the longest that the GUI thread was blocked meanwhile."""
    return gaps_until(condition)[:, 0].max()


def repaint_seconds(window):
    return min(timed(window.repaint) for _ in range(10))


def drag_threshold(window):
    """Returns its figures in words."""

    def drag(value):
        window.session.detections.change(extrinsic_tau=value)
        for _ in range(2):  # pyqtgraph's scene asks for its repaint in the first round
            QApplication.processEvents()

    drags = [timed(lambda value=value: drag(value)) for value in np.linspace(0.1, 0.9, 60)]
    usual, whole = np.median(drags), repaint_seconds(window)
    return f"{1000 * usual:.0f} ms, at worst {1000 * max(drags):.0f}; {usual / whole:.1f}× a plain repaint"


def play(window, seconds=5):
    """Frames painted a second."""
    playback, painted, paint = window.session.playback, set(), window.view.paintEvent
    window.view.paintEvent = lambda event: (paint(event), painted.add(playback.frame))
    playback.seek(0)
    playback.play(True)
    wait_until(lambda: playback.frame > 0)
    start, before = time.perf_counter(), len(painted)
    wait_until(lambda: time.perf_counter() > start + seconds)
    playback.play(False)
    return (len(painted) - before) / (time.perf_counter() - start)


def with_many_trails(trails_at):
    def padded(analysis, frame):
        trails = trails_at(analysis, frame)
        rows = np.resize(np.arange(len(trails.track)), TRAILS * bool(len(trails.track)))
        paths = trails.seen[rows] + np.arange(len(rows))[:, None, None] % 50
        return Trails(paths, paths, np.zeros(len(rows), int), trails.slot[rows])

    return padded


def main(path):
    first, bare = (
        min(timed(lambda code=code: subprocess.run([sys.executable, "-c", code], check=True)) for _ in range(3))
        for code in (FIRST_WINDOW, BARE_WINDOW)
    )
    print(f"first window          {first:.2f} s, {first / bare:.1f}× an empty Qt window")

    sys.setswitchinterval(SWITCH_SECONDS)
    application = QApplication()
    application.setStyle("Fusion")
    window = MainWindow()
    window.show()
    session, detections = window.session, window.session.detections
    for title in ("first overlay", "second opening"):
        session.set_video(None)
        session.open(path)
        seconds = timed(lambda: wait_until(lambda: session.playback.shown and session.playback.shown.trails))
        blocked = wait_until(lambda: detections.progress is None)
        print(f"{title:22}{seconds:.2f} s; the window then never blocked over {1000 * blocked:.0f} ms")

    print(f"threshold drag        {drag_threshold(window)}")
    print(f"playing               {play(window):.1f} of {session.video.fps:.0f} fps")
    Analysis.trails = with_many_trails(Analysis.trails)
    session.display.set(Switch.BACKGROUND, True)
    print(f"with {TRAILS} trails      {play(window):.1f} of {session.video.fps:.0f} fps")
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["BIOVIEWER_CACHE"] = os.environ["BIOVIEWER_DATA"] = folder
        main(Path(sys.argv[1]))
