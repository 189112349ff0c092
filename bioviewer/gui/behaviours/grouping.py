"""The intervals in groups: behaviours that have a name, and clusters that have none yet."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from bioviewer.behaviour.choices import Descriptor
from bioviewer.behaviour.discovery import Behaviours, Interval
from bioviewer.errors import LabelError
from bioviewer.ethogram.clustering import Clustering, load_clustering, save_clustering
from bioviewer.ethogram.events import Difference, Events
from bioviewer.ethogram.naming import Namer
from bioviewer.evaluation.behaviours import Agreement, agreement, commonest_label
from bioviewer.gui.behaviours.discovery import Discovery
from bioviewer.gui.behaviours.folder import Differences, Folder
from bioviewer.gui.models.session import Session
from bioviewer.gui.models.undo import Change
from bioviewer.labels.ethogram import Behaviour, Ethogram
from bioviewer.labels.track import Origin

Key = str | int
"""A behaviour's name, or a cluster's number."""


@dataclass(frozen=True, eq=False)
class Group:
    key: Key
    members: list[int]
    """Most typical first."""
    colour: str | None = None

    @property
    def title(self) -> str:
        return self.key if isinstance(self.key, str) else f"Cluster {self.key}"


class Recut(Change[Clustering]):
    """A run of the slider's moves is one step."""

    def id(self) -> int:
        return 1

    def mergeWith(self, other: QUndoCommand) -> bool:
        assert isinstance(other, Recut)
        self._after = other._after
        return True


