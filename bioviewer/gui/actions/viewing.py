"""The View menu."""

from functools import partial

from PySide6.QtGui import QKeySequence

from bioviewer.gui import theme
from bioviewer.gui.actions.command import Command, Menu
from bioviewer.gui.models.display import Switch
from bioviewer.gui.models.session import Session
from bioviewer.gui.picture.view import VideoView

SWITCHES = {
    Switch.TRAILS: ("Trails", "T", "weather-windy", "The trajectories that the measures were taken from"),
    Switch.ELLIPSES: ("Ellipses", "I", "ellipse-outline", "The spread of each object's trajectories"),
    Switch.BOXES: ("Boxes", "B", "rectangle-outline", "Each object's box"),
    Switch.SCORES: ("Scores", "Y", "numeric", "Each object's number and score"),
    Switch.LABELS: ("Labels", "H", "tag-outline", "Your labels"),
    Switch.UNDETECTED: ("Undetected", "U", "selection", "Objects below the threshold, dashed"),
    Switch.BACKGROUND: ("Background", "W", "dots-grid", "The background's trajectories"),
    Switch.PRUNED: (
        "Pruned",
        "Z",
        "content-cut",
        "What each of the report method's six pruning rules removed",
    ),
    Switch.STABILISED: ("Stabilise", "S", "image-filter-center-focus", "Undo the camera's motion"),
    Switch.CONFIDENCE: (
        "Curves as confidence",
        "P",
        "",
        "Plot each measure's confidence in place of its raw value",
    ),
}


def commands(session: Session, view: VideoView) -> Menu:
    display = session.display

    def applies(switch: Switch) -> bool:
        # Without a video, a letter typed over the survey's table would switch a layer unseen.
        return bool(session.video) and (switch is not Switch.PRUNED or session.detections.settings.method == "report")

    def set_theme(dark: bool) -> None:
        session.preferences.setValue("theme", name := "dark" if dark else "light")
        theme.apply(name)

    return [
        *(
            Command(
                switch.value,
                title,
                partial(display.set, switch),
                (key,),
                icon,
                tip=tip,
                enabled=partial(applies, switch),
                checked=partial(display.__contains__, switch),
            )
            for switch, (title, key, icon, tip) in SWITCHES.items()
        ),
        None,
        Command(
            "zoom_in",
            "Zoom in",
            lambda: view.zoom(1.5),
            ("+", "=", QKeySequence.StandardKey.ZoomIn),
            "magnify-plus-outline",
        ),
        Command(
            "zoom_out",
            "Zoom out",
            lambda: view.zoom(1 / 1.5),
            ("-", QKeySequence.StandardKey.ZoomOut),
            "magnify-minus-outline",
        ),
        Command("fit", "Fit to window", view.fit, ("0",), "fit-to-screen-outline", "Fit"),
        None,
        Command("dark", "Dark theme", set_theme, checked=lambda: theme.current() is theme.THEMES["dark"]),
    ]
