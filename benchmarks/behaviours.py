"""Behaviour discovery: how well it cuts, measures gaits and clusters, and how long an hour takes.

python benchmarks/behaviours.py rendered
python benchmarks/behaviours.py hour [CLIPS]
python benchmarks/behaviours.py clips SCORER CLIPS [DESCRIPTOR...]

For `clips`, CLIPS is a folder with one behaviour a clip and a `truth.json`, and SCORER its outside scorer.
For `hour`, CLIPS is any folder of footage, which is repeated; without it, rendered animals are.
"""

import json
import os
import resource
import runpy
import sys
import time
from collections import defaultdict
from functools import partial
from itertools import cycle
from pathlib import Path
from unittest.mock import patch

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
    os.environ.setdefault(variable, "1")

import numpy as np

from bioviewer import Descriptor, analyse, discover_behaviours, open_video
from bioviewer.analysis.behaviours import running, stage
from bioviewer.behaviour.codebook import to_words
from bioviewer.evaluation.behaviours import agreement, commonest_label
from bioviewer.files import cache_folder
from bioviewer.labels.model import Event
from bioviewer.scenes.routine import GAITS, Routine
from bioviewer.scenes.scene import Camera, Scene
from bioviewer.video import find_videos
from bioviewer.video.writing import write_video

FOOTAGE = cache_folder() / "benchmarks" / "behaviours"
FIRST_SEED = 300  # the constants were chosen on other scenes
ROUTINES = 6
SUBSETS = 30
SUBSET_SHARE = 0.6


def random_routine(random):
    """Eight bouts that include every behaviour and stay in view."""
    length, pace = random.uniform(110, 190), random.uniform(0.8, 1.25)
    while True:
        names = random.choice(list(GAITS), 8).tolist()
        seconds = [random.uniform(1.2, 2) if name in ("turn", "rest") else random.uniform(2, 4) for name in names]
        headings = np.cumprod([-1 if name == "turn" else 1 for name in names])
        places = 130 + np.cumsum(headings * seconds * [GAITS[name].speed * pace * length for name in names])
        if set(names) == set(GAITS) and all(map(str.__ne__, names, names[1:])) and (abs(places - 480) < 380).all():
            bouts = list(zip(names, seconds, strict=True))
            return Routine(bouts, length=length, pace=pace, seed=int(random.integers(99)))


def routines():
    FOOTAGE.mkdir(parents=True, exist_ok=True)
    found = {}
    for seed in range(FIRST_SEED, FIRST_SEED + ROUTINES):
        random, path = np.random.default_rng(seed), FOOTAGE / f"routine-{seed}.mp4"
        routine = found[path] = random_routine(random)
        if not path.exists():
            camera, fps = Camera(shake=random.uniform(0, 2)), int(random.choice([24, 25, 30]))
            Scene([routine.actor()], routine.seconds, camera, fps, seed=seed).write(path)
    return found


def rendered():
    truth = routines()
    found = discover_behaviours(truth)
    labels, shares, speeds, strides = [], defaultdict(list), [], []
    for interval in found.intervals:
        routine, video = truth[interval.video.path], interval.video
        events = [Event(behaviour=name, start=start, stop=stop) for name, start, stop in routine.spans]
        times = video.times[interval.first_frame : interval.last_frame + 1]
        labels.append(label := commonest_label(times, interval.boxes, events))
        shares[video.path.name].append(label[1])
        if (gait := GAITS[label[0]]).speed:
            speeds.append(abs(interval.speed / (gait.speed * routine.pace) - 1))
            strides.append(abs((interval.stride_frequency or np.nan) / (gait.strides * routine.pace) - 1))
    for name, own in shares.items():
        print(f"{name}: uniformity {np.mean(own):.3f}, {len(own)} intervals for 8 bouts")
    print(agreement(found.cut(4).tolist(), labels), f"with 4 clusters; {found.suggested_clusters} suggested")
    for name, errors in (("speed", np.array(speeds)), ("stride frequency", np.array(strides))):
        print(
            f"{name}: median error {np.nanmedian(errors):.1%}; of {len(errors)} gait intervals, "
            f"{(errors <= 0.05).sum()} within 5 % and {np.isnan(errors).sum()} not measured"
        )


def hour(folder=None):
    """The detector's motion is cached. Every repeat measures its pairs and signals anew, as a first run does."""
    videos = [open_video(path) for path in (find_videos(Path(folder)) if folder else routines())]
    began = time.process_time()
    analyse(videos[0], cache=False)
    detecting = (time.process_time() - began) * 3600 / videos[0].duration
    for video in videos:
        analyse(video)
    repeated, seconds = [], 0.0
    for video in cycle(videos):
        repeated.append(video)
        if (seconds := seconds + video.duration) >= 3600:
            break
    for name, observe in (("first run", stage.measure), ("later runs", stage.observe)):
        began, began_cpu = time.perf_counter(), time.process_time()
        with patch.object(running, "observe", observe):
            count = len(discover_behaviours(repeated).intervals)
        wall, cpu = time.perf_counter() - began, time.process_time() - began_cpu
        print(f"{name}: {count} intervals in {wall:.1f} s, {cpu:.1f} s of CPU, {cpu / detecting:.3f} of detecting's")
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


def mirrored(path):
    copy = FOOTAGE / "mirrored" / path.parent.name / path.name
    if not copy.exists():
        copy.parent.mkdir(parents=True, exist_ok=True)
        with (video := open_video(path)).reader() as reader:
            write_video(copy, (reader.picture(frame)[:, ::-1].copy() for frame in range(video.frame_count)), video.fps)
    return copy


def clips(scorer, folder, *descriptors):
    score, paths = runpy.run_path(scorer)["behaviour"], find_videos(Path(folder))
    truth = json.loads((Path(folder) / "truth.json").read_text(encoding="utf-8"))

    def ari(found, names=tuple(truth)):
        among = [row for row, interval in enumerate(found.intervals) if interval.video.path.name in names]
        clusters = found.cut(len({truth[name]["behaviour"] for name in names}), among=among)
        rows = defaultdict(list)
        for row, cluster in zip(among, clusters, strict=True):
            rows[found.intervals[row].video.path.name].append(vars(found.intervals[row]) | {"cluster": cluster})
        return score({name: truth[name] for name in names}, rows)["ari"]

    for descriptor in descriptors or [Descriptor.DEFAULT]:
        discover, random = partial(discover_behaviours, descriptor=descriptor), np.random.default_rng(0)
        found, seeds = discover(paths), []
        subsets = [
            ari(found, random.permutation(list(truth))[: int(SUBSET_SHARE * len(truth))]) for _ in range(SUBSETS)
        ]
        for seed in range(1, 5):
            with patch.object(running, "to_words", partial(to_words, seed=seed)):
                seeds.append(ari(discover(paths)))
        print(
            f"{descriptor}: ARI {ari(found):.3f}; {found.suggested_clusters} clusters suggested; other codebook seeds "
            f"{min(seeds):.2f} to {max(seeds):.2f}; subsets {np.mean(subsets):.2f}, worst {min(subsets):.2f}"
        )
        if descriptor == Descriptor.DEFAULT:
            half = [mirrored(path) if number % 2 else path for number, path in enumerate(paths)]
            print(f"  all mirrored {ari(discover(map(mirrored, paths))):.3f}; half mirrored {ari(discover(half)):.3f}")


if __name__ == "__main__":
    {"rendered": rendered, "hour": hour, "clips": clips}[sys.argv[1]](*sys.argv[2:])
