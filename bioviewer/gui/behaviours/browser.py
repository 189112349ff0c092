"""Looking through the groups, and naming, merging, splitting and correcting them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QModelIndex, QSignalBlocker, QStringListModel, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QHideEvent, QIcon, QShowEvent
from PySide6.QtWidgets import QCompleter, QHBoxLayout, QMenu, QToolButton, QVBoxLayout, QWidget

from bioviewer.behaviour.discovery import Interval
from bioviewer.gui.behaviours.discovery import Discovery
from bioviewer.gui.behaviours.folder import Folder
from bioviewer.gui.behaviours.grouping import Group, Grouping, Key
from bioviewer.gui.behaviours.loops import RATE, Loops
from bioviewer.gui.behaviours.parts import NameField, Tool
from bioviewer.gui.behaviours.tiles import SIDE, Cards, Tiles
from bioviewer.gui.behaviours.wording import gait, when
from bioviewer.gui.widgets import Elided, badge, row
from bioviewer.wording import counted

HINT = "Most typical first. Drag odd ones onto another card; double-click one to see it in its video."
LIKE_HINT = "Most alike first. Select those that match (Shift+click for a run), and name them."


class Browser(QWidget):
    visit = Signal(object)
    """With an interval to show in its video."""
    notice = Signal(str)

    def __init__(self, folder: Folder, discovery: Discovery, grouping: Grouping) -> None:
        super().__init__()
        self._folder, self._discovery, self._grouping = folder, discovery, grouping
        self._key: Key | None = None
        self._like: tuple[str, list[int]] | None = None
        """What "Find more like this" began from, in words, and what it found."""
        self._last_step: tuple[int, list[Key]] = 0, []
        """The place in the history, and the groups that there were."""
        self.loops = Loops(self, round(SIDE * min(self.devicePixelRatioF(), 1.5)))
        self.cards, self.tiles = Cards(grouping, self.loops), Tiles(grouping, self.loops)
        self.name = NameField(maxLength=100)
        self.name.setFixedWidth(230)
        self._known_names = QStringListModel(self)
        self.name.setCompleter(QCompleter(self._known_names, self, caseSensitivity=Qt.CaseSensitivity.CaseInsensitive))
        if popup := self.name.completer().popup():
            popup.setProperty("role", "popup")
        self.give_name = Tool("Name", "tag-outline", self._give_name, "Return")
        self.split = Tool("Split", "call-split", self._split, "Divide it in two")
        self.merge = Tool("Merge with", "call-merge", tip="Or drag its card onto another")
        self.move_to = Tool("Move to", "arrow-right", tip="Move the selected intervals; or drag them onto a card")
        self.find_more = Tool("Find more like this", "magnify", self.find_like_chosen, "Ctrl+T")
        for tool, fill in ((self.merge, self._offer_merging), (self.move_to, self._offer_moving)):
            tool.setMenu(menu := QMenu(tool))
            tool.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
            menu.aboutToShow.connect(partial(fill, menu))
        self.title, self.details = Elided("heading"), Elided("muted")

        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(12)
        layout.addWidget(self.cards)
        layout.addLayout(right := QVBoxLayout(), 1)
        right.setSpacing(6)
        right.addLayout(
            top := row(self.title, self.name, self.give_name, self.split, self.merge, self.move_to, self.find_more)
        )
        top.setStretch(0, 1)
        right.addWidget(self.tiles, 1)
        right.addWidget(self.details)

        self.name.returnPressed.connect(self._give_name)
        self.cards.selectionModel().selectionChanged.connect(self._choose_card)
        self.cards.dropped.connect(self._drop)
        self.tiles.selectionModel().selectionChanged.connect(self._show_tools)
        self.tiles.activated.connect(self._visit)
        grouping.changed.connect(self._show)
        grouping.undo_stack.indexChanged.connect(self._follow_undo)
        discovery.changed.connect(self._forget)
        self._ticks = QTimer(self, interval=round(1000 / RATE))
        self._ticks.timeout.connect(self._animate)

    def showEvent(self, event: QShowEvent) -> None:
        self._ticks.start()
        self._show()

    def hideEvent(self, event: QHideEvent) -> None:
        self._ticks.stop()

    def find_like(self, interval: Interval, name: str) -> None:
        if found := self._discovery.found:
            self._like = f"Like {name or interval.video.path.stem}", found.similar(interval).tolist()
            self._show(keep_place=False)
            self.name.setText(name)

    def find_like_chosen(self) -> None:
        for member in (self.tiles.chosen or self.tiles.members)[:1]:
            self.find_like(self._grouping.intervals[member], self._grouping.names[member])

    def _forget(self) -> None:
        self._key = self._like = None
        self.loops.clear()
        self._show(keep_place=False)

    def _follow_undo(self, index: int) -> None:
        """To the group that has come back, or a name typed again would go to the next one."""
        keys = [group.key for group in self._grouping.groups]
        (last_index, last_keys), self._last_step = self._last_step, (index, keys)
        if index < last_index and not self._like and (back := [key for key in keys if key not in last_keys]):
            self._key = back[0]
            self._show(keep_place=False)

    def _animate(self) -> None:
        self.cards.viewport().update()
        self.tiles.viewport().update()

    def _show(self, *, keep_place: bool = True, chosen: list[int] | None = None) -> None:
        groups = self._grouping.groups if self.isVisible() else []
        keys: list[Key | None] = [group.key for group in groups]
        before = self.cards.currentIndex().row()
        if groups and self._key not in keys:  # it has been named or merged: on to the one that took its place
            self._key, keep_place = keys[min(max(before, 0), len(keys) - 1)], keep_place and bool(self._like)
        with QSignalBlocker(self.cards.selectionModel()):
            self.cards.show_groups(groups, keys.index(self._key) if groups and not self._like else None)
        if not self._like:
            self.cards.scrollTo(self.cards.currentIndex())
        self._show_members(keep_place, chosen or [])

    def _choose_card(self) -> None:
        if group := self.cards.chosen:
            self._key, self._like = group.key, None
            self._show_members(False, [])

    def _show_members(self, keep_place: bool, chosen: list[int]) -> None:
        group, behaviours = self.cards.chosen, self._folder.ethogram.behaviours
        members = self._like[1] if self._like and self.cards.groups else group.members if group else []
        self.tiles.colours = {b.name: b.colour for b in behaviours if not group or b.name != group.key}
        self._known_names.setStringList([behaviour.name for behaviour in behaviours if not behaviour.point])
        self.tiles.show_members(
            sorted(members, key=set(chosen).__contains__, reverse=True), chosen, keep_place=keep_place
        )
        self.title.setText(self._like[0] if self._like else group.title if group else "")
        self._show_tools()

    def _show_tools(self) -> None:
        group, chosen = self.cards.chosen, self.tiles.chosen
        whole = "Select some to name them" if not group else "Rename" if group.colour else "Name this cluster"
        self.name.setPlaceholderText("Name the selection" if chosen else whole)
        self.give_name.setEnabled(bool(chosen or group))
        self.split.setEnabled(bool(group and group.members[1:]))
        self.merge.setEnabled(bool(group and self.cards.groups[1:]))
        self.move_to.setEnabled(bool(chosen))
        words = f"{counted(len(chosen), 'interval')} selected" if chosen else LIKE_HINT if self._like else HINT
        self.details.setText(self._describe(self._grouping.intervals[chosen[0]]) if len(chosen) == 1 else words)

    def _describe(self, interval: Interval) -> str:
        track = next(each for each in self._discovery.tracks[interval.video.path] if each.track == interval.track)
        figures = [gait(each.speed, each.stride_frequency) for each in (interval, track)]
        place = f"{interval.video.path.name}, {when(interval.start, interval.stop)}"
        return f"{place}:  {figures[0]}.      The whole track:  {figures[1]}."

    def _give_name(self) -> None:
        group, names, typed = self.cards.chosen, self._grouping.names, " ".join(self.name.text().split())
        # A cluster that is shown whole may hold intervals named before; only selecting them renames those.
        rows = self.tiles.chosen or ([row for row in group.members if group.colour or not names[row]] if group else [])
        if not typed or not rows:
            return self.name.setFocus()
        known = {behaviour.name.casefold(): behaviour for behaviour in self._folder.ethogram.behaviours}
        same = self._folder.ethogram.behaviour(typed) or known.get(typed.casefold())
        if same and same.point:
            return self.notice.emit(f"“{same.name}” is a point event, so an interval cannot have that name.")
        is_respelt = bool(group and same and same.name == group.key)
        name = same.name if same and not is_respelt else typed
        if group and group.colour and len(rows) == len(group.members):
            self._key = name
        self._grouping.move(f"name {name}", rows, name)
        self.notice.emit(f"Named {counted(len(rows), 'interval')} “{name}”.")
        # After the completer has put its text in; `clear` would leave it for the field's own undo.
        QTimer.singleShot(0, self.name, partial(self.name.setText, ""))

    def _split(self) -> None:
        if group := self.cards.chosen:
            part = self._grouping.split(group)
            if group.colour:
                self._show_members(False, part)
                self.name.setFocus()
                self.notice.emit(f"The {len(part)} that differ most are selected: give them a name, or move them.")

    def _offer(self, menu: QMenu, act: Callable[[Key], None]) -> None:
        menu.clear()
        for group in self.cards.groups:
            if group is not self.cards.chosen:
                icon = badge(QColor(group.colour)) if group.colour else QIcon()
                menu.addAction(icon, group.title.replace("&", "&&"), partial(act, group.key))

    def _offer_merging(self, menu: QMenu) -> None:
        self._offer(menu, self._merge)

    def _offer_moving(self, menu: QMenu) -> None:
        self._offer(menu, self._move)
        menu.addSeparator()
        menu.addAction("A new cluster, without a name", partial(self._move, self._grouping.new_cluster))

    def _merge(self, key: Key) -> None:
        if group := self.cards.chosen:
            self._key = group.key if group.colour and isinstance(key, int) else key
            self._grouping.merge(group, key)

    def _move(self, key: Key) -> None:
        moved = counted(len(self.tiles.chosen), "interval")
        self._grouping.move(f"move {moved}", self.tiles.chosen, key)
        self.notice.emit(f"Moved {moved} to {Group(key, []).title}.")

    def _drop(self, target: Group, is_card: bool) -> None:
        self._merge(target.key) if is_card else self._move(target.key)

    def _visit(self, index: QModelIndex) -> None:
        self.visit.emit(self._grouping.intervals[self.tiles.members[index.row()]])
