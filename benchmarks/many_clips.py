"""`bioviewer detect` on a folder of short clips with a cold cache: two cores against one. Needs Linux.

python benchmarks/many_clips.py CLIPS [--count 200]
"""

import argparse
import os
import tempfile
from itertools import islice
from pathlib import Path

from batches import FPS, detect, repeat
from speed import busy_pictures

from bioviewer.video.writing import write_video

FRAMES = 45
DIFFERENT = 20


def main(clips, count, scratch):
    pictures, folder = busy_pictures(clips, (568, 320)), scratch / "cards"
    for number in range(DIFFERENT):
        write_video(scratch / f"{number}.mp4", islice(pictures, FRAMES), FPS, crf=23)
    folder.mkdir()
    for number in range(count):
        repeat(scratch / f"{number % DIFFERENT}.mp4", folder / f"{number:04}.mp4")

    def run(title, cores, *options):
        os.environ["BIOVIEWER_CACHE"] = str(scratch / f"cache{cores}")
        cost = detect(folder, *options, cores=sorted(os.sched_getaffinity(0))[:cores])
        print(f"{title:18}{count / cost.seconds:.1f} clips/s, {cost.seconds:.1f} s, {cost.cpu_seconds:.1f} s of CPU")
        return cost.seconds

    table = "--csv", scratch / "found.csv"
    print(f"{'two over one':18}{run('one core', 1, *table) / run('two cores', 2, *table):.2f}×")
    run("from the cache", 2)
    run("with --only-new", 2, "--only-new")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=Path)
    parser.add_argument("--count", type=int, default=200)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["BIOVIEWER_DATA"] = scratch
        main(**vars(parser.parse_args()), scratch=Path(scratch))
