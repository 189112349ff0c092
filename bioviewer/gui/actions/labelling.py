"""The Label menu."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QWidget

from bioviewer.gui.actions.command import Command, Menu
from bioviewer.gui.models.display import Switch
from bioviewer.gui.models.session import Session
from bioviewer.gui.wording import CATEGORIES
from bioviewer.labels import edits
from bioviewer.labels.model import Origin, Track
from bioviewer.vocabulary import Category


def commands(session: Session, window: QWidget) -> Menu:
    labelling, stack = session.labelling, session.labelling.undo_stack

    def can_label() -> bool:
        return labelling.labels is not None

    def selected() -> Track | None:
        return labelling.selected

    def category_command(category: Category) -> Command:
        key, name, meaning = CATEGORIES[category]
        return Command(
            category,
            name,
            lambda _: labelling.choose_category(category),
            (key,),
            tip=meaning,
            enabled=can_label,
            checked=lambda: (labelling.selected or labelling).category is category,
        )

    return [
        Command("undo", "Undo", stack.undo, ("Ctrl+Z",), "undo", enabled=stack.canUndo),
        Command("redo", "Redo", stack.redo, ("Ctrl+Shift+Z", "Ctrl+Y"), "redo", enabled=stack.canRedo),
        None,
        Command(
            "new_box",
            "New box",
            partial(_start_drawing, session),
            ("N",),
            "vector-square-plus",
            tip="Draw a new box",
            enabled=can_label,
            checked=lambda: Switch.DRAWING in session.display and Switch.IGNORING not in session.display,
        ),
        Command(
            "accept",
            "Accept detection",
            partial(_accept, session),
            ("A",),
            "check-bold",
            "Accept",
            "Turn the selected object, or else the best detection in this frame, into a labelled track",
            enabled=lambda: can_label() and session.detections.analysis,
        ),
        Command("deselect", "Deselect", partial(_deselect, session), ("Escape",), enabled=lambda: session.video),
        None,
        *map(category_command, Category),
        None,
        Command(
            "checked",
            "This frame is checked",
            partial(_check_frame, session),
            ("J",),
            "checkbox-blank-outline",
            "Checked",
            "Everything in this frame is labelled. Only checked frames count in an evaluation",
            can_label,
            lambda: bool(labelling.labels and labelling.labels.is_checked(session.playback.frame)),
            "checkbox-marked",
        ),
        Command(
            "all_checked",
            "All frames are checked",
            partial(_check_all, session),
            ("Shift+J",),
            "checkbox-multiple-blank-outline",
            "All",
            "Everything in this video is labelled",
            can_label,
            lambda: bool(labelling.labels and labelling.labels.checked == ((0, labelling.labels.video.frames - 1),)),
            "checkbox-multiple-marked",
        ),
        None,
        Command(
            "keyframe",
            "Add or remove keyframe",
            partial(_toggle_keyframe, session),
            ("K",),
            "rhombus-outline",
            enabled=selected,
        ),
        Command(
            "outside",
            "Absent or present from here",
            partial(_toggle, session, "outside"),
            ("O",),
            "eye-off-outline",
            enabled=selected,
        ),
        Command(
            "occluded",
            "Occluded or clear from here",
            partial(_toggle, session, "occluded"),
            ("Q",),
            "circle-half-full",
            enabled=selected,
        ),
        Command(
            "delete_track",
            "Delete track",
            partial(_delete, session),
            ("Delete", "Backspace"),
            "trash-can-outline",
            enabled=selected,
        ),
    ]


def _start_drawing(session: Session, on: bool) -> None:
    if on:
        session.playback.play(False)
        session.labelling.select(None)
        session.display.set(Switch.LABELS, True)
        session.notice.emit("Drag a box on the picture. Keys 1 to 6 give its category.")
    session.display.set(Switch.IGNORING, False)
    session.display.set(Switch.DRAWING, on)


def _check_frame(session: Session, on: bool) -> None:
    labels, frame = session.labelling.labels, session.playback.frame
    assert labels
    session.labelling.edit("check frame", edits.set_checked(labels, frame, frame, on))


def _check_all(session: Session, on: bool) -> None:
    labels = session.labelling.labels
    assert labels
    session.labelling.edit("check all frames", edits.set_checked(labels, 0, labels.video.frames - 1, on))


def _deselect(session: Session) -> None:
    session.display.set(Switch.DRAWING, False)
    session.labelling.select(None)
    session.detections.select(None)


def _accept(session: Session) -> None:
    detections, labelling = session.detections, session.labelling
    assert detections.analysis and detections.scores and labelling.labels
    found, scores = detections.analysis.candidates, detections.scores
    here = detections.rows_at(session.playback.frame)
    here = here[scores.detected[here]]
    tracks = [detections.selected] if detections.selected else found.track[here[np.argsort(-scores.score[here])]]
    for track in tracks:
        rows = found.rows_of(int(track))
        if rows.start == rows.stop:
            continue
        keyframes = edits.few_keyframes(found.frame[rows], found.box[rows], Origin.ACCEPTED)
        if all(label.keyframes != tuple(keyframes) for label in labelling.labels.tracks):
            category = detections.analysis.suggested_category(int(track), scores) or labelling.category
            labelling.add("accept detection", category, keyframes)
            session.display.set(Switch.LABELS, True)
            session.notice.emit(f"Accepted object #{track}, with {len(keyframes)} keyframes.")
            return
    session.notice.emit("That is already accepted." if len(tracks) else "Select an object to accept.")


def _toggle_keyframe(session: Session) -> None:
    labels, track, frame = session.labelling.labels, session.labelling.selected, session.playback.frame
    assert labels and track
    if track.has_keyframe(frame):
        session.labelling.edit("remove keyframe", edits.delete_keyframe(labels, track, frame))
    else:
        session.labelling.edit("add keyframe", edits.set_keyframe(labels, track, frame, outside=False))


def _toggle(session: Session, flag: str) -> None:
    labels, track, frame = session.labelling.labels, session.labelling.selected, session.playback.frame
    assert labels and track
    flipped = {flag: not getattr(track.at(frame), flag)}
    session.labelling.edit(f"toggle {flag}", edits.set_keyframe(labels, track, frame, **flipped))


def _delete(session: Session) -> None:
    labels, track = session.labelling.labels, session.labelling.selected
    assert labels and track
    session.labelling.edit("delete track", edits.delete_track(labels, track))
