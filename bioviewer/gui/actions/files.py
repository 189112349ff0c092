"""The File menu."""

from functools import partial
from pathlib import Path

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QInputDialog, QWidget

from bioviewer.gui.actions import dialogs, exchanging
from bioviewer.gui.actions.command import Command, Menu
from bioviewer.gui.models.session import Session
from bioviewer.video.finding import SUFFIXES

Keys = QKeySequence.StandardKey


def commands(session: Session, window: QWidget) -> Menu:
    return [
        Command("open", "Open a video…", partial(_open, session, window), (Keys.Open,), "folder-open-outline"),
        Command(
            "open_folder",
            "Open a folder…",
            partial(_open_folder, session, window),
            ("Ctrl+Shift+O",),
            "folder-multiple-outline",
            tip="Rank and review all the videos in a folder and its subfolders",
        ),
        Command(
            "open_images",
            "Open a folder of images as one video…",
            partial(_open_images, session, window),
            icon="image-multiple-outline",
        ),
        Command("demo", "Open the demo", session.open_demo, icon="walk", short="Try the demo"),
        None,
        *exchanging.commands(session, window),
        None,
        Command(
            "close",
            "Close",
            lambda: session.set_video(None) if session.video else session.survey.leave(),
            ("Ctrl+W",),
            tip="Close the video, or else the survey",
            enabled=lambda: session.video or session.survey.folder,
        ),
        Command("quit", "Quit", window.close, ("Ctrl+Q",)),
    ]


def usual_folder(session: Session) -> Path:
    return session.survey.folder or (session.recent[0].parent if session.recent else Path.home())


def ask_for_rate(session: Session, window: QWidget, folder: Path) -> None:
    fps, given = QInputDialog.getDouble(window, "Folder of images", "Frames a second:", 25, 0.01, 10_000, 2)
    if given:
        session.open(folder, fps)


def _open(session: Session, window: QWidget) -> None:
    patterns = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in sorted(SUFFIXES))
    if path := dialogs.ask_to_open(window, "Open a video", usual_folder(session), f"Videos ({patterns})"):
        session.open(path)


def _open_folder(session: Session, window: QWidget) -> None:
    if folder := dialogs.ask_for_folder(window, "Open a folder of videos", usual_folder(session)):
        session.open(folder)


def _open_images(session: Session, window: QWidget) -> None:
    if folder := dialogs.ask_for_folder(window, "Open a folder of images", usual_folder(session)):
        ask_for_rate(session, window, folder)