class Grouping(QObject):
    """Names live in the label files, apart from the clusters, so no change of the clusters can touch a name.

    It has a history of its own, since the main window's ends with each video.
    """

    changed = Signal()
    corrections_replaced = Signal()

    def __init__(self, session: Session, folder: Folder, discovery: Discovery) -> None:
        super().__init__(session)
        self._session, self._folder, self._discovery = session, folder, discovery
        self.undo_stack = QUndoStack(self)
        self.intervals: list[Interval] = []
        self.names: list[str] = []
        self.clusters = np.empty(0, int)
        self._clustering = Clustering()
        self._descriptor: Descriptor | None = None
        self.sets_names_aside = True
        self._own: list[tuple[str, float] | None] = []
        self._rows: dict[Path, list[int]] = {}
        self._read_from: dict[Path, Events] = {}
        self._groups: list[Group] | None = None
        discovery.changed.connect(self._reset)
        folder.changed.connect(self._read_names)
        folder.left.connect(self.undo_stack.clear)
        self._reset()

    @property
    def count(self) -> int:
        return self._clustering.count

    @property
    def groups(self) -> list[Group]:
        """Clusters first, since they are what is left to do."""
        if self._groups is None and (found := self._discovery.found):
            members: dict[Key, list[int]] = defaultdict(list)
            for row, (name, cluster) in enumerate(zip(self.names, self.clusters.tolist(), strict=True)):
                members[name if name and self.sets_names_aside else cluster].append(row)
            colours: dict[Key, str] = {each.name: each.colour for each in self._folder.ethogram.behaviours}
            keys = [*sorted(key for key in members if isinstance(key, int)), *filter(members.__contains__, colours)]
            self._groups = [Group(key, found.typical(members[key]).tolist(), colours.get(key)) for key in keys]
        return self._groups or []

    def agreement(self) -> Agreement | None:
        """Of the clusters with what was scored by hand or imported. Names given here would only flatter them."""
        return agreement(self.clusters.tolist(), self._own) if any(self._own) else None

    def set_names_aside(self, on: bool) -> None:
        self.sets_names_aside = on
        self._announce()

    def cut(self, count: int) -> None:
        if found := self._discovery.found:
            self._recut("change the number of clusters", found, count)

    def split(self, group: Group) -> list[int]:
        """The smaller part of a cluster becomes a new one. A behaviour keeps its name: its part is only returned."""
        found = self._discovery.found
        if not found or len(group.members) < 2:
            return []
        part = np.array(group.members)[found.cut(2, among=group.members) == 2].tolist()
        if isinstance(group.key, int):
            self._correct(f"split {group.title}", part, self.new_cluster)
        return part

    @property
    def new_cluster(self) -> int:
        return int(self.clusters.max(initial=0)) + 1

    def move(self, title: str, rows: Sequence[int], key: Key) -> None:
        """Name the intervals, or put them in a cluster without a name."""
        if isinstance(key, str):
            rows = [row for row in rows if self.names[row] != key]
        if not rows:
            return
        self.undo_stack.beginMacro(title)
        if isinstance(key, int):
            self._correct(title, rows, key)
        if isinstance(key, str) or self.sets_names_aside:
            self._rename(title, rows, key if isinstance(key, str) else "")
        self.undo_stack.endMacro()

    def merge(self, group: Group, other: Key) -> None:
        """If either has a name, the whole has it."""
        target = next((each for each in self.groups if each.key == other), None)
        if target and isinstance(other, int) and isinstance(group.key, str):
            group, other = target, group.key
        if other != group.key:
            self.move(f"merge {group.title}", group.members, other)

    def _correct(self, title: str, rows: Sequence[int], cluster: int) -> None:
        clusters = self.clusters.copy()
        clusters[list(rows)] = cluster
        after = Clustering.of(self.intervals, clusters, self.count, is_corrected=True)
        self.undo_stack.push(Change(title, self._take, self._clustering, after))

    def _recut(self, title: str, found: Behaviours, count: int) -> None:
        before, after = self._clustering, Clustering.of(self.intervals, found.cut(count), count, is_corrected=False)
        self.undo_stack.push(Recut(title, self._take, before, after))
        if before.is_corrected:
            self.corrections_replaced.emit()

    def _take(self, clustering: Clustering) -> None:
        before, self._clustering = self._clustering, clustering
        if found := self._discovery.found:
            self.clusters = clustering.numbers(found)
        if self._folder.root and (before.is_corrected or clustering.is_corrected):
            try:
                save_clustering(self._folder.root, clustering)
            except LabelError as error:
                self._session.problem.emit(str(error))
        self._announce()

    def _rename(self, title: str, rows: Sequence[int], name: str) -> None:
        from_names = {self.names[row] for row in rows}
        stored = self._session.project.value.ethogram
        ethogram = with_name(self._folder.ethogram, name, set(self.names)) if name else stored
        namers: dict[Path, Namer] = {}
        for interval in map(self.intervals.__getitem__, rows):
            video = interval.video
            if video.path not in namers:
                namers[video.path] = Namer(self._folder.events_of(video), self._discovery.tracks[video.path])
            namers[video.path].rename(interval, name, ethogram)
        videos = (self._discovery.tracks[path][0].video for path in namers)
        differences = {v: Difference.between(self._folder.events_of(v), namers[v.path].events) for v in videos}
        added = [b for b in ethogram.behaviours if b.name == name and not stored.behaviour(name)]
        removed = []
        if added and len(from_names) == 1 and (old := stored.behaviour(*from_names)):
            after = (namers[p].events if p in namers else each.events for p, each in self._folder.scored.items())
            if not any(event.behaviour == old.name for events in after for event in events):
                # The behaviour as a whole has been renamed, and keeps its key and colour.
                excludes = tuple(sorted(stored.rivals(old.name)))
                removed, added = [old], [old.model_copy(update={"name": name, "excludes": excludes})]
        back = {video: -difference for video, difference in differences.items()}
        self.undo_stack.push(
            Change(title, self._apply, (f"undo of {title}", back, added, removed), (title, differences, removed, added))
        )

    def _apply(self, step: tuple[str, Differences, list[Behaviour], list[Behaviour]]) -> None:
        """Each is also one step in the main window, so that Ctrl+Z there takes all of it back, or none."""
        title, differences, removed, added = step
        ethogram, gone = self._session.project.value.ethogram, {behaviour.name for behaviour in removed}
        kept = Ethogram(
            behaviours=tuple(b for b in ethogram.behaviours if b.name not in gone), subjects=ethogram.subjects
        )
        self._folder.edit(title, differences, kept.including(added))

    def _reset(self) -> None:
        found, before = self._discovery.found, self._descriptor
        self.intervals, self._descriptor = (found.intervals, found.descriptor) if found else ([], None)
        self.names, self._own = [""] * len(self.intervals), [None] * len(self.intervals)
        self._rows, self._read_from = defaultdict(list), {}
        for row, interval in enumerate(self.intervals):
            self._rows[interval.video.path].append(row)
        self.clusters = np.empty(0, int)
        if not found or not before:
            self._clustering = self._saved() if found else Clustering()
        if found and self.intervals:
            count = found.suggested_clusters
            if before and before is not found.descriptor:
                self._recut("cluster by another descriptor", found, count)
            elif not self._clustering.is_corrected:
                self._clustering = Clustering.of(self.intervals, found.cut(count), count, is_corrected=False)
            self.clusters = self._clustering.numbers(found)
        self._read_names()

    def _saved(self) -> Clustering:
        try:
            return (self._folder.root and load_clustering(self._folder.root)) or Clustering()
        except LabelError as error:
            self._session.problem.emit(f"Your corrections to the clusters are left out. {error}")
            return Clustering()

    def _read_names(self) -> None:
        for path, rows in self._rows.items():
            video = self.intervals[rows[0]].video
            if (events := self._folder.events_of(video)) == self._read_from.get(path, ()):
                continue
            self._read_from[path], namer = events, Namer(events, self._discovery.tracks[path])
            for row, interval in ((row, self.intervals[row]) for row in rows):
                self.names[row] = namer.name_of(interval)
                own = [event for event in namer.events_of(interval) if event.origin is not Origin.ACCEPTED]
                times = video.times[interval.first_frame : interval.last_frame + 1]
                self._own[row] = commonest_label(times, interval.boxes, own) if own else None
        self._announce()

    def _announce(self) -> None:
        self._groups = None
        self.changed.emit()


def with_name(ethogram: Ethogram, name: str, other_names: set[str]) -> Ethogram:
    """An interval has one name, so a new one excludes the others."""
    excludes = tuple(sorted(other_names - {"", name}))
    return ethogram.including([Behaviour(name=name, key=ethogram.free_key(name), excludes=excludes)])
