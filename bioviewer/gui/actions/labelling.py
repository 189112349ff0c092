"""The Label menu."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QWidget

from bioviewer.gui.actions import camera
from bioviewer.gui.actions.command import Command, Menu, Submenu, undo_commands
from bioviewer.gui.dialogs.comparison import compare_with_file
from bioviewer.gui.dialogs.legend import Legend
from bioviewer.gui.models.display import Switch
from bioviewer.gui.models.session import Session
from bioviewer.gui.wording import CATEGORIES
from bioviewer.labels import edits
from bioviewer.vocabulary import Category
from bioviewer.wording import counted


def commands(session: Session, window: QWidget) -> Menu:
    labelling, stack, playback = session.labelling, session.labelling.undo_stack, session.playback

    def can_label() -> bool:
        return labelling.labels is not None

    def can_review() -> bool:
        # Until then an object's track may still grow.
        return bool(can_label() and session.detections.analysis and session.detections.progress is None)

    def category_command(category: Category) -> Command:
        key, name, meaning = CATEGORIES[category]
        return Command(
            category,
            name,
            lambda _: labelling.choose_category(category, playback.frame),
            (key,),
            tip=meaning,
            enabled=can_label,
            checked=lambda: current_category(session) is category,
        )

    def change_command(category: Category) -> Command:
        return Command(
            f"{category}_from_here",
            CATEGORIES[category].name,
            lambda: labelling.choose_category(category, playback.frame, onward=True),
            (f"Ctrl+{category.number}",),
            enabled=lambda: labelling.selected,
        )

    return [
        *undo_commands(stack, session.notice.emit),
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
        Command(
            "reject",
            "Reject detection",
            partial(_reject, session),
            ("Shift+R",),
            "close-thick",
            "Reject",
            "Turn down the selected object, or else the best detection in this frame; again to take that back",
            enabled=lambda: can_label() and session.detections.analysis,
        ),
        Command(
            "accept_all",
            "Accept all detections",
            partial(_accept_all, session),
            ("Shift+A",),
            "check-all",
            tip="Accept every object above the threshold that is not rejected",
            enabled=can_review,
        ),
        Command("deselect", "Deselect", partial(_deselect, session), ("Escape",), enabled=lambda: session.video),
        None,
        *map(category_command, Category),
        Submenu("From this frame on", list(map(change_command, Category))),
        Submenu("Camera motion", camera.commands(session)),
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
            lambda: bool(labelling.labels and labelling.labels.is_checked(playback.frame)),
            "checkbox-marked",
        ),
        Command(
            "checked_so_far", "Checked up to here", partial(_check_so_far, session), ("Ctrl+J",), enabled=can_label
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
            "compare", "Compare with another's labels…", partial(compare_with_file, session, window), enabled=can_label
        ),
        Command("legend", "What the labels mean", lambda: Legend(window).show(), ("F2",), "help-circle-outline"),
    ]


def current_category(session: Session) -> Category:
    track = session.labelling.selected
    return track.category_at(session.playback.frame) if track else session.labelling.category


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


def _check_so_far(session: Session) -> None:
    """From the last checked frame before this one."""
    labels, frame = session.labelling.labels, session.playback.frame
    assert labels
    first = max((min(last, frame) for first, last in labels.checked if first < frame), default=0)
    session.labelling.edit("check frames", edits.set_checked(labels, first, frame, True))


def _check_all(session: Session, on: bool) -> None:
    labels = session.labelling.labels
    assert labels
    session.labelling.edit("check all frames", edits.set_checked(labels, 0, labels.video.frames - 1, on))


def _deselect(session: Session) -> None:
    session.display.set(Switch.DRAWING, False)
    if session.masking.tool:
        session.masking.take(None)
    else:
        session.labelling.select(None)
        session.detections.select(None)


def _meant(session: Session) -> int | None:
    """The selected object, or else the best detection in this frame that has no verdict yet."""
    selected = session.detections.selected
    if selected and selected <= len(session.detections.best_scores):
        return selected
    return next(filter(session.reviewing.is_open, session.reviewing.detected_at(session.playback.frame)), None)


def _offer_next(session: Session) -> None:
    """Select an open detection, in this frame if there is one, so that it is seen before it is accepted."""
    detections, reviewing = session.detections, session.reviewing
    assert detections.analysis
    found, onsets = detections.analysis.candidates, detections.onsets()
    onsets = np.roll(onsets, -np.searchsorted(found.frame[onsets], session.playback.frame))
    here = [(session.playback.frame, track) for track in reviewing.detected_at(session.playback.frame)]
    for frame, track in (*here, *zip(found.frame[onsets].tolist(), found.track[onsets].tolist(), strict=True)):
        if reviewing.is_open(track):
            session.playback.play(False)
            session.playback.seek(frame)
            session.labelling.select(None)
            detections.select(track)
            return session.notice.emit(f"Object #{track} is next: A accepts it, and Shift+R rejects it.")
    session.notice.emit("No detection is left. N draws a box, and Shift+J marks the video checked.")


def _accept(session: Session) -> None:
    labelling, track = session.labelling, _meant(session)
    assert labelling.labels
    if not track or session.reviewing.is_labelled(track):
        return _offer_next(session)
    labelling.edit("accept detection", labels := session.reviewing.accepted(labelling.labels, track))
    labelling.select(labels.tracks[-1].id)
    session.detections.select(None)  # or a Shift+R meant for the next would reject this one
    session.display.set(Switch.LABELS, True)
    session.notice.emit(f"Accepted object #{track} as track {labels.tracks[-1].id}.")


def _reject(session: Session) -> None:
    if not (track := _meant(session)):
        return _offer_next(session)
    session.reviewing.toggle_rejected(track)
    session.notice.emit(f"Object #{track} is {'' if track in session.reviewing.rejected else 'no longer '}rejected.")


def _accept_all(session: Session) -> None:
    labels, tracks = session.labelling.labels, list(filter(session.reviewing.is_open, session.reviewing.detected()))
    assert labels
    for track in tracks:
        labels = session.reviewing.accepted(labels, track)
    session.labelling.edit("accept all detections", labels)
    session.display.set(Switch.LABELS, True)
    session.notice.emit(f"Accepted {counted(len(tracks), 'object')}.")
