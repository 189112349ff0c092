"""Busy 1080p for many minutes against one minute: rate, memory, reopening and a threshold drag. Needs Linux.

python benchmarks/long_video.py CLIPS [--minutes 60]
"""

import argparse
import os
import tempfile
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OPENCV_FOR_THREADS_NUM"] = "1"

from batches import FPS, detect, encode_busy, repeat
from scrubbing import opened_window
from window import drag_threshold, timed, wait_until

LAP_SECONDS = 20


def in_window(path):
    _, window = opened_window()
    session, detections, blocked = window.session, window.session.detections, []

    def is_back():
        shown = session.playback.shown
        return shown and shown.trails and shown.request.analysis.finished

    seconds = timed(lambda: (session.open(path), blocked.append(wait_until(is_back))))
    print(f"reopened in the window in {seconds:.2f} s, blocking it for at most {1000 * blocked[0]:.0f} ms")
    print(f"threshold drag over {len(detections.analysis.candidates):,} rows: {drag_threshold(window)}")
    window.close()


def main(clips, minutes, scratch):
    lap, costs = encode_busy(clips, scratch / "lap.mp4", LAP_SECONDS * FPS, (1920, 1080)), []
    for length in (1, minutes):
        path = repeat(lap, scratch / f"{len(costs)}.mp4", length * 60 // LAP_SECONDS)
        costs.append(cost := detect(path, "--csv", scratch / "found.csv"))
        frames = length * 60 * FPS
        print(
            f"{length:3} min: {frames / cost.seconds:.0f} fps, "
            f"{1000 * cost.cpu_seconds / frames:.2f} ms of CPU a frame, {cost.megabytes:.0f} MB in all processes",
            flush=True,
        )
    print(f"rate against one minute's: {minutes * costs[0].seconds / costs[1].seconds:.2f}×")
    print(f"`detect` from the cache in {detect(path).seconds:.2f} s", flush=True)
    in_window(path)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=Path)
    parser.add_argument("--minutes", type=int, default=5)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["BIOVIEWER_CACHE"] = os.environ["BIOVIEWER_DATA"] = scratch
        main(**vars(parser.parse_args()), scratch=Path(scratch))
