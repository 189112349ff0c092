"""How closely a survey's results in brief follow the whole analyses when thresholds and regions change.

python benchmarks/briefs.py FOLDER
"""

import sys
from pathlib import Path

import numpy as np

from bioviewer.analysis.running import analyse
from bioviewer.detection.scores import score
from bioviewer.labels.project import IgnoredRegion, Project
from bioviewer.labels.project.model import in_pixels
from bioviewer.settings import Settings
from bioviewer.survey.briefs import brief_of
from bioviewer.survey.listing import list_survey
from bioviewer.survey.ranking import rank

CHANGES = [
    {},
    {"detection_tau": 0.3},
    {"detection_tau": 0.9},
    {"extrinsic_on": False},
    {"extrinsic_tau": 0.35},
    {"extrinsic_tau": 0.6},
    {"locomotion_tau": 0.5},
    {"oscillation_tau": 0.35},
    {"support_tau": 0.1},
]
CASES = {str(change or "unchanged"): (Settings(**change), []) for change in CHANGES}
CASES["the left half ignored"] = Settings(), [IgnoredRegion(box=(0, 0, 0.5, 1), subfolders=True)]


def exact(analysis, settings, regions):
    """The best score, and the seconds detected."""
    scores = score(analysis.candidates.ignoring(in_pixels(regions, analysis.video)), settings)
    return scores.score.max(initial=0), len(np.unique(analysis.candidates.frame[scores.detected])) / analysis.video.fps


def main(folder):
    listing, _ = list_survey(folder)
    analyses = [analyse(path, Settings()) for path in listing.paths]
    results = {name: brief_of(each, Project(), name) for name, each in zip(listing.names, analyses, strict=True)}
    print(f"{'':28}best score off by   seconds off by   verdict differs")
    for title, (settings, regions) in CASES.items():
        ranking = rank(listing, Project(results=results, ignored_regions=regions).with_settings("", settings))
        best, seconds = np.transpose([exact(analysis, settings, regions) for analysis in analyses])
        errors = np.abs([best - ranking.best, seconds - ranking.seconds])
        spreads = "".join(f"{row.mean():.3f}, max {row.max():.2f}    " for row in errors)
        print(f"{title:28}{spreads}{((seconds > 0) != ranking.detected).sum()} of {len(listing)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
