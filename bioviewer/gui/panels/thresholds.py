"""Sliders for every setting."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QScrollArea, QVBoxLayout, QWidget

from bioviewer.gui.models.detections import SLOW_STAGES
from bioviewer.gui.models.session import Session
from bioviewer.gui.widgets import NumberSlider, button, row, text
from bioviewer.gui.wording import MEASURES
from bioviewer.settings import Measure, Stage

COSTS = {
    Stage.MEASURES: "Reruns only the measures, in a moment.",
    Stage.TRACKING: "Reruns the whole analysis.",
}


class ThresholdsPanel(QWidget):
    def __init__(self, session: Session, actions: dict[str, QAction]) -> None:
        super().__init__()
        self._detections = session.detections
        self.sliders: dict[str, NumberSlider] = {}
        self.switches: dict[Measure, QCheckBox] = {}
        form = QWidget()
        self._form = QVBoxLayout(form)
        self._form.setContentsMargins(10, 6, 10, 6)
        self._form.setSpacing(1)

        self._form.addWidget(text("Detection", "heading"))
        self._add_slider("detection_tau")
        for measure, term in MEASURES.items():
            switch = QCheckBox(f"{term.symbol}  {term.name}".strip())
            switch.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            switch.setToolTip(f"{term.meaning}. Untick to leave it out of the score.")
            switch.setProperty("role", "heading")
            switch.clicked.connect(lambda on, name=f"{measure}_on": self._detections.change(**{name: on}))
            self.switches[measure] = switch
            self._form.addSpacing(5)
            self._form.addWidget(switch)
            self._add_slider(f"{measure}_tau")
            self._add_slider(f"{measure}_k")
            if measure is Measure.ASYMMETRY:
                self._add_slider("horizontal_tau")
        self._form.addSpacing(8)
        self._form.addWidget(text("Analysis", "heading"))
        self._form.addWidget(text("These need the video analysed again.", "muted", wrap=True))
        for name in self._detections.settings.of_stages(*SLOW_STAGES):
            self._add_slider(name, title_width=54)
        self._form.addStretch()

        scroll = QScrollArea(widgetResizable=True)
        scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroll.setWidget(form)
        self._stale = button(actions["analyse"], with_text=True)
        self._stale.setProperty("role", "primary")
        presets = [
            button(actions[name], with_text=True) for name in ("reset_settings", "load_preset", "save_preset")
        ]
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 6)
        layout.addWidget(scroll)
        layout.addWidget(self._stale, alignment=Qt.AlignmentFlag.AlignHCenter)
        layout.addLayout(row(None, *presets, None))
        self._detections.scores_changed.connect(self._show)
        self._show()

    def _add_slider(self, name: str, title_width: int = 20) -> None:
        settings = self._detections.settings
        title, description, stage, low, high = settings.declaration(name)
        decimals = 0 if high >= 100 else 2
        self.sliders[name] = slider = NumberSlider(title, low, high, decimals, title_width)
        slider.setToolTip(f"{description}. {COSTS.get(stage, '')}".strip())
        slider.edited.connect(lambda value: self._detections.change(**{name: value}))
        self._form.addWidget(slider)

    def _show(self) -> None:
        settings = self._detections.settings
        for name, slider in self.sliders.items():
            slider.show_value(getattr(settings, name))
        for measure, switch in self.switches.items():
            switch.setChecked(on := settings.sigmoid(measure).on)
            for part in ("tau", "k"):
                self.sliders[f"{measure}_{part}"].setEnabled(on)
        self._stale.setVisible(self._detections.is_stale)
