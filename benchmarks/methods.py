"""The three methods' accuracy and speed on labelled clips, and the ablation.

python benchmarks/methods.py CLIPS SCORER [default] [report] [learned]
"""

import os
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import clips as data
import numpy as np
from scenes import rendered_comparisons

from bioviewer import LearnedSettings, Measure, ReportSettings, Settings, analyse, train
from bioviewer.analysis.batch import in_parallel
from bioviewer.evaluation import calibration, tables
from bioviewer.evaluation.comparison import compare
from bioviewer.evaluation.judging import Judgement

FIGURES = ["ap@0.1", "ap@0.3", "ap@0.5", "report_ap@0.3", "clip_auc", "clip_recall", "clip_false_alarms"]
# The shipped thresholds have seen these clips, so a fair fit must not start from them.
NEUTRAL = Settings(**{f"{m}_tau": 0.2 for m in Measure}, **{f"{m}_k": 20 for m in Measure})
LEARNED_FOLDS = 3
TUNING_SEEDS = (0,)


def run(clips, settings):
    """The analyses by name, and frames a second."""
    start = time.perf_counter()
    analyses = list(in_parallel(clips, lambda clip, _: analyse(clip.video, settings), None))
    rate = sum(clip.video.frame_count for clip in clips) / (time.perf_counter() - start)
    return {clip.name: analysis for clip, analysis in zip(clips, analyses, strict=True)}, rate


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def with_best_guess(comparison):
    """For fitting only: in a clip known to hold an animal but without boxes, its best-supported object is it."""
    found, truth = comparison.candidates, comparison.truth
    clearness = found.measures[:, Measure.SUPPORT.column] * found.box[:, 2:].prod(axis=1) ** 0.25
    order = np.lexsort((-clearness, found.frame))
    is_best = np.diff(found.frame[order], prepend=-1) > 0
    guess = replace(
        truth,
        checked=~truth.checked,
        frame=found.frame[order],
        box=found.box[order],
        category=np.ones(len(order), int),
        ignored=~is_best,
    )
    return compare(comparison.name, found, guess)


def judge_thresholds(clips, shipped, start, scratch, show):
    analyses, rate = run(clips, shipped)
    show(f"{shipped.method}, as shipped", analyses, None, rate)
    comparisons = [compare(clip.name, analyses[clip.name].candidates, clip.truth) for clip in clips]
    examples = [with_best_guess(c) if not c.truth.checked.any() else c for c in comparisons]
    extra = rendered_comparisons(scratch, TUNING_SEEDS) if shipped.method == "default" else []
    folds = calibration.folds_of(examples)
    fits = [
        calibration.fit([e for e, f in zip(examples, folds, strict=True) if f != fold] + extra, start)
        for fold in range(calibration.FOLDS)
    ]
    show(f"{shipped.method}, calibrated by clip", analyses, [fits[fold] for fold in folds], rate)
    print("Fitted on all clips:", calibration.fit(examples + extra, start), file=sys.stderr)
    return Judgement(comparisons, shipped)


def judge_learned(clips, scratch, show):
    known, model = [clip for clip in clips if clip.truth.checked.any()], scratch / "model.npz"
    start = time.perf_counter()
    train(known).save(model)
    print(f"Training on all clips took {time.perf_counter() - start:.0f} s", file=sys.stderr)
    analyses = {}
    ordered = sorted(clips, key=lambda clip: (clip.truth.checked.any(), clip.truth.is_target.any()))
    for fold in range(LEARNED_FOLDS):
        left_out = ordered[fold::LEARNED_FOLDS]
        train([clip for clip in known if clip not in left_out]).save(model)
        analyses |= run(left_out, LearnedSettings(model=str(model)))[0]
    os.environ["BIOVIEWER_CACHE"] = str(scratch / "cold")
    show("learned, trained by clip", analyses, None, run(clips[::4], LearnedSettings(model=str(model)))[1])


def main(folder, scorer, methods, scratch):
    def show(title, analyses, settings, rate):
        figures = data.outside_score(scorer, folder, analyses, settings)
        print_row(title, *(f"{figures[name]:.2f}" for name in FIGURES), f"{rate:.0f}")

    clips, judgements = data.read_clips(folder), {}
    print_row("Method", *FIGURES, "fps")
    for shipped, start in ((Settings(), NEUTRAL), (ReportSettings(), ReportSettings())):
        if shipped.method in methods:
            judgements[shipped.method] = judge_thresholds(clips, shipped, start, scratch, show)
    if "learned" in methods:
        judge_learned(clips, scratch, show)
    for row in [(ablation := tables.ablation(judgements)).header, *ablation.cells]:
        print_row(*row[:4])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["BIOVIEWER_CACHE"] = scratch
        main(Path(sys.argv[1]), sys.argv[2], sys.argv[3:] or ["default", "report", "learned"], Path(scratch))
