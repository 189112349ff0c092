"""Time each format's export and import, without images, at 500 tracks and 100,000 keyframes.

python benchmarks/exchange.py [TRACKS]

Times are CPU seconds. The ratio is to listing the same boxes with `Labels.visible`.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from bioviewer import export_labels, import_labels
from bioviewer.labels.formats import FORMATS
from bioviewer.labels.model import LabelledVideo, Labels
from bioviewer.labels.track import Keyframe, Track
from bioviewer.vocabulary import Category

KEYFRAMES, GAP, SIZE = 200, 3, (640, 360)


def crowd(count: int) -> Labels:
    random, tracks = np.random.default_rng(0), []
    for number in range(count):
        boxes = (random.uniform(60, 200, 4) + random.normal(0, 1, (KEYFRAMES, 4)).cumsum(axis=0)).clip(5).round(1)
        keys = [Keyframe(frame=10 * number + GAP * step, box=box) for step, box in enumerate(boxes.tolist())]
        tracks.append(Track(id=number + 1, category=Category.BIO_LOCOMOTION, keyframes=keys))
    frames = tracks[-1].last_frame + 1
    video = LabelledVideo(name="crowd.mp4", fingerprint="0", frames=frames, width=SIZE[0], height=SIZE[1], fps=25)
    return Labels(video=video, tracks=tracks, checked=((0, frames - 1),))


def timed(work, *arguments, **options):
    start = time.process_time()
    work(*arguments, **options)
    return time.process_time() - start


def main(count: int) -> None:
    labels = crowd(count)
    baseline = timed(lambda: sum(1 for _ in labels.visible()))
    print(f"{count * KEYFRAMES:,} keyframes, {count * (GAP * (KEYFRAMES - 1) + 1):,} boxes, listed in {baseline:.1f} s")
    for name, kind in FORMATS.items():
        # A mask holds 254 objects at most.
        some = labels.model_copy(update={"tracks": labels.tracks[::50], "checked": ()}) if name == "davis" else labels
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / name
            times = {"export": timed(export_labels, some, None, path, name)}
            if kind.read:
                times["import"] = timed(import_labels, path, size=SIZE)
            size = sum(file.stat().st_size for file in Path(folder).rglob("*") if file.is_file())
        figures = "".join(f"  {way} {seconds:5.1f} s ({seconds / baseline:4.1f}×)" for way, seconds in times.items())
        print(f"{name:13}{len(some.tracks):5} tracks {size / 1e6:5.0f} MB{figures}", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 500)
