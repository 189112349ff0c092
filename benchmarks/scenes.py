"""The default method on rendered hard cases, and its camera-motion suggestions.

python benchmarks/scenes.py [SEED…]     The default is 1 and 2; the thresholds were fitted with 0.
"""

import os
import sys
import tempfile
from collections import defaultdict
from itertools import product
from pathlib import Path

import clips  # noqa: F401 - sets the thread counts
import numpy as np
from scene_cases import cases
from scipy.optimize import linear_sum_assignment

from bioviewer import Settings, analyse
from bioviewer.analysis.parallel.threads import in_parallel
from bioviewer.evaluation.comparison import compare
from bioviewer.evaluation.judging import Judgement
from bioviewer.evaluation.truth import Truth
from bioviewer.scenes.demo import true_camera_motion
from bioviewer.scenes.scene import Camera, Scene


def truth_of(scene):
    """A row for each actor in each frame, so that a row's actor is its number modulo theirs."""
    frames = np.repeat(np.arange(scene.frame_count), len(scene.actors))
    boxes = np.array([scene.box(actor, frame) for frame in range(scene.frame_count) for actor in scene.actors])
    categories = np.tile([actor.category.number for actor in scene.actors], scene.frame_count)
    return Truth(scene.size, np.ones(scene.frame_count, bool), frames, np.maximum(boxes, 1e-6), categories, frames < 0)


def rendered_comparisons(folder, seeds):
    def work(job, _):
        seed, name, scene = job
        return compare(name, analyse(scene.write(folder / f"{name}-{seed}.mp4")).candidates, truth_of(scene))

    return list(in_parallel([(seed, *case) for seed in seeds for case in cases(seed).items()], work, None))


def idf1(judgement):
    """Twice the boxes that one-to-one identities get right at IoU 0.5, over all true and detected boxes."""
    right = total = 0
    for comparison, scores in judgement.scored:
        found, truth, detected = comparison.candidates, comparison.truth, scores >= judgement.settings.detection_tau
        ours, theirs = comparison.pairs[comparison.overlaps >= 0.5].T
        actors, counted = len(truth.rows_at(0)), detected[ours] & truth.is_target[theirs]
        shared = np.zeros((found.track.max(initial=0) + 1, actors))
        np.add.at(shared, (found.track[ours], theirs % actors), counted)
        right += shared[linear_sum_assignment(-shared)].sum()
        total += detected.sum() + truth.is_target.sum()
    return 2 * right / total


def camera_suggestions(folder, seeds):
    """Every combination of pan, roll and zoom, slow and fast, each with an animal in view."""
    scenes = [
        Scene(cases(seed)["pan"].actors, 2, Camera(pan * pace * 30, zoom * pace * 0.05, roll * pace * 0.05), seed=seed)
        for seed, pace, pan, zoom, roll in product(seeds, (1, -3), *[(0, 1)] * 3)
    ]

    def work(number, _):
        analysis = analyse(scenes[number].write(folder / f"camera-{number}.mp4"))
        return analysis.suggested_camera_motion == true_camera_motion(scenes[number].camera)

    return list(in_parallel(range(len(scenes)), work, None))


def main(folder, seeds):
    by_case = defaultdict(list)
    for comparison in rendered_comparisons(folder, seeds):
        by_case[comparison.name].append(comparison)
    print("| Case | AP@0.5 | Precision | Recall | IDF1 |")
    for name, comparisons in by_case.items():
        judgement = Judgement(comparisons, Settings())
        ranking = judgement.rankings[0.5]
        figures = ranking.average_precision, *ranking.curve.at(Settings().detection_tau), idf1(judgement)
        print(f"| {name} | " + " | ".join(f"{figure:.2f}" for figure in figures) + " |")
    right = camera_suggestions(folder, seeds)
    print(f"Camera motion suggested rightly in {sum(right)} of {len(right)} scenes")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["BIOVIEWER_CACHE"] = scratch
        main(Path(scratch), [int(seed) for seed in sys.argv[1:]] or [1, 2])
