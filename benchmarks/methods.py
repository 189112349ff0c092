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
from bioviewer.analysis.parallel.threads import in_parallel
from bioviewer.detection.scores import confidence, score
from bioviewer.evaluation import calibration, tables
from bioviewer.evaluation.comparison import compare
from bioviewer.evaluation.judging import Judgement

FIGURES = ["ap@0.1", "ap@0.3", "ap@0.5", "report_ap@0.3", "clip_auc", "clip_recall", "clip_false_alarms"]
# The shipped thresholds have seen these clips, so a fair fit must not start from them.
NEUTRAL = Settings(**{f"{m}_tau": 0.2 for m in Measure}, **{f"{m}_k": 20 for m in Measure})
# Few of the clips show anything moving on the spot, so a fit would all but drop Λ. It stays as set,
# as does Ω's k: a sharper one suits these clips and fails on more compressed ones.
FIXED = {name: getattr(Settings(), name) for name in ("locomotion_tau", "locomotion_k", "oscillation_k")}
NEUTRAL = NEUTRAL.changed(**FIXED)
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


def sustained(comparison, settings, fps):
    """The score that half a second's worth of a clip's frames reach."""
    best = np.zeros(len(comparison.truth.checked))
    np.maximum.at(best, comparison.candidates.frame, score(comparison.candidates, settings).score)
    return np.sort(best)[-round(fps / 2)]


def fit_default(clips, comparisons, rendered):
    """τ and k by likelihood; then τ_B for the most clips found less false alarms, smoothed against luck."""
    examples = [c if c.truth.checked.any() else with_best_guess(c) for c in comparisons]
    fitted = calibration.fit(examples + rendered, NEUTRAL, fixed=FIXED)
    peaks = np.array([sustained(c, fitted, clip.video.fps) for clip, c in zip(clips, comparisons, strict=True)])
    has_animal, taus = np.array([c.truth.is_target.any() for c in examples]), np.arange(1, 100) / 100
    flagged = confidence(peaks[:, None], taus, 20)
    return fitted.changed(
        detection_tau=taus[np.argmax(flagged[has_animal].mean(axis=0) - flagged[~has_animal].mean(axis=0))]
    )


def judge_thresholds(clips, shipped, scratch, show):
    analyses, rate = run(clips, shipped)
    show(f"{shipped.method}, as shipped", analyses, None, rate)
    comparisons = [compare(clip.name, analyses[clip.name].candidates, clip.truth) for clip in clips]
    if shipped.method == "default":
        rendered, folds = rendered_comparisons(scratch, TUNING_SEEDS), calibration.folds_of(comparisons)
        kept = [np.flatnonzero(folds != fold) for fold in range(calibration.FOLDS)]
        fits = [fit_default([clips[n] for n in rows], [comparisons[n] for n in rows], rendered) for rows in kept]
        held_out = [fits[fold] for fold in folds]
        print("Fitted on all clips:", fit_default(clips, comparisons, rendered), file=sys.stderr)
        print_categories(clips, analyses)
    else:
        held_out = calibration.cross_fit(comparisons, shipped)
    show(f"{shipped.method}, calibrated by clip", analyses, held_out, rate)
    return Judgement(comparisons, shipped)


def print_categories(clips, analyses):
    """Whether the suggestion for each clip's most evident object is the clip's category."""
    right = []
    for clip in clips:
        found = analyses[clip.name].candidates
        if len(found) and not clip.category.endswith("still"):
            evident = np.bincount(
                found.track, found.measures[:, Measure.SUPPORT.column] * found.box[:, 2:].prod(axis=1) ** 0.25
            ).argmax()
            right.append(analyses[clip.name].suggested_category(evident) == clip.category)
    print(f"Category suggested rightly in {sum(right)} of {len(right)} clips", file=sys.stderr)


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
    for shipped in (Settings(), ReportSettings()):
        if shipped.method in methods:
            judgements[shipped.method] = judge_thresholds(clips, shipped, scratch, show)
    if "learned" in methods:
        judge_learned(clips, scratch, show)
    for row in [(ablation := tables.ablation(judgements)).header, *ablation.cells]:
        print_row(*row[:4])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["BIOVIEWER_CACHE"] = scratch
        main(Path(sys.argv[1]), sys.argv[2], sys.argv[3:] or ["default", "report", "learned"], Path(scratch))
