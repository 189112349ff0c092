"""The window in which a folder's behaviours are discovered and named."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QMenu,
    QSlider,
    QStackedWidget,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from bioviewer.analysis.behaviours.table import write_intervals, write_tracks
from bioviewer.behaviour.choices import Descriptor
from bioviewer.ethogram.events import short_names
from bioviewer.gui.actions import dialogs
from bioviewer.gui.actions.command import Actions, Command, undo_commands
from bioviewer.gui.behaviours.browser import Browser
from bioviewer.gui.behaviours.discovery import Discovery
from bioviewer.gui.behaviours.exchanging import export
from bioviewer.gui.behaviours.folder import Folder
from bioviewer.gui.behaviours.grouping import Grouping
from bioviewer.gui.behaviours.parts import Tool, is_typing
from bioviewer.gui.behaviours.waiting import Waiting
from bioviewer.gui.models.session import Session
from bioviewer.gui.panels.status import Banner
from bioviewer.gui.widgets import Elided, button, choice, row, text
from bioviewer.wording import counted

MOST_CLUSTERS = 60
REPLACED = "The new clusters have replaced your merges, splits and moves. Names are never changed."
AGREEMENT = (
    "The clusters against the behaviours that you scored by hand or imported.\n"
    "Purity: the share of intervals that have their cluster's commonest behaviour.\n"
    "ARI: 1 if the clusters are your behaviours, 0 by chance.\n"
    "Uniformity: the share of an interval that is one behaviour."
)


class Gallery(QWidget):
    def __init__(
        self,
        main: QWidget,
        session: Session,
        folder: Folder,
        discovery: Discovery,
        show_budget: Callable[[QWidget], None],
    ) -> None:
        super().__init__()  # with a parent, it would always cover the main window
        self.setWindowIcon(main.windowIcon())
        self._session, self._folder, self._discovery = session, folder, discovery
        self.grouping = grouping = Grouping(session, folder, discovery)
        self.browser, self.waiting = Browser(folder, discovery, grouping), Waiting(discovery.cancel, self.discover)
        self.descriptor = choice([each.label for each in Descriptor], "How an interval's motion is described")
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMinimum(1)
        self.slider.setPageStep(1)
        self.slider.setAccessibleName("Clusters")
        self.slider.setToolTip("Cut the tree into more or fewer clusters. What you have named stays as it is.")
        self.slider.setFixedWidth(200)
        self.count = text(role="heading")
        self.count.setFixedWidth(22)
        self.suggested = Tool("", run=self._take_suggestion, tip="The number that fits the data best")
        self.aside = QCheckBox("Set named intervals aside")
        self.aside.setChecked(True)
        self.aside.setToolTip("Untick to see the clusters whole, with the names on their intervals")
        self.budget = Tool("Time budget", "chart-bar", lambda: show_budget(self))
        self.export = Tool("Export", "tray-arrow-down")
        self.export.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.export.setMenu(QMenu(self))
        self.commands = self._make_commands()
        self.banner = Banner(session)
        self.status, self.agreement = Elided(), text(role="muted")
        self.agreement.setToolTip(AGREEMENT)
        self._cutting, self._pages = QWidget(), QStackedWidget()
        self._cutting.setLayout(
            row(text("Clusters", "muted"), self.slider, self.count, self.suggested, self.aside, spacing=10)
        )
        self._pages.addWidget(self.waiting)
        self._pages.addWidget(self.browser)

        layout = QVBoxLayout(self)
        layout.setContentsMargins(12, 8, 12, 8)
        layout.setSpacing(10)
        tools = [button(self.commands[name]) for name in ("undo", "redo", "again")]
        layout.addLayout(
            row(self._cutting, None, text("Descriptor", "muted"), self.descriptor, *tools, self.budget, self.export)
        )
        layout.addWidget(self.banner)
        layout.addWidget(self._pages, 1)
        layout.addLayout(footer := row(self.status, self.agreement))
        footer.setStretch(0, 1)
        self.resize(main.size())

        self.slider.valueChanged.connect(grouping.cut)
        self.aside.toggled.connect(grouping.set_names_aside)
        self.descriptor.activated.connect(lambda: self.discover())
        grouping.changed.connect(self._show)
        grouping.corrections_replaced.connect(self._offer_corrections)
        grouping.undo_stack.indexChanged.connect(self._refresh)
        discovery.progress_changed.connect(self._show_progress)
        folder.left.connect(self.close)
        for signal in (self.browser.notice, session.notice):
            signal.connect(self._say)
        self._show()
        self._show_progress()

    def discover(self, then: Callable[[], object] = lambda: None) -> None:
        self._discovery.start(list(Descriptor)[self.descriptor.currentIndex()], then)

    def shut(self) -> None:
        """For good, as the main window closes."""
        self.close()
        self.browser.loops.close()
        self.grouping.undo_stack.clear()  # else it does so as it is destroyed, and tells widgets that are gone

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Typing begins a name, wherever the focus is."""
        if is_typing(event) and self.browser.isVisible():
            self.browser.name.setFocus()
            self.browser.name.setText(event.text())
        else:
            super().keyPressEvent(event)

    def _make_commands(self) -> Actions:
        session, folder = self._session, self._folder
        commands = Actions(self)
        commands.fill(
            hidden := QMenu(self),
            [
                *undo_commands(self.grouping.undo_stack, self._say),
                Command("again", "Look through the folder again", self.discover, icon="refresh"),
                Command("similar", "Find more like this", self.browser.find_like_chosen, ("Ctrl+T",)),
                Command("close", "Close", self.close, ("Ctrl+W", "Ctrl+G")),
            ],
        )
        self.addActions(hidden.actions())
        commands.fill(
            self.export.menu(),
            [
                Command("boris", "BORIS project…", partial(export, session, folder, self, ".boris")),
                Command("events", "Events as CSV…", partial(export, session, folder, self, ".csv")),
                None,
                Command(
                    "intervals",
                    "Intervals with speed and stride…",
                    partial(self._export_gaits, "intervals"),
                    enabled=lambda: self.grouping.intervals,
                ),
                Command(
                    "tracks",
                    "Tracks with speed and stride…",
                    partial(self._export_gaits, "tracks"),
                    enabled=lambda: self.grouping.intervals,
                ),
            ],
        )
        return commands

    def _refresh(self) -> None:
        self.commands.refresh()

    def _offer_corrections(self) -> None:
        def withdraw(index: int) -> None:
            if index != step:
                stack.indexChanged.disconnect(withdraw)
                if self.banner.message.text() == REPLACED:
                    self.banner.hide()

        stack, step = self.grouping.undo_stack, self.grouping.undo_stack.index()
        self.banner.say(REPLACED, {"Bring them back": self.commands["undo"].trigger})
        stack.indexChanged.connect(withdraw)

    def _say(self, words: str) -> None:
        self.status.setText(f"{self._progress_in_words()}      {words}".strip())

    def _progress_in_words(self) -> str:
        names, videos = self.grouping.names, len({each.video.path for each in self.grouping.intervals})
        return (
            f"{sum(map(bool, names))} of {counted(len(names), 'interval')} named, in {counted(videos, 'video')}."
            if names
            else ""
        )

    def _show(self) -> None:
        grouping, found = self.grouping, self._discovery.found
        self.setWindowTitle(f"Behaviours in {(self._folder.root or Path()).name.replace('[*]', '[*][*]')} – bioviewer")
        with QSignalBlocker(self.slider):
            self.slider.setMaximum(
                max(
                    min(len(grouping.intervals), MOST_CLUSTERS, max(len(grouping.intervals) // 2, 12)),
                    grouping.count,
                    1,
                )
            )
            self.slider.setValue(grouping.count)
        self.count.setText(str(grouping.count or ""))
        self.suggested.setText(f"Suggested: {found.suggested_clusters if found else '–'}")
        figures = grouping.agreement()
        self.agreement.setText(
            f"Against your scoring of {counted(figures.intervals, 'interval')}:  purity {figures.purity:.2f}"
            f" · ARI {figures.ari:.2f} · uniformity {figures.uniformity:.2f}"
            if figures
            else ""
        )
        self._say("")
        self._refresh()

    def _show_progress(self) -> None:
        found, progress = self._discovery.found, self._discovery.progress
        can_browse = bool(found and found.intervals and progress is None)
        self.waiting.show_state(progress, bool(found))
        self._pages.setCurrentWidget(self.browser if can_browse else self.waiting)
        self._cutting.setVisible(can_browse)
        if found and progress is None:
            self.descriptor.setCurrentIndex(list(Descriptor).index(found.descriptor))

    def _take_suggestion(self) -> None:
        if found := self._discovery.found:
            self.grouping.cut(found.suggested_clusters)

    def _export_gaits(self, what: str) -> None:
        found, root = self._discovery.found, self._folder.root
        if found and root and (path := dialogs.ask_to_save(self, f"Export {what}", root / f"{root.name}-{what}.csv")):
            videos = [each.video for each in self._folder.scored.values()]
            names = dict(zip((video.path for video in videos), short_names(videos), strict=True))
            groups = list(zip(self.grouping.clusters.tolist(), self.grouping.names, strict=True))
            write = partial(write_intervals, groups=groups) if what == "intervals" else write_tracks
            self._session.run("Exporting…", lambda: write(path, found, names=names), f"Exported {path}")
