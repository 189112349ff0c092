"""The videos under a folder, matched with what its project knows of them, without opening any."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from posixpath import join

import numpy as np

from bioviewer.errors import VideoError
from bioviewer.labels.project import Project, ProjectFile, Result, load_project
from bioviewer.labels.project.model import folder_of, lineage, plain_name, updated
from bioviewer.labels.project.storage import Loaded, find_project
from bioviewer.survey.briefs import file_facts
from bioviewer.video import find_videos, fingerprint


class OnlyImages(VideoError):
    """A folder holds no videos, but is one itself."""


@dataclass(frozen=True, eq=False)
class Listing:
    """In order of name. Everything else about a survey is indexed as these lists are."""

    folder: Path
    top: str
    """The folder, as the project names it: "" unless it is part of a larger survey."""
    paths: list[Path]
    names: list[str]
    facts: list[tuple[int, int]]
    """Each file's size and date."""

    def __len__(self) -> int:
        return len(self.paths)

    @cached_property
    def folders(self) -> list[str]:
        return [folder_of(name) for name in self.names]

    @cached_property
    def short_names(self) -> list[str]:
        """From the folder that was opened."""
        return [name[len(self.top) :].lstrip("/") for name in self.names]

    @cached_property
    def _indices(self) -> dict[Path, int]:
        return {path: index for index, path in enumerate(self.paths)}

    @cached_property
    def _linked(self) -> dict[Path, int]:
        return {path.resolve(): index for index, path in enumerate(self.paths) if path.is_symlink()}

    def index_of(self, path: Path) -> int | None:
        """An open video has the path that a link leads to."""
        return self._indices[path] if path in self._indices else self._linked.get(path)

    @cached_property
    def _numbered_folders(self) -> tuple[np.ndarray, np.ndarray]:
        return np.unique(self.folders, return_inverse=True)

    def within(self, folder: str) -> np.ndarray:
        """Which videos are in the folder or below it."""
        folders, numbers = self._numbered_folders
        return np.strings.startswith(np.strings.add(folders, "/"), folder and f"{folder}/")[numbers]

    @cached_property
    def cameras(self) -> list[str]:
        """Each video's: the folder that holds it or, on a whole card, that holds the card's DCIM folder."""
        own = {folder: re.sub(r"(?i)(^|/)DCIM(/.*)?$", "", folder) for folder in set(self.folders)}
        return [own[folder] for folder in self.folders]

    def camera_name(self, index: int) -> str:
        return self.cameras[index][len(self.top) :].lstrip("/") or plain_name(self.folder.name)


def list_survey(folder: Path) -> tuple[Listing, Loaded]:
    """The project returned has lost the results of files that were replaced, and follows those that moved."""
    if not (folder := folder.resolve()).is_dir():
        raise VideoError(f"{folder.name} is not a folder.")
    if (paths := find_videos(folder)) == [folder]:
        raise OnlyImages(f"{folder.name} is a folder of images, without videos.")
    cut = len(str(folder).rstrip(os.sep)) + 1
    inner = [str(path)[cut:].replace(os.sep, "/") for path in paths]
    below = {folder / above for own in set(map(folder_of, inner)) for above in lineage(own)}
    project, stored = find_project(folder, below)
    top = project.name_of(folder)
    if top and _has_rules(project) and not any(name.startswith(f"{top}/") for name in project.results):
        project, stored = list_survey(project.root)[1]  # it may be another of the survey's folders, renamed
    names = [join(top, plain_name(name)) for name in inner]
    listing = Listing(folder, top, paths, names, [tuple(file_facts(path).values()) for path in paths])
    return listing, Loaded(_matched(listing, project.changed(survey=True)), stored)


def follow_moves(folder: Path) -> None:
    """Bring the project file up to date with renamed videos and cameras, for work that reads only that file."""
    if _has_rules(before := load_project(folder)):
        with suppress(VideoError):
            project, stored = list_survey(folder)[1]
            if _rules(project) != _rules(before):
                ProjectFile(project.root).save(stored, project)


def _rules(project: Project) -> tuple[object, ...]:
    return project.thresholds, project.ignored_regions, project.splits


def _has_rules(project: Project) -> bool:
    return bool(project.results) and any(_rules(project))


def redated(listing: Listing, project: Project) -> Iterator[tuple[str, Result | None]]:
    """Copying a file changes its date. Where it has, the content says whether the result still holds."""
    for path, name, (_, modified) in zip(listing.paths, listing.names, listing.facts, strict=True):
        if (result := project.results.get(name)) and result.modified != modified:
            with suppress(OSError):
                is_same = fingerprint.of_file(path) == result.fingerprint
                yield name, result.model_copy(update={"modified": modified}) if is_same else None


def _matched(listing: Listing, project: Project) -> Project:
    results, present = project.results, set(listing.names)
    gone = {
        (result.size, result.modified): name
        for name, result in results.items()
        if name not in present and listing.top in lineage(folder_of(name))
    }
    changes: dict[str, Result | None] = {}
    moves: dict[str, str] = {}
    for name, facts in zip(listing.names, listing.facts, strict=True):
        if result := results.get(name):
            if result.size != facts[0]:
                changes[name] = None
        elif old := gone.pop(facts, None):
            # Without its date, `redated` checks that this is indeed the same video.
            changes |= {old: None, name: results[old].model_copy(update={"modified": 0})}
            moves[old] = name
    return _following(project, moves, listing).changed(results=updated(results, changes)) if changes else project


def _following(project: Project, moves: dict[str, str], listing: Listing) -> Project:
    """With the split of each moved video, and the thresholds and regions of each renamed folder."""
    heirs = _heirs(project, moves, listing)
    thresholds = {heir: preset for folder, preset in project.thresholds.items() for heir in heirs.get(folder, ())}
    return project.changed(
        splits={moves.get(name, name): split for name, split in project.splits.items()},
        thresholds=thresholds | {folder: own for folder, own in project.thresholds.items() if folder not in heirs},
        ignored_regions=tuple(
            region.model_copy(update={"folder": heir})
            for region in project.ignored_regions
            for heir in heirs.get(region.folder, [region.folder])
        ),
    )


def _heirs(project: Project, moves: dict[str, str], listing: Listing) -> dict[str, list[str]]:
    """For each folder that is gone, the new ones that hold its videos and no other folder's.

    One camera's regions and thresholds would hide animals from another.
    """
    before, now = (
        {above for name in names for above in lineage(name)}
        for names in (set(map(folder_of, project.results)), set(listing.folders))
    )
    pairs = {
        pair
        for old, new in moves.items()
        for pair in zip(lineage(folder_of(old)), lineage(folder_of(new)), strict=False)
    }
    sources, heirs = Counter(new for _, new in pairs), defaultdict(list)
    for old, new in sorted(pairs):
        if old not in now and new not in before and sources[new] == 1:
            heirs[old].append(new)
    return heirs
