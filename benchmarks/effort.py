"""How many keyframes it takes to box every frame of a clip well.

    python benchmarks/effort.py FOLDER [--others]

FOLDER holds clips and their `truth.json`. The first and last frames get their true box; then one frame after another
does, until every frame has an IoU of at least 0.7. It runs on the `davis-*` clips that have a box in every frame,
or with --others on the tracks of all the rest.
"""

import argparse
import json
import os
import time
from functools import cache
from itertools import pairwise
from pathlib import Path

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
    os.environ.setdefault(variable, "1")

import cv2
import numpy as np

from bioviewer import open_video
from bioviewer.boxes import iou
from bioviewer.following.follower import Follower

GOOD = 0.7
SHORTEST_TRACK = 30


def tracks(frames):
    """(first frame, boxes) for each object, linked by overlap where a clip has several."""
    if all(len(boxes) == 1 for boxes in frames):
        return [(0, np.array(frames)[:, 0, :4])]
    found = []
    for frame, boxes in enumerate(frames):
        for box in np.array(boxes, float).reshape(-1, 5)[:, :4]:
            same = [track for start, track in found if start + len(track) == frame and iou(track[-1], box) > 0.45]
            if same:
                same[0].append(box)
            else:
                found.append((frame, [box]))
    return [(start, np.array(track)) for start, track in found if len(track) >= SHORTEST_TRACK]


def linear(truth):
    return lambda first, last: (np.linspace(truth[first], truth[last], last - first + 1), 0)


def median_flow(video, start, truth):
    """The box is shifted by the median flow in its middle, and its miss at the far end is spread evenly."""
    solver = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    with video.reader() as reader:
        greys = [reader.grey(start + frame, (video.width, video.height)) for frame in range(len(truth))]
    flows = [solver.calc(before, after, None)[::3, ::3].copy() for before, after in pairwise(greys)]

    def fill(first, last):
        boxes = [truth[first]]
        for frame in range(first, last):
            corner, size = boxes[-1][:2], boxes[-1][2:]
            x, y, width, height = (np.maximum([*(corner + size / 4), *(size / 2)], 0) / 3).astype(int)
            middle = flows[frame][y : y + height + 1, x : x + width + 1].reshape(-1, 2)
            boxes.append(boxes[-1] + [*(np.median(middle, axis=0) if middle.size else (0, 0)), 0, 0])
        return boxes + np.linspace(0, 1, len(boxes))[:, None] * (truth[last] - boxes[-1]), 0

    return fill


def followed(follower, start, truth):
    def fill(first, last):
        found = follower.between(start + first, truth[first], start + last, truth[last])
        return found.boxes, found.doubt

    return fill


def worst(overlaps, doubt, keys):
    return overlaps.argmin()


def most_doubted(overlaps, doubt, keys):
    return doubt.argmax() if doubt.any() else farthest(overlaps, doubt, keys)


def farthest(overlaps, doubt, keys):
    return np.abs(np.arange(len(overlaps))[:, None] - keys).min(axis=1).argmax()


def keyframes(truth, fill, choose=worst, seconds=None):
    """The number needed. The processor time of each correction is added to `seconds`."""
    keys, doubt, boxes = [0, len(truth) - 1], np.zeros(len(truth)), truth.copy()
    boxes[:], doubt[:] = fill(*keys)
    while (overlaps := iou(boxes, truth)).min() < GOOD:
        key, began = int(choose(overlaps, doubt, keys)), time.process_time()
        for first, last in ((max(k for k in keys if k < key), key), (key, min(k for k in keys if k > key))):
            boxes[first : last + 1], doubt[first : last + 1] = fill(first, last)
        keys.append(key)
        if seconds is not None:
            seconds.append(time.process_time() - began)
    return len(keys)


def measure(video, start, truth, seconds):
    follower = Follower(video)
    fill, last = followed(follower, start, truth), len(truth) - 1
    row = {
        "Frames": len(truth),
        "Linear": keyframes(truth, linear(truth)),
        "Median flow": keyframes(truth, median_flow(video, start, truth)),
        "Followed": keyframes(truth, fill, seconds=seconds),
    }
    fill = cache(fill)
    row["Keying the most doubted"] = keyframes(truth, fill, most_doubted)
    row["Keying mid-gap"] = keyframes(truth, fill, farthest)
    onward = follower.onward(start, truth[0], start + last)
    row["Good frames from one box"] = int((iou(onward.boxes, truth[onward.frames - start]) >= GOOD).sum())
    follower.close()
    return row


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--others", action="store_true")
    options = parser.parse_args()
    rows, seconds = [], []
    for name, clip in sorted(json.loads((options.folder / "truth.json").read_text(encoding="utf-8")).items()):
        if "boxes" not in clip or (name.startswith("davis-") and all(clip["boxes"])) == options.others:
            continue
        for start, truth in tracks(clip["boxes"]):
            row = measure(open_video(options.folder / name), start, truth, seconds)
            if not rows:
                print("| Clip |", " | ".join(row), "|\n" + "|---" * (len(row) + 1) + "|")
            rows.append(list(row.values()))
            print(f"| {name} |", " | ".join(map(str, row.values())), "|", flush=True)
    for name, part in (("Odd rows", rows[::2]), ("Even rows", rows[1::2]), ("All", rows)):
        print(f"| **{name}** |", " | ".join(map(str, np.sum(part, axis=0))), "|")
    if seconds:
        median, longest = 1000 * np.percentile(seconds, [50, 100])
        print(f"\nA correction takes {median:.0f} ms of processor time at the median, and {longest:.0f} ms at most.")


if __name__ == "__main__":
    main()
