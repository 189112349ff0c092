"""The choice of method, and a control for each of its settings."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QScrollArea, QVBoxLayout, QWidget

from bioviewer.gui.models.session import Session
from bioviewer.gui.widgets import NumberSlider, button, choice, row, text
from bioviewer.gui.wording import MEASURES, METHODS
from bioviewer.settings import Measure, Stage

COSTS = {
    Stage.MEASURES: "Reruns only the measures, in a moment.",
    Stage.TRACKING: "Reruns the whole analysis.",
}


class ThresholdsPanel(QWidget):
    def __init__(self, session: Session, actions: dict[str, QAction]) -> None:
        super().__init__()
        self._detections, self._actions, self._tuning = session.detections, actions, session.survey.tuning
        self.sliders: dict[str, NumberSlider] = {}
        self.choices: dict[str, QComboBox] = {}
        self.switches: dict[Measure, QCheckBox] = {}
        self._built_for = ""
        self.method = choice([term.name for term in METHODS.values()], "How objects are found and scored")
        self.method.activated.connect(self._choose_method)
        self._owners: list[str] = []
        self._owner_title = text("Applies to", "heading")
        self.owner = choice([], "A camera's subfolder may have settings of its own")
        self.owner.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.owner.activated.connect(lambda index: self._tuning.give_to(self._owners[index]))
        self._scroll = QScrollArea(widgetResizable=True)
        self._scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._stale = button(actions["analyse"], with_text=True)
        self._stale.setProperty("role", "primary")
        presets = [button(actions[name], with_text=True) for name in ("reset_settings", "load_preset", "save_preset")]
        top = QFormLayout()
        top.addRow(self._owner_title, self.owner)
        top.addRow(text("Method", "heading"), self.method)
        top.setContentsMargins(10, 6, 10, 0)
        top.setVerticalSpacing(4)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 6)
        layout.addLayout(top)
        layout.addWidget(self._scroll)
        layout.addWidget(self._stale, alignment=Qt.AlignmentFlag.AlignHCenter)
        layout.addLayout(row(None, *presets, None))
        self._detections.scores_changed.connect(self._show)
        for signal in (session.project.changed, session.survey.opened):
            signal.connect(self._show_owner)
        self._show()
        self._show_owner()

    def _show_owner(self) -> None:
        if (owners := self._tuning.owners()) != self._owners:
            self._owners = owners
            self.owner.clear()
            self.owner.addItems([f"{folder} only" if folder else "The whole survey" for folder in owners])
        self.owner.setCurrentIndex(owners.index(self._tuning.owner) if owners else -1)
        for widget in (self._owner_title, self.owner):
            widget.setVisible(bool(owners))

    def _choose_method(self, index: int) -> None:
        self._actions[f"method_{list(METHODS)[index]}"].trigger()
        self._show()

    def _build(self) -> None:
        settings = self._detections.settings
        self.sliders, self.choices, self.switches, self._built_for = {}, {}, {}, settings.method
        self._form = QVBoxLayout(form := QWidget())
        self._form.setContentsMargins(10, 0, 10, 0)
        self._form.setSpacing(1)
        self._form.addWidget(text("Detection", "heading"))
        self._add_control("detection_tau")
        for measure in settings.factors:
            self._add_switch(measure)
            for name in [
                f"{measure}_tau",
                f"{measure}_k",
                *["horizontal_tau"] * (measure is Measure.ASYMMETRY),
            ]:
                self._add_control(name)
        if slow := settings.of_stages(*COSTS):
            self._form.addSpacing(8)
            self._form.addWidget(text("Analysis", "heading"))
            self._form.addWidget(text("These need a new analysis.", "muted", wrap=True))
        for name in slow:
            self._add_control(name, title_width=54)
        if not settings.factors:
            self._form.addWidget(text("The learned model gives the score, without measures.", "muted", wrap=True))
            self._form.addWidget(button(self._actions["choose_model"], with_text=True))
        self._form.addStretch()
        self._scroll.setWidget(form)

    def _add_switch(self, measure: Measure) -> None:
        term = MEASURES[measure]
        self.switches[measure] = switch = QCheckBox(f"{term.symbol}  {term.name}".strip())
        switch.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        switch.setToolTip(f"{term.meaning}. Untick to leave it out of the score.")
        switch.setProperty("role", "heading")
        switch.clicked.connect(lambda on: self._detections.change(**{f"{measure}_on": on}))
        self._form.addSpacing(4)
        self._form.addWidget(switch)

    def _add_control(self, name: str, title_width: int = 20) -> None:
        title, description, stage, low, high, options = self._detections.settings.declaration(name)
        tip = f"{description}. {COSTS.get(stage, '')}".strip()
        if options:
            self.choices[name] = box = choice(list(options), tip)
            box.textActivated.connect(lambda value: self._detections.change(**{name: value}))
            self._form.addLayout(row(text(title, "muted"), None, box))
        else:
            self.sliders[name] = slider = NumberSlider(
                title, low, high, 0 if high >= 100 else 2 + (high == 1), title_width
            )
            slider.setToolTip(tip)
            slider.edited.connect(lambda value: self._detections.change(**{name: value}))
            self._form.addWidget(slider)

    def _show(self) -> None:
        settings = self._detections.settings
        if settings.method != self._built_for:
            self._build()
        self.method.setCurrentIndex(list(METHODS).index(settings.method))
        for name, slider in self.sliders.items():
            slider.show_value(getattr(settings, name))
        for name, box in self.choices.items():
            box.setCurrentText(getattr(settings, name))
        for measure, switch in self.switches.items():
            switch.setChecked(on := settings.sigmoid(measure).on)
            for part in ("tau", "k"):
                self.sliders[f"{measure}_{part}"].setEnabled(on)
        self._stale.setVisible(self._detections.is_stale)
