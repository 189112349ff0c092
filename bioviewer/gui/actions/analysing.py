"""The Detect menu."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from bioviewer.errors import SettingsError
from bioviewer.gui.actions import dialogs
from bioviewer.gui.actions.command import Command, Menu
from bioviewer.gui.actions.files import usual_folder
from bioviewer.gui.models.display import Switch
from bioviewer.gui.models.session import Session
from bioviewer.gui.wording import METHODS
from bioviewer.settings import LearnedSettings, Settings, Stage


def commands(session: Session, window: QWidget) -> Menu:
    detections, ignoring, survey = session.detections, session.ignoring, session.survey

    def has_work() -> bool:
        is_unfinished = detections.progress is None and not (detections.analysis and detections.analysis.finished)
        return bool(session.video and is_unfinished) or (detections.is_stale and bool(session.video or survey.folder))

    def sharing(name: str, title: str, folder: Callable[[], str | None]) -> Command:
        def run() -> None:
            ignoring.share_with(folder() or "")

        def has_narrower() -> bool:
            return (wider := folder()) is not None and ignoring.shared_with(wider) != ignoring.regions

        return Command(name, title, run, enabled=has_narrower)

    def method_command(method: str) -> Command:
        _, name, meaning = METHODS[method]
        return Command(
            f"method_{method}",
            f"{name} method",
            partial(_choose_method, session, window, method),
            tip=meaning,
            checked=lambda: detections.settings.method == method,
        )

    return [
        *map(method_command, METHODS),
        Command("choose_model", "Choose a learned model…", partial(_choose_model, session, window)),
        None,
        Command(
            "analyse",
            "Analyse again",
            detections.analyse,
            ("F5",),
            tip="Rerun the stages that changed",
            enabled=has_work,
        ),
        Command(
            "stop",
            "Stop analysing",
            detections.stop,
            icon="close",
            enabled=lambda: detections.progress is not None,
        ),
        None,
        Command(
            "ignore",
            "Draw a region to ignore",
            partial(_start_ignoring, session),
            ("Shift+N",),
            "selection-off",
            tip="Draw a region in which nothing is detected",
            enabled=lambda: session.video,
            checked=lambda: Switch.DRAWING in session.display and Switch.IGNORING in session.display,
        ),
        sharing("ignore_in_folder", "Ignore these regions in the whole folder", lambda: survey.own_camera),
        sharing(
            "ignore_in_survey",
            "Ignore these regions in the whole survey",
            lambda: survey.listing.top if survey.listing else None,
        ),
        Command("stop_ignoring", "Remove these regions", ignoring.clear, enabled=lambda: ignoring.regions),
        None,
        Command(
            "reset_settings",
            "Reset to defaults",
            partial(_reset, session),
            icon="restore",
            short="Reset",
        ),
        Command(
            "load_preset",
            "Load a preset…",
            partial(_load, session, window),
            icon="tray-arrow-up",
            short="Load",
        ),
        Command(
            "save_preset",
            "Save as a preset…",
            partial(_save, session, window),
            icon="tray-arrow-down",
            short="Save",
            tip="Save these settings as a preset, which the command line takes too",
        ),
    ]


def _choose_method(session: Session, window: QWidget, method: str, _: bool) -> None:
    if method in session.detections.settings_of:
        session.detections.use_method(method)
    else:
        _choose_model(session, window)


def _choose_model(session: Session, window: QWidget) -> None:
    if path := dialogs.ask_to_open(window, "A model from `bioviewer train`", usual_folder(session), "Models (*.npz)"):
        session.detections.use(LearnedSettings(model=str(path)))


def _start_ignoring(session: Session, on: bool) -> None:
    session.display.set(Switch.IGNORING, on)
    session.display.set(Switch.DRAWING, on)
    if on:
        session.notice.emit("Drag over what should be ignored. The Detect menu can extend it to the whole folder.")


def _reset(session: Session) -> None:
    settings = session.detections.settings
    session.detections.use(type(settings)(**settings.of_stages(Stage.PIECES)))


def _load(session: Session, window: QWidget) -> None:
    if path := dialogs.ask_to_open(window, "Load a preset", usual_folder(session), "Presets (*.json)"):
        try:
            session.detections.use(Settings.load(path))
        except SettingsError as error:
            session.problem.emit(str(error))


def _save(session: Session, window: QWidget) -> None:
    if path := dialogs.ask_to_save(window, "Save as a preset", usual_folder(session) / "preset.json"):
        session.run("Saving the preset…", partial(session.detections.settings.save, path), f"Saved {path}")
