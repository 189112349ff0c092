"""Stepping backwards and scrubbing in 1080p with a keyframe every 250 frames, against plain seeking.

python benchmarks/scrubbing.py CLIPS
"""

import os
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OPENCV_FOR_THREADS_NUM"] = "1"

import numpy as np
from batches import encode_busy
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from window import timed, wait_until

from bioviewer.gui.launch import SWITCH_SECONDS
from bioviewer.gui.window import MainWindow

FRAMES = 1000
KEY_REPEAT = 1 / 30  # seconds
MOUSE_REPEAT = 1 / 60


def opened_window():
    sys.setswitchinterval(SWITCH_SECONDS)
    application = QApplication()
    application.setStyle("Fusion")
    window = MainWindow()
    window.show()
    application.processEvents()
    return application, window


def pause(seconds):
    end = time.perf_counter() + seconds
    return wait_until(lambda: time.perf_counter() >= end)


def play_out(window, actions, interval):
    """Returns the (time, frame) of each request and of each painting, and the longest block of the GUI thread."""
    playback, paint, asked, painted = window.session.playback, window.view.paintEvent, [], []
    window.view.paintEvent = lambda event: (paint(event), painted.append((time.perf_counter(), playback.frame)))
    painted.append((start := time.perf_counter(), playback.frame))

    def act():
        if len(asked) < len(actions) and (now := time.perf_counter()) >= start + interval * len(asked):
            actions[len(asked)]()
            asked.append((now, playback.wanted))
        return len(asked) == len(actions) and painted[-1][1] == playback.wanted

    blocked = wait_until(act)
    window.view.paintEvent = paint
    return asked, painted, blocked


def report(title, waits, blocked, baseline):
    middle, high, worst = 1000 * np.quantile(waits, [0.5, 0.95, 1])
    print(
        f"{title:28}{middle:.0f} ms, 95% within {high:.0f}, at worst {worst:.0f}; "
        f"{np.mean(waits) / baseline:.2f}× a plain seek; window blocked for at most {1000 * blocked:.0f} ms"
    )


def step_back(window, baseline):
    """With the key held down through two keyframes, until each frame or an earlier one is painted."""
    window.session.playback.seek(FRAMES - 20)
    pause(1.5)
    asked, painted, blocked = play_out(window, [lambda: window.session.playback.step(-1)] * 500, KEY_REPEAT)
    waits = [next(then for then, shown in painted if shown <= frame) - now for now, frame in asked]
    report("a step backwards", waits, blocked, baseline)


def scrub(window, title, frames, interval, baseline):
    """Until the picture is as near as the nearest keyframe, to where the pointer was or has got to since."""
    timeline, keys = window.workspace.transport.timeline, window.session.video.seek_points
    points = [QPoint(round(float(timeline.x_of(frame))), 10) for frame in frames]
    moves = [
        lambda point=point: QTest.mousePress(timeline, Qt.MouseButton.LeftButton, pos=point) for point in points[:1]
    ] + [lambda point=point: QTest.mouseMove(timeline, point) for point in points[1:]]
    asked, painted, blocked = play_out(window, moves, interval)
    QTest.mouseRelease(timeline, Qt.MouseButton.LeftButton, pos=points[-1])
    waits, (times, wanted) = [], np.transpose(asked)
    slack = np.abs(wanted[:, None] - keys).min(axis=1)
    for now in times:
        first = np.searchsorted([then for then, _ in painted], now) - 1
        for then, shown in painted[first:]:
            since = (times >= now) & (times <= max(then, now))
            if (np.abs(wanted[since] - shown) <= slack[since]).any():
                waits.append(max(then - now, 0))
                break
    report(title, waits, blocked, baseline)
    gaps = np.diff([then for (_, before), (then, shown) in pairwise(painted) if shown != before])
    print(
        f"{'':28}a new picture every {1000 * np.median(gaps):.0f} ms, at worst {1000 * gaps.max():.0f}; "
        f"the last frame itself after {1000 * (painted[-1][0] - times[-1]):.0f} ms"
    )


def main(path):
    _, window = opened_window()
    session, random = window.session, np.random.default_rng(0)
    session.open(path)
    wait_until(lambda: session.detections.analysis and session.detections.progress is None)
    with session.video.reader() as reader:
        seeks = [timed(lambda frame=frame: reader.picture(frame)) for frame in range(FRAMES - 20, 0, -47)]
    print(f"{'a plain seek':28}{1000 * (baseline := np.mean(seeks)):.0f} ms, at worst {1000 * max(seeks):.0f}")
    step_back(window, baseline)
    scrub(window, "scrubbing forwards", np.arange(10, FRAMES, 8), MOUSE_REPEAT, baseline)
    scrub(window, "scrubbing backwards", np.arange(FRAMES - 10, 0, -8), MOUSE_REPEAT, baseline)
    scrub(window, "scrubbing at random", random.integers(0, FRAMES, 40), 0.25, baseline)
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["BIOVIEWER_CACHE"] = os.environ["BIOVIEWER_DATA"] = scratch
        main(encode_busy(Path(sys.argv[1]), Path(scratch) / "busy.mp4", FRAMES, (1920, 1080)))
