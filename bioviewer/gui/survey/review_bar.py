"""The slim bar above a survey's video: where it is in the line, and the decision about it."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame

from bioviewer.gui.models.session import Session
from bioviewer.gui.survey.columns import duration
from bioviewer.gui.widgets import Elided, button, choice, row, text
from bioviewer.survey.ranking import Ranking
from bioviewer.survey.reviewing import Order

DECIDING = ("unsure_video", "reject_video", "confirm_video")


class ReviewBar(QFrame):
    def __init__(self, session: Session, actions: dict[str, QAction]) -> None:
        super().__init__()
        self.setObjectName("review")
        self._survey = survey = session.survey
        self.back = button(actions["table"], with_text=True)
        self.place, self.name, self.facts = text(role="muted"), text(role="heading"), Elided("muted")
        self.place.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.name.setMaximumWidth(360)
        self.name.setContentsMargins(8, 0, 4, 0)
        self.order = choice(list(Order), "The order of the review queue")
        self.order.textActivated.connect(lambda order: survey.stepping.choose_order(Order(order)))
        self.buttons = {name: button(actions[name], with_text=True) for name in DECIDING}
        steps = button(actions["previous_video"]), self.place, button(actions["next_video"])
        layout = row(self.back, *steps, self.name, self.facts, self.order, *self.buttons.values())
        layout.setStretchFactor(self.facts, 1)
        layout.setContentsMargins(8, 4, 8, 4)
        self.setLayout(layout)
        survey.stepping.changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        survey, stepping = self._survey, self._survey.stepping
        self.setVisible(survey.current is not None)
        if survey.ranking and survey.current is not None:
            self.place.setText(f"{(stepping.position or 0) + 1:,} of {len(stepping.line):,}")
            name = survey.ranking.listing.short_names[survey.current]
            self.name.setText(self.name.fontMetrics().elidedText(name, Qt.TextElideMode.ElideLeft, 340))
            self.facts.setText(_facts(survey.ranking, survey.current))
            self.order.setVisible(stepping.is_queue)
            self.order.setCurrentText(stepping.order)


def _facts(ranking: Ranking, index: int) -> str:
    if not (result := ranking.results[index]) or not result.frames:
        return ""
    found = "near miss" if ranking.near_miss[index] else "nothing detected"
    if ranking.detected[index]:
        found = f"detected for {duration(max(ranking.seconds[index], 0.1))}"
    return "  ·  ".join(
        filter(None, (f"best {ranking.best[index]:.2f}", found, result.captured[:16].replace("T", " ")))
    )
