"""A picture of the window at its best detection."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer

from bioviewer.errors import BioviewerError
from bioviewer.gui.window import USUAL_SIZE, MainWindow


def save_screenshot(window: MainWindow, path: Path) -> None:
    session, problems = window.session, list[str]()
    detections, playback = session.detections, session.playback
    session.problem.connect(problems.append)
    session.rate_needed.disconnect()
    session.rate_needed.connect(lambda _: problems.append("A folder of images needs --fps."))
    window.showNormal()
    window.resize(USUAL_SIZE)
    _wait_until(lambda: not session.busy and detections.progress is None and window.survey.is_idle)
    if detections.analysis and detections.scores and len(detections.scores.score):
        found = detections.analysis.candidates
        detections.select(track := 1 + int(detections.best_scores.argmax()))
        frames = found.frame[found.rows_of(track)]
        playback.seek(frames[len(frames) // 2])
    _wait_until(
        lambda: bool(problems or not session.video or (playback.shown and playback.shown.request is playback.request))
    )
    saved = not problems and window.grab().save(str(path))
    session.close()
    if not saved:
        raise BioviewerError(problems[0] if problems else f"{path} cannot be written as an image.")


def _wait_until(condition: Callable[[], bool]) -> None:
    loop, timer = QEventLoop(), QTimer(interval=50)
    timer.timeout.connect(lambda: loop.quit() if condition() else None)
    timer.start()
    loop.exec()
