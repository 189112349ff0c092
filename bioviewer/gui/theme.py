"""Colours, icons and the style sheet, in a light and a dark version."""

from dataclasses import asdict, dataclass
from string import Template

import qtawesome
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from bioviewer.files import bundled
from bioviewer.vocabulary import Category


@dataclass(frozen=True)
class Theme:
    window: str
    panel: str
    raised: str
    line: str
    text: str
    muted: str
    accent: str
    on_accent: str
    selection: str
    warning: str


THEMES = {
    "dark": Theme(
        window="#1b1e23",
        panel="#14161a",
        raised="#2a2f37",
        line="#363c46",
        text="#e6e9ed",
        muted="#99a2ae",
        accent="#3fc1a5",
        on_accent="#08201b",
        selection="#21463f",
        warning="#5a4415",
    ),
    "light": Theme(
        window="#f3f4f6",
        panel="#ffffff",
        raised="#e3e6ea",
        line="#cdd2d9",
        text="#1c2128",
        muted="#5a6470",
        accent="#0c7f69",
        on_accent="#ffffff",
        selection="#cdeae3",
        warning="#fbe9b7",
    ),
}
STAGE = QColor("#0b0c0e")  # behind the video, in both themes
DOUBT = "#e8793a"

TRACK_COLOURS = ["#22b8f0", "#ff5fa2", "#8fcf2e", "#ffab2e", "#a98bff", "#1fd1b0", "#ff7454", "#d9c11a"]
# As in the report's Fig. 17.
CATEGORY_COLOURS = dict(zip(Category, ["#e5323b", "#27a344", "#2f6fe4", "#9347d1", "#f28a1a", "#f2d51f"], strict=True))

_current = THEMES["dark"]


def current() -> Theme:
    return _current


def system_theme() -> str:
    return "light" if QApplication.styleHints().colorScheme() == Qt.ColorScheme.Light else "dark"


def apply(name: str) -> None:
    """Widgets that paint themselves hear of it through a palette change."""
    global _current
    _current = theme = THEMES[name]
    palette, role = QPalette(QColor(theme.raised), QColor(theme.window)), QPalette.ColorRole
    for colour, roles in {
        theme.panel: [role.Base, role.AlternateBase],
        theme.raised: [role.ToolTipBase],
        theme.text: [role.WindowText, role.Text, role.ButtonText, role.HighlightedText, role.ToolTipText],
        theme.muted: [role.PlaceholderText],
        theme.selection: [role.Highlight],
        theme.accent: [role.Accent, role.Link],
    }.items():
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, faded(theme.muted, 0.6))
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    application.setPalette(palette)
    sheet = Template(bundled("resources/style.qss").read_text(encoding="utf-8"))
    application.setStyleSheet(sheet.substitute(asdict(theme), icons=bundled("icons").as_posix(), name=name))


def icon(name: str) -> QIcon:
    """A Material Design icon in the theme's colours."""
    return qtawesome.icon(f"mdi6.{name}", color=_current.text, color_disabled=faded(_current.muted, 0.5))


def faded(colour: str | QColor, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


def track_colour(track: int) -> QColor:
    return QColor(TRACK_COLOURS[(track - 1) % len(TRACK_COLOURS)])


def ink_on(colour: QColor) -> QColor:
    """Black or white, whichever reads better on the colour."""
    luma = 0.3 * colour.redF() + 0.59 * colour.greenF() + 0.11 * colour.blueF()
    return QColor("#101114" if luma > 0.5 else "#ffffff")
