"""Divide a survey's videos into a training and a test set."""

from collections import Counter, defaultdict

from bioviewer.errors import LabelError
from bioviewer.labels.project import Project, Split
from bioviewer.labels.project.merging import digest_of
from bioviewer.labels.project.model import updated
from bioviewer.survey.ranking import Ranking
from bioviewer.survey.summary import Labelled
from bioviewer.vocabulary import Category

USUAL_TEST_SHARE = 0.2  # as in the report


def make_split(
    ranking: Ranking, labelled: dict[int, Labelled], test_share: float = USUAL_TEST_SHARE, *, by_camera: bool = False
) -> dict[str, Split]:
    """The same videos and labels always give the same split. Copies of one video stay on one side.

    Checked videos with biolocomotion, those without, and the rest are each divided in about that share.
    """
    listing = ranking.listing
    groups: dict[str, list[int]] = defaultdict(list)
    for index, result in enumerate(ranking.results):
        own = result.fingerprint if result else ""
        groups[listing.cameras[index] if by_camera else own or listing.names[index]].append(index)
    if len(groups) < 2:
        raise LabelError(f"A split needs at least two {'cameras, each in a subfolder' if by_camera else 'videos'}.")

    def stratum(index: int) -> bool | None:
        own = labelled.get(index)
        return Category.BIO_LOCOMOTION in own.categories if own and own.checked else None

    strata = {key: Counter(map(stratum, indices)) for key, indices in groups.items()}
    totals, taken = sum(strata.values(), Counter()), Counter[bool | None]()

    def miss(counts: Counter[bool | None]) -> float:
        return sum((counts[kind] / total - test_share) ** 2 for kind, total in totals.items())

    order, test = sorted(groups, key=lambda key: digest_of(key.encode())), set[str]()
    for key in order:
        if miss(taken + strata[key]) < miss(taken) and len(test) < len(groups) - 1:
            taken += strata[key]
            test.add(key)
    # However few the checked videos, both sides need one.
    checked = [key for key in order if strata[key].keys() - {None}]
    if not test.intersection(scarce := checked if checked[1:] else order):
        test.add(min(scarce, key=lambda key: miss(taken + strata[key])))
    return {listing.names[i]: Split.TEST if key in test else Split.TRAIN for key in groups for i in groups[key]}


def assigned(project: Project, names: list[str], split: Split | None) -> Project:
    return project.changed(splits=updated(project.splits, dict.fromkeys(names, split)))
