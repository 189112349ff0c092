"""The Play menu."""

import re
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QInputDialog, QWidget

from bioviewer.gui.actions.command import Command, Menu
from bioviewer.gui.models.session import Session
from bioviewer.video import Video

SPEEDS = (0.1, 0.25, 0.5, 1, 2, 4, 8)
JUMP = 10  # frames


def commands(session: Session, window: QWidget) -> Menu:
    playback = session.playback
    menu = [
        Command(
            "play",
            "Play",
            playback.play,
            ("Space",),
            "play",
            tip="Play or pause",
            checked=lambda: playback.request.playing,
            checked_icon="pause",
        ),
        Command(
            "loop",
            "Loop",
            lambda on: playback.change(loop=on),
            ("L",),
            "repeat",
            checked=lambda: playback.request.loop,
        ),
        Command("slower", "Slower", partial(_change_speed, session, -1), ("<",)),
        Command("faster", "Faster", partial(_change_speed, session, 1), (">",)),
        None,
        Command("step_back", "Previous frame", partial(playback.step, -1), ("Left", "D"), "chevron-left"),
        Command("step_forward", "Next frame", partial(playback.step, 1), ("Right", "F"), "chevron-right"),
        Command("jump_back", f"Back {JUMP} frames", partial(playback.step, -JUMP), ("Shift+Left", "C")),
        Command("jump_forward", f"Forward {JUMP} frames", partial(playback.step, JUMP), ("Shift+Right", "V")),
        Command("go_to", "Go to frame or time…", partial(_go_to, session, window), ("G",)),
        None,
        Command(
            "previous_detection",
            "Previous detection",
            partial(_to_detection, session, -1),
            (",",),
            "skip-previous",
        ),
        Command("next_detection", "Next detection", partial(_to_detection, session, 1), (".",), "skip-next"),
        Command("previous_keyframe", "Previous keyframe", partial(_to_keyframe, session, -1), ("E",)),
        Command("next_keyframe", "Next keyframe", partial(_to_keyframe, session, 1), ("R",)),
    ]
    return [command and replace(command, enabled=lambda: session.video) for command in menu]


def frame_named(words: str, video: Video) -> int | None:
    """The frame for "120", or for a time such as "4.5 s", "1:05" or "1:02:03.5"."""
    words = words.strip().lower().replace(",", ".")
    if words.isdecimal():
        return int(words)
    if not re.fullmatch(r"(\d+:){0,2}\d+(\.\d*)?\s*s?", words):
        return None
    parts = words.rstrip("s").split(":")
    # The clock rounds to hundredths, and typing what it shows must give that frame.
    return video.frame_at(sum(float(part) * 60**power for power, part in enumerate(reversed(parts))) + 0.005)


def _go_to(session: Session, window: QWidget) -> None:
    words, given = QInputDialog.getText(window, "Go to", "A frame (120) or a time (1:05.2, or 4 s):")
    if given and session.video:
        if (frame := frame_named(words, session.video)) is None:
            session.notice.emit(f"“{words}” is neither a frame nor a time.")
        else:
            session.playback.seek(frame)


def _change_speed(session: Session, by: int) -> None:
    position = SPEEDS.index(session.playback.request.speed) + by
    session.playback.change(speed=SPEEDS[min(max(position, 0), len(SPEEDS) - 1)])


def _to_detection(session: Session, direction: int) -> None:
    detections, onsets = session.detections, session.detections.onsets()
    if not detections.analysis:
        return
    found = detections.analysis.candidates
    # Several detections can begin in one frame; the selection tells which of them have been visited.
    here = (session.playback.wanted, detections.selected or 0)
    places = list(zip(found.frame[onsets].tolist(), found.track[onsets].tolist(), strict=True))[::direction]
    place = next((place for place in places if (place > here if direction > 0 else place < here)), None)
    if place is None:
        session.notice.emit(f"No {'later' if direction > 0 else 'earlier'} detection.")
    else:
        session.playback.seek(place[0])
        detections.select(place[1])


def _to_keyframe(session: Session, direction: int) -> None:
    labels, selected = session.labelling.labels, session.labelling.selected
    tracks = [selected] if selected else labels.tracks if labels else []
    distances = [
        (key.frame - session.playback.wanted) * direction
        for track in tracks
        for key in track.keyframes
        if key.is_anchor
    ]
    session.playback.step(direction * min((distance for distance in distances if distance > 0), default=0))
