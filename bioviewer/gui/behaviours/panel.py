"""The ethogram with this video's totals, and the selected event."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QColor
from PySide6.QtWidgets import (
    QComboBox,
    QGridLayout,
    QHeaderView,
    QLineEdit,
    QSizePolicy,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from bioviewer.ethogram.budget import time_budget
from bioviewer.ethogram.events import Scored
from bioviewer.gui.behaviours.discovery import Discovery
from bioviewer.gui.behaviours.parts import align_figures, table_of
from bioviewer.gui.behaviours.scoring import Scoring
from bioviewer.gui.behaviours.wording import gait, lasting, when
from bioviewer.gui.models.session import Session
from bioviewer.gui.widgets import badge, button, choice, plain_tip, row, text
from bioviewer.labels.model import Event

NOBODY = "No subject"
EMPTY = "No behaviours yet. Let bioviewer discover them and name each once, or list your own in the ethogram."


def refill(box: QComboBox, options: list[str], current: int) -> None:
    if options != [box.itemText(index) for index in range(box.count())]:
        box.clear()
        box.addItems(options)
    box.setCurrentIndex(current)


def _narrow_choice(tip: str) -> QComboBox:
    """Long names must not widen the dock."""
    box = choice([], tip)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setMinimumContentsLength(6)
    return box


class BehavioursPanel(QWidget):
    def __init__(self, session: Session, scoring: Scoring, discovery: Discovery, actions: dict[str, QAction]) -> None:
        super().__init__()
        self._session, self._scoring = session, scoring
        self.subject = _narrow_choice("Whose behaviour is scored next")
        self.behaviours = table_of(["Behaviour", "Count", "Total"])
        self.behaviours.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        align_figures(self.behaviours.headerItem(), 1)
        header = self.behaviours.header()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self._hint = text(role="muted", wrap=True)
        self.details = EventDetails(scoring, discovery, actions)

        layout = QVBoxLayout(self)
        layout.setContentsMargins(10, 8, 10, 8)
        layout.addLayout(grid := QGridLayout())
        for place, name in enumerate(("discover", "time_budget", "score_keys", "ethogram")):
            grid.addWidget(tool := button(actions[name], with_text=True), *divmod(place, 2))
            tool.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        layout.addWidget(self.subject)
        layout.addWidget(self.behaviours, 100)
        layout.addWidget(self._hint)
        layout.addStretch(1)
        layout.addWidget(self.details)

        self.subject.activated.connect(
            lambda index: scoring.choose(subject=self.subject.currentText() if index else "")
        )
        self.behaviours.itemPressed.connect(
            lambda item: scoring.choose(behaviour=item.data(0, Qt.ItemDataRole.UserRole))
        )
        scoring.changed.connect(self._show_totals)
        scoring.state_changed.connect(self._show_state)
        self._show_state()

    def _show_totals(self) -> None:
        scoring, video = self._scoring, self._session.video
        rows = {row.behaviour: row for row in time_budget([Scored(video, scoring.events)] if video else [])}
        scrolled = self.behaviours.verticalScrollBar().value()
        self.behaviours.clear()
        for behaviour in scoring.ethogram.behaviours:
            totals = rows.get(behaviour.name)
            figures = [str(totals.count), lasting(totals.total) if totals.total else ""] if totals else []
            item = QTreeWidgetItem(self.behaviours, [behaviour.name, *figures])
            item.setData(0, Qt.ItemDataRole.UserRole, behaviour.name)
            item.setIcon(0, badge(QColor(behaviour.colour), behaviour.key[:1] or " "))
            item.setToolTip(0, plain_tip(f"{behaviour.name}\n{behaviour.description}".strip()))
            item.setSizeHint(0, QSize(0, 24))
            align_figures(item, 1)
        self.behaviours.verticalScrollBar().setValue(scrolled)

    def _show_state(self) -> None:
        scoring = self._scoring
        subjects = scoring.ethogram.subjects
        names = ["", *(subject.name for subject in subjects)]
        refill(self.subject, [NOBODY, *names[1:]], names.index(scoring.subject) if scoring.subject in names else 0)
        for index, subject in enumerate(subjects, 1):
            self.subject.setItemIcon(index, badge(QColor("#8fa3b8"), subject.key[:1] or " "))
        self.subject.setVisible(bool(subjects))
        self.behaviours.setVisible(bool(scoring.ethogram.behaviours))
        for index, behaviour in enumerate(scoring.ethogram.behaviours):
            if item := self.behaviours.topLevelItem(index):
                item.setText(0, behaviour.name + "  ●" * scoring.is_running(behaviour.name))
                item.setSelected(behaviour is scoring.behaviour)
        hint = "Drag in a lane, or press [ and ] at an interval's ends."
        if scoring.with_keys:
            hint = "Play, and press a behaviour's key as it starts and again as it stops. Esc ends the scoring."
        self._hint.setText(hint if scoring.ethogram.behaviours else EMPTY)
        self._hint.setVisible(not scoring.selected)


class EventDetails(QWidget):
    def __init__(self, scoring: Scoring, discovery: Discovery, actions: dict[str, QAction]) -> None:
        super().__init__()
        self._scoring, self._discovery = scoring, discovery
        self._shown: Event | None = None
        self.behaviour, self.subject = _narrow_choice("Its behaviour"), _narrow_choice("Its subject")
        self.comment = QLineEdit(placeholderText="Comment")
        self.comment.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._when, self.figures = text(role="heading"), text(role="muted", wrap=True)
        self._modifiers = button(actions["modifiers"])
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 2, 0, 0)
        layout.addLayout(row(self._when, None, self._modifiers, button(actions["delete_event"]), spacing=0))
        layout.addLayout(row(self.behaviour, self.subject))
        layout.addWidget(self.comment)
        layout.addWidget(self.figures)
        layout.addLayout(row(button(actions["find_similar"], with_text=True), None))
        self.behaviour.textActivated.connect(self._set_behaviour)
        self.subject.activated.connect(lambda n: scoring.change_selected(subject=self.subject.itemText(n) if n else ""))
        self.comment.editingFinished.connect(self._set_comment)
        self.comment.returnPressed.connect(self.comment.clearFocus)
        scoring.state_changed.connect(self._show)
        discovery.changed.connect(self._show)
        self._show()

    def _set_behaviour(self, name: str) -> None:
        if self._shown and name != self._shown.behaviour:
            self._scoring.change_selected(behaviour=name, modifiers=())

    def _set_comment(self) -> None:
        if self._shown and self.comment.text() != self._shown.comment:
            self._scoring.change_selected(comment=self.comment.text())

    def _show(self) -> None:
        ethogram, before, event = self._scoring.ethogram, self._shown, self._scoring.selected
        self._shown = event
        self.setVisible(bool(event))
        if not event:
            return
        names = [b.name for b in ethogram.behaviours if b.point == (event.stop is None) or b.name == event.behaviour]
        subjects = ["", *(subject.name for subject in ethogram.subjects)]
        refill(self.behaviour, names, names.index(event.behaviour))
        refill(self.subject, [NOBODY, *subjects[1:]], subjects.index(event.subject))
        self.subject.setVisible(bool(ethogram.subjects))
        self._when.setText(when(event.start, event.stop))
        if event != before:
            self.comment.setText(event.comment)
        lines = [", ".join(filter(None, event.modifiers))]
        if interval := self._discovery.interval_of(event):
            lines.append(gait(interval.speed, interval.stride_frequency))
        self.figures.setText("\n".join(filter(None, lines)))
        self.figures.setVisible(any(lines))
