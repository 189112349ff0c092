"""Everything about behaviours in the main window: its models, its menu, and the windows that it opens."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QDialog, QDockWidget, QWidget

from bioviewer.ethogram.drafting import Draft
from bioviewer.ethogram.events import Difference, overlap, renamed
from bioviewer.gui.actions.command import Actions
from bioviewer.gui.behaviours.discovery import Discovery
from bioviewer.gui.behaviours.folder import Folder
from bioviewer.gui.behaviours.keys import ScoringKeys
from bioviewer.gui.behaviours.lanes import Lanes
from bioviewer.gui.behaviours.panel import BehavioursPanel
from bioviewer.gui.behaviours.scoring import Scoring
from bioviewer.gui.models.session import Session
from bioviewer.labels.ethogram import Behaviour, Subject
from bioviewer.labels.model import Event

if TYPE_CHECKING:
    from bioviewer.behaviour.discovery import Interval
    from bioviewer.gui.behaviours.budget import BudgetWindow
    from bioviewer.gui.behaviours.gallery import Gallery

ON_AN_EVENT = ("find_similar", "modifiers", "delete_event")


class BehaviourSuite(QObject):
    """The dialogs and the gallery are imported on first use, to keep them off the path to the first window."""

    def __init__(self, session: Session, window: QWidget) -> None:
        super().__init__(window)
        self.session, self.window = session, window
        self.scoring = Scoring(session)
        self.folder = Folder(session, self.scoring)
        self.discovery = Discovery(session, self.folder)
        self.gallery: Gallery | None = None
        self.budget: BudgetWindow | None = None
        self.wants_lanes = True
        self._is_panel_shown = False
        ScoringKeys(self.scoring, window, lambda behaviour: self.begin(self.scoring.score(behaviour)))

    def make_widgets(self, actions: Actions) -> None:
        """Once the menus exist."""
        self.panel = BehavioursPanel(self.session, self.scoring, self.discovery, actions)
        self.lanes = Lanes(self.session, self.scoring, [actions[name] for name in ON_AN_EVENT])
        self.lanes.hide()
        self.folder.left.connect(actions.refresh)
        self.scoring.state_changed.connect(lambda: actions.refresh("score_keys", *ON_AN_EVENT))
        self.scoring.state_changed.connect(self.show_lanes)

    def live_in(self, dock: QDockWidget) -> None:
        self._dock = dock
        dock.visibilityChanged.connect(self._note_panel)
        self.lanes.pressed.connect(self.show_panel)

    def show_panel(self) -> None:
        self._dock.show()
        self._dock.raise_()

    def show_lanes(self, wanted: bool | None = None) -> None:
        """They take room from the picture only while there is something to see or to do in them."""
        self.wants_lanes, scoring = self.wants_lanes if wanted is None else wanted, self.scoring
        is_useful = scoring.events or scoring.with_keys or self._is_panel_shown
        self.lanes.setVisible(bool(self.wants_lanes and is_useful and scoring.ethogram.behaviours))

    def use_keys(self, on: bool) -> None:
        self.show_panel()
        if on and not self.scoring.ethogram.behaviours:
            return self.edit_ethogram(then=lambda: self.scoring.use_keys(bool(self.scoring.ethogram.behaviours)))
        self.scoring.use_keys(on)

    def mark_start(self) -> None:
        self.begin(self.scoring.mark_start()) if self.scoring.behaviour else self.edit_ethogram()

    def begin(self, event: Event | None) -> None:
        """The event is already kept, so its modifiers can be skipped; the video waits for them."""
        playback = self.session.playback
        if event and (dialog := self._ask_modifiers(event, partial(self.scoring.answer, event))):
            dialog.finished.connect(partial(lambda playing, _: playback.play(playing), playback.request.playing))
            playback.play(False)

    def edit_modifiers(self) -> None:
        if event := self.scoring.selected:
            self._ask_modifiers(event, lambda answers: self.scoring.change_selected(modifiers=answers))

    def edit_ethogram(self, then: Callable[[], object] = lambda: None) -> None:
        from bioviewer.gui.behaviours.editor import EthogramEditor

        def save() -> None:
            names = draft.renamings(Behaviour), draft.renamings(Subject)
            scored = self.folder.scored.values() if any(names) else ()
            differences = {s.video: Difference.between(s.events, renamed(s.events, *names)) for s in scored}
            self.folder.edit("edit the ethogram", differences, draft.finished())
            self.show_panel()
            then()

        self.scoring.stop_all()
        editor = EthogramEditor(self.window, draft := Draft(self.scoring.ethogram))
        editor.accepted.connect(
            lambda: self.folder.read(save) if draft.renamings(Behaviour) or draft.renamings(Subject) else save()
        )
        editor.open()

    def show_budget(self, parent: QWidget | None = None) -> None:
        from bioviewer.gui.behaviours.budget import BudgetWindow

        self.scoring.write_down()
        self.budget = self.budget or BudgetWindow(self.window, self.session, self.folder)
        if self.budget.parent() is not (parent := parent or self.window):
            self.budget.setParent(parent, Qt.WindowType.Dialog)  # so that it stays in front of that one
        self.budget.scope.setEnabled(bool(self.session.video))
        _bring_forward(self.budget)

    def show_gallery(self, then: Callable[[], object] | None = None) -> None:
        from bioviewer.gui.behaviours.gallery import Gallery

        self.session.playback.play(False)
        if not self.gallery:
            self.gallery = Gallery(self.window, self.session, self.folder, self.discovery, self.show_budget)
            self.gallery.browser.visit.connect(self._visit)
        _bring_forward(self.gallery)
        video = self.session.video
        if self.discovery.found and (not video or video.path in self.discovery.covered):
            self.folder.read(then or (lambda: None))
        elif then or self.discovery.progress is None:
            self.gallery.discover(then or (lambda: None))

    def find_similar(self) -> None:
        def find() -> None:
            assert self.gallery and event
            if self.session.video is video and (interval := self.discovery.interval_of(event)):
                self.gallery.browser.find_like(interval, "" if event.stop is None else event.behaviour)
            else:
                self.gallery.browser.notice.emit("No animal was found moving in that interval, so nothing is like it.")

        video = self.session.video
        if event := self.scoring.selected:
            self.show_gallery(find)

    def close(self) -> None:
        self.discovery.close()
        self.folder.close()
        if self.gallery:
            self.gallery.shut()

    def _note_panel(self, is_shown: bool) -> None:
        self._is_panel_shown = is_shown
        self.show_lanes()

    def _visit(self, interval: "Interval") -> None:
        from bioviewer.ethogram.naming import Namer

        if self.session.following.is_busy:
            return self.session.after_following(partial(self._visit, interval))
        self.folder.wait()  # its latest name may not have reached its file yet
        self.session.visit(interval.video, (interval.first_frame + interval.last_frame) // 2, None)
        named = Namer(self.scoring.events, self.discovery.tracks[interval.video.path]).events_of(interval)
        self.scoring.select(max(named, key=lambda event: overlap(event, interval.start, interval.stop), default=None))
        self.show_panel()
        _bring_forward(self.window)

    def _ask_modifiers(self, event: Event, take: Callable[[tuple[str, ...]], None]) -> QDialog | None:
        from bioviewer.gui.behaviours.modifiers import ModifiersDialog

        behaviour = self.scoring.ethogram.behaviour(event.behaviour)
        if not behaviour or not behaviour.modifiers:
            return None
        dialog = ModifiersDialog(self.window, behaviour, event.modifiers)
        dialog.accepted.connect(lambda: take(dialog.answers))
        dialog.open()
        return dialog


def _bring_forward(window: QWidget) -> None:
    window.setWindowState(window.windowState() & ~Qt.WindowState.WindowMinimized)
    window.show()
    window.raise_()
    window.activateWindow()
