"""How much accuracy the default method loses on altered copies of labelled clips.

python benchmarks/robustness.py CLIPS SCORER
"""

import json
import os
import sys
import tempfile
from functools import partial
from pathlib import Path

import clips as data

from bioviewer import analyse, open_video
from bioviewer.analysis.parallel.threads import in_parallel
from bioviewer.video.writing import write_video

ALTERATIONS = {
    "re-encoded only": {},
    "mirrored": {"mirror": True},
    "half the size": {"shrink": 2},
    "half the frame rate": {"skip": 2},
    "heavily compressed": {"crf": 36},
}


def alter(source, target, clip, mirror=False, shrink=1, skip=1, crf=18):
    """Write the altered video, and return its truth."""
    video = open_video(source)
    width, height = (side // (2 * shrink) * 2 for side in (video.width, video.height))
    frames = range(0, video.frame_count, skip)
    with video.reader(threads=1) as reader:
        pictures = (reader.picture(frame, (width, height))[:, :: -1 if mirror else 1].copy() for frame in frames)
        write_video(target, pictures, video.fps / skip, crf=crf)

    def moved(x, y, across, down, ignore):
        x = video.width - x - across if mirror else x
        return [
            *(
                v * s
                for v, s in zip((x, y, across, down), (width / video.width, height / video.height) * 2, strict=True)
            ),
            ignore,
        ]

    boxes = {"boxes": [[moved(*box) for box in frame] for frame in clip["boxes"][::skip]]} if "boxes" in clip else {}
    return clip | boxes | {"frames": len(frames), "fps": clip["fps"] / skip}


def main(folder, scorer, scratch):
    truth = json.loads((folder / "truth.json").read_text(encoding="utf-8"))

    def work(alteration, name, _):
        return alter(folder / name, scratch / name, truth[name], **alteration), analyse(scratch / name)

    for title, alteration in ALTERATIONS.items():
        altered, analyses = zip(*in_parallel(list(truth), partial(work, alteration), None), strict=True)
        (scratch / "truth.json").write_text(json.dumps(dict(zip(truth, altered, strict=True))))
        figures = data.outside_score(scorer, scratch, dict(zip(truth, analyses, strict=True)))
        print(f"| {title} | {figures['ap@0.3']:.2f} | {figures['clip_auc']:.2f} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["BIOVIEWER_CACHE"] = scratch
        main(Path(sys.argv[1]), sys.argv[2], Path(scratch))
