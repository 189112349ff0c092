"""A folder of clips with a `truth.json`, and the outside scorer that goes with it."""

import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
    os.environ.setdefault(variable, "1")

import numpy as np

from bioviewer import open_video, write_detections
from bioviewer.analysis.labelled import Labelled
from bioviewer.evaluation.truth import Truth
from bioviewer.vocabulary import Category


@dataclass(frozen=True, kw_only=True)
class Clip(Labelled):
    category: Category


def read_clips(folder):
    """A clip of biolocomotion without boxes has no checked frames: it is scored, but never fitted to."""
    clips = []
    for name, clip in json.loads((folder / "truth.json").read_text(encoding="utf-8")).items():
        video, category = open_video(folder / name), Category(clip["category"])
        rows = [(frame, *box) for frame, boxes in enumerate(clip.get("boxes", [])) for box in boxes]
        rows = np.array(rows, float).reshape(-1, 6)
        is_known = "boxes" in clip or category is not Category.BIO_LOCOMOTION
        truth = Truth(
            size=(video.width, video.height),
            checked=np.full(video.frame_count, is_known),
            frame=rows[:, 0].astype(int),
            box=rows[:, 1:5],
            category=np.full(len(rows), category.number),
            ignored=(rows[:, 5] > 0) & (category is Category.BIO_LOCOMOTION),
        )
        clips.append(Clip(name, video, truth, category=category))
    return clips


def outside_score(scorer, folder, analyses, settings=None):
    """The scorer's figures for analyses by name, each under its own settings unless a list is given."""
    each = settings or [analysis.settings for analysis in analyses.values()]
    with tempfile.TemporaryDirectory() as scratch:
        table = Path(scratch) / "detections.csv"
        write_detections(table, [(n, replace(a, settings=s)) for (n, a), s in zip(analyses.items(), each, strict=True)])
        return json.loads(subprocess.check_output([sys.executable, scorer, "detection", folder, table]))
