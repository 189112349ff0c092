"""The File menu."""

from functools import partial
from pathlib import Path

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QInputDialog, QWidget

from bioviewer.analysis.table import write_detections
from bioviewer.gui.actions import dialogs
from bioviewer.gui.actions.command import Command, Menu
from bioviewer.gui.models.session import Session
from bioviewer.labels.formats import FORMATS, export_labels
from bioviewer.video.opening import SUFFIXES

Keys = QKeySequence.StandardKey


def commands(session: Session, window: QWidget) -> Menu:
    def has_labels() -> bool:
        return bool(session.labelling.labels and session.labelling.labels.tracks)

    def is_analysed() -> bool:
        return bool(session.detections.analysis and session.detections.analysis.finished)

    return [
        Command("open", "Open a video…", partial(_open, session, window), (Keys.Open,), "folder-open-outline"),
        Command(
            "open_images",
            "Open a folder of images…",
            partial(_open_images, session, window),
            icon="image-multiple-outline",
        ),
        Command("demo", "Open the demo", session.open_demo, icon="walk", short="Try the demo"),
        None,
        *(
            Command(
                f"export_{name}",
                f"Export labels as {kind.title}…",
                partial(_export, session, window, name),
                enabled=has_labels,
            )
            for name, kind in FORMATS.items()
        ),
        Command(
            "export_detections",
            "Export detections as CSV…",
            partial(_export_detections, session, window),
            enabled=is_analysed,
        ),
        None,
        Command(
            "close",
            "Close the video",
            lambda: session.set_video(None),
            ("Ctrl+W",),
            enabled=lambda: session.video,
        ),
        Command("quit", "Quit", window.close, ("Ctrl+Q",)),
    ]


def usual_folder(session: Session) -> Path:
    return session.recent[0].parent if session.recent else Path.home()


def ask_for_rate(session: Session, window: QWidget, folder: Path) -> None:
    fps, given = QInputDialog.getDouble(window, "Folder of images", "Frames a second:", 25, 0.01, 10_000, 2)
    if given:
        session.open(folder, fps)


def _open(session: Session, window: QWidget) -> None:
    patterns = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in sorted(SUFFIXES))
    if path := dialogs.ask_to_open(window, "Open a video", usual_folder(session), f"Videos ({patterns})"):
        session.open(path)


def _open_images(session: Session, window: QWidget) -> None:
    if folder := dialogs.ask_for_folder(window, "Open a folder of images", usual_folder(session)):
        session.open(folder)


def _export(session: Session, window: QWidget, name: str) -> None:
    video, labels = session.video, session.labelling.labels
    assert video and labels
    suggestion = video.path.with_name(f"{video.path.stem}-labels{FORMATS[name].suffix}")
    if path := dialogs.ask_to_save(window, f"Export labels as {FORMATS[name].title}", suggestion):
        session.run("Exporting labels…", lambda: export_labels(labels, video, path, name), f"Exported {path}")


def _export_detections(session: Session, window: QWidget) -> None:
    analysis, settings = session.detections.analysis, session.detections.settings
    assert analysis
    source = analysis.video.path
    if path := dialogs.ask_to_save(window, "Export detections", source.with_name(f"{source.stem}-detections.csv")):
        work = partial(write_detections, path, [(source.name, analysis)], settings)
        session.run("Exporting detections…", work, f"Exported {path}")
