"""Bringing two projects together without losing anything of either."""

import hashlib
from posixpath import join
from typing import Any

from bioviewer.labels.ethogram import Ethogram
from bioviewer.labels.project.model import Project, updated


def carried(before: Project, after: Project, onto: Project) -> Project:
    """`onto`, changed in just the ways that `after` differs from `before`. Saving and undoing are both this."""
    fields: dict[str, Any] = {}
    for name in Project.model_fields.keys() - {"root"}:
        old, new, theirs = (getattr(project, name) for project in (before, after, onto))
        if old is not new:
            fields[name] = new if theirs is old else _carried_field(old, new, theirs)
    return onto.changed(**fields)


def _carried_field(old: Any, new: Any, theirs: Any) -> Any:
    match new:
        case dict():
            changes = {key: value for key, value in new.items() if (was := old.get(key)) is not value and was != value}
            return updated(theirs, changes | dict.fromkeys(old.keys() - new.keys()))
        case tuple():
            kept = [each for each in theirs if each in new or each not in old]
            return (*kept, *(each for each in new if each not in old and each not in kept))
        case Ethogram() if old not in (new, theirs):
            return _carried_ethogram(old, new, theirs)
    return theirs if old == new else new


def _carried_ethogram(old: Ethogram, new: Ethogram, theirs: Ethogram) -> Ethogram:
    """Entry by entry. What they added comes last, and gives up a key that is taken."""
    kept, added = {}, []
    for field in Ethogram.model_fields:
        was, ours, their = ({entry.name: entry for entry in getattr(each, field)} for each in (old, new, theirs))
        merged = _carried_field(was, ours, their)
        kept[field] = tuple(merged.pop(name) for name in ours if name in merged)
        added.append(merged.values())
    return Ethogram(**kept).including(*added)


def adopting(outer: Project, inner: Project, digest: str) -> Project:
    """The survey with a subfolder's own project taken in, unless it already has been."""
    folder = outer.name_of(inner.root)
    if outer.adopted.get(folder) == digest:
        return outer

    def renamed(name: str) -> str:
        return join(folder, name).rstrip("/")

    def moved(entries: dict[str, Any]) -> dict[str, Any]:
        return {renamed(name): value for name, value in entries.items()}

    regions = [region.model_copy(update={"folder": renamed(region.folder)}) for region in inner.ignored_regions]
    later = {
        key: review.model_copy(update={"video": renamed(review.video)})
        for key, review in inner.reviews.items()
        if key not in outer.reviews or review.time > outer.reviews[key].time
    }
    return outer.changed(
        ignored_regions=tuple(dict.fromkeys([*outer.ignored_regions, *regions])),
        thresholds=outer.thresholds | moved(inner.thresholds),
        ethogram=outer.ethogram.including(inner.ethogram.behaviours, inner.ethogram.subjects),
        adopted=outer.adopted | moved(inner.adopted) | {folder: digest},
        splits=outer.splits | moved(inner.splits),
        reviews=outer.reviews | later,
        results=moved(inner.results) | outer.results,
    )


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]
