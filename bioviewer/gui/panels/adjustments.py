"""Brightness and contrast, for night footage. They change the screen only."""

from PySide6.QtWidgets import QMenu, QVBoxLayout, QWidget, QWidgetAction

from bioviewer.gui.models.playback import Playback
from bioviewer.gui.widgets import NumberSlider


class AdjustmentsMenu(QMenu):
    def __init__(self, playback: Playback, parent: QWidget) -> None:
        super().__init__("Brightness and contrast", parent)
        form = QWidget(minimumWidth=280)
        layout = QVBoxLayout(form)
        self.sliders = {name: NumberSlider(name.capitalize(), 0, 1, 2, 72) for name in ("brightness", "contrast")}
        for name, slider in self.sliders.items():
            slider.edited.connect(lambda value, name=name: playback.change(**{name: value}))
            layout.addWidget(slider)
        holder = QWidgetAction(self)
        holder.setDefaultWidget(form)
        self.addAction(holder)
