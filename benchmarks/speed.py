"""The whole `bioviewer detect` command with a cold cache, against baselines timed in the same run.

python benchmarks/speed.py CLIPS [DVR_SCAN]

CLIPS is a folder of busy footage, which is joined and rescaled. DVR_SCAN is that program's executable.
"""

import csv
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import av
import cv2
import numpy as np

from bioviewer import open_video
from bioviewer.scenes.actors import walker
from bioviewer.scenes.scene import Scene
from bioviewer.video import find_videos
from bioviewer.video.writing import write_video

FRAMES = 1200
USUAL_KEYFRAME_GAP = 250
VISITS = (600, 2000)  # first frames of two-second visits
STILL_FRAMES = 3000


def busy_pictures(folder, size):
    videos = [open_video(path) for path in find_videos(folder)]
    for video in cycle(video for video in videos if video.width >= 560):
        with video.reader() as reader:
            yield from (reader.picture(frame, size) for frame in range(video.frame_count))


def still_pictures():
    scene = Scene([walker(300 + 470j, 120)], size=(1920, 1080))
    empty, random = Scene([], size=scene.size).picture(0), np.random.default_rng(0)
    grains = [random.integers(0, 5, empty.shape, np.uint8) for _ in range(7)]
    for frame in range(STILL_FRAMES):
        since = [frame - visit for visit in VISITS if 0 <= frame - visit < 60]
        yield cv2.add(scene.picture(since[0]) if since else empty, grains[frame % 7])


def timed(work, *arguments, **options):
    start = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - start


def command(*words):
    return timed(subprocess.run, words, check=True, capture_output=True)


def detect(path, *options):
    return command(sys.executable, "-m", "bioviewer", "detect", path, "--no-cache", *options)


def farneback_loop(path):
    capture, before = cv2.VideoCapture(str(path)), None
    while (picture := capture.read()[1]) is not None:
        grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
        if before is not None:
            cv2.calcOpticalFlowFarneback(before, grey, None, 0.5, 3, 15, 3, 5, 1.2, 0)
        before = grey


def decode(path):
    with av.open(str(path)) as container:
        container.streams.video[0].cctx.thread_type = "AUTO"
        for _ in container.decode(video=0):
            pass


def report(title, frames, ours, baseline, theirs):
    print(
        f"| {title} | {frames / ours:.0f} fps | {baseline}: {frames / theirs:.0f} fps | {theirs / ours:.2f}× |",
        flush=True,
    )


def main(folder, dvr_scan, scratch):
    def written(name, pictures, fps):
        write_video(scratch / name, pictures, fps, crf=23, keyframe_gap=USUAL_KEYFRAME_GAP)
        return scratch / name

    small = written("small.mp4", islice(busy_pictures(folder, (568, 320)), FRAMES), 24)
    loop = timed(farneback_loop, small)
    report("busy 568×320", FRAMES, detect(small), "decode and Farnebäck", loop)
    report("the same, report method", FRAMES, detect(small, "--method", "report"), "decode and Farnebäck", loop)
    if dvr_scan:
        large = written("large.mp4", islice(busy_pictures(folder, (1920, 1080)), FRAMES), 24)
        report("busy 1080p", FRAMES, detect(large), "DVR-Scan", command(dvr_scan[0], "-i", large, "--scan-only"))
    still, table = written("still.mp4", still_pictures(), 30), scratch / "still.csv"
    report("still 1080p", STILL_FRAMES, detect(still, "--csv", table), "decode alone", timed(decode, still))
    with table.open() as file:
        detected = {int(row["frame"]) for row in csv.DictReader(file) if row["detected"] == "1"}
    print("Frames detected of each visit's 60:", [len(detected & set(range(visit, visit + 60))) for visit in VISITS])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), sys.argv[2:], Path(scratch))
