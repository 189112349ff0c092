"""Nudging, copying and pasting the selected box from the keyboard."""

from functools import partial

from bioviewer.gui.actions.command import Command, Menu, Submenu
from bioviewer.gui.models.session import Session
from bioviewer.labels import edits
from bioviewer.labels.track import Keyframe, Origin
from bioviewer.vocabulary import Category

NUDGES = {
    "Left": ("Ctrl+Left", (-1, 0, 0, 0)),
    "Right": ("Ctrl+Right", (1, 0, 0, 0)),
    "Up": ("Ctrl+Up", (0, -1, 0, 0)),
    "Down": ("Ctrl+Down", (0, 1, 0, 0)),
    "Narrower": ("Ctrl+Shift+Left", (0, 0, -1, 0)),
    "Wider": ("Ctrl+Shift+Right", (0, 0, 1, 0)),
    "Shorter": ("Ctrl+Shift+Up", (0, 0, 0, -1)),
    "Taller": ("Ctrl+Shift+Down", (0, 0, 0, 1)),
}


def commands(session: Session) -> Menu:
    labelling, playback = session.labelling, session.playback
    clipboard: list[tuple[Category, Keyframe]] = []

    def copy() -> None:
        assert labelling.selected
        clipboard[:] = [(labelling.selected.category_at(playback.frame), labelling.selected.at(playback.frame))]

    def paste() -> None:
        (category, copied), frame = clipboard[0], playback.frame
        shape = {"box": copied.box, "mask": copied.mask, "outside": False, "origin": Origin.DRAWN}
        if labelling.labels and labelling.selected:
            labelling.edit("paste box", edits.set_keyframe(labelling.labels, labelling.selected, frame, **shape))
        else:
            labelling.add("paste box", category, [Keyframe.model_validate(shape | {"frame": frame})])
        session.following.corrected(frame)

    nudges = [
        Command(
            f"nudge_{title.lower()}", title, partial(_nudge, session, by), (key,), enabled=lambda: labelling.selected
        )
        for title, (key, by) in NUDGES.items()
    ]
    return [
        Submenu("Nudge the box", nudges),
        Command("copy_box", "Copy box", copy, ("Ctrl+C",), enabled=lambda: labelling.selected),
        Command("paste_box", "Paste box", paste, ("Ctrl+V",), enabled=lambda: clipboard and labelling.labels),
    ]


def _nudge(session: Session, by: tuple[int, ...]) -> None:
    labels, track, frame = session.labelling.labels, session.labelling.selected, session.playback.frame
    assert labels and track
    x, y, width, height = (round(value + step, 2) for value, step in zip(track.at(frame).box, by, strict=True))
    box = (x, y, max(width, 1), max(height, 1))
    session.labelling.edit("nudge box", edits.set_keyframe(labels, track, frame, box=box, outside=False))
    session.following.corrected(frame)
