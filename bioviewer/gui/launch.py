"""Start the window."""

import os
import signal
import sys
from pathlib import Path

from bioviewer.errors import BioviewerError
from bioviewer.gui import libraries
from bioviewer.settings import MethodSettings

# A thread that wants Python's lock waits this long for it. The usual 5 ms makes painting stutter.
SWITCH_SECONDS = 0.0005


def launch(
    video: Path | None, *, demo: bool, fps: float | None, settings: MethodSettings | None, screenshot: Path | None
) -> None:
    if screenshot and sys.platform == "linux":  # where DISPLAY may be stale, as under tmux
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        os.environ.setdefault("QT_LOGGING_RULES", "default.warning=false")  # it warns of having no screen
    if not libraries.has_display() and "QT_QPA_PLATFORM" not in os.environ:
        raise BioviewerError("There is no display; use `bioviewer detect`, or --screenshot for a picture.")
    if missing := libraries.missing(for_display=os.environ.get("QT_QPA_PLATFORM", "xcb") == "xcb"):
        raise BioviewerError(libraries.advice(missing))

    from PySide6.QtCore import QTimer
    from PySide6.QtWidgets import QApplication

    from bioviewer.gui.screenshot import save_screenshot
    from bioviewer.gui.window import MainWindow

    sys.setswitchinterval(SWITCH_SECONDS)
    application = QApplication(["bioviewer"])
    application.setStyle("Fusion")
    window = MainWindow()
    if settings:
        window.session.survey.tuning.insist(settings)
    window.show()
    if demo:
        window.session.open_demo()
    elif video:
        window.session.open(video, fps)
    if screenshot:
        save_screenshot(window, screenshot)
        return
    # Closing properly saves the labels. Python only sees a signal when it runs, hence the timer.
    # The handler can run in the middle of any slot or painting, so it leaves the closing to the event loop.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: QTimer.singleShot(0, window, window.close))
    pulse = QTimer(interval=250)
    pulse.timeout.connect(lambda: None)
    pulse.start()
    application.exec()
