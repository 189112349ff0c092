"""The Track menu: everything done to the selected track."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QWidget

from bioviewer.gui.actions import boxes, masks
from bioviewer.gui.actions.command import Command, Menu
from bioviewer.gui.dialogs.details import Details
from bioviewer.gui.models.session import Session
from bioviewer.gui.wording import track_title
from bioviewer.labels import edits, splicing
from bioviewer.labels.model import Labels
from bioviewer.labels.stretches import least_sure
from bioviewer.labels.track import Track

MOST_PARTNERS = 12


def commands(session: Session, window: QWidget) -> Menu:
    def on_track(name: str, title: str, run: Callable[..., None], *keys: str, **rest: Any) -> Command:
        def go() -> None:
            run(session, session.labelling.labels, session.labelling.selected, session.playback.frame)

        return Command(name, title, go, keys, enabled=lambda: session.labelling.selected, **rest)

    def has_tracks() -> bool:
        return bool(session.labelling.labels and session.labelling.labels.tracks)

    session.following.finished.connect(partial(_point_to_doubt, session))
    return [
        Command("previous_track", "Previous track", partial(_step, session, -1), ("Alt+Up",), enabled=has_tracks),
        Command("next_track", "Next track", partial(_step, session, 1), ("Alt+Down",), enabled=has_tracks),
        None,
        on_track("keyframe", "Add or remove keyframe", _toggle_keyframe, "K", icon="rhombus-outline"),
        on_track("outside", "Absent or present from here", _toggle_outside, "O", icon="eye-off-outline"),
        on_track("occluded", "Occluded or clear from here", _toggle_occluded, "Q", icon="circle-half-full"),
        *boxes.commands(session),
        None,
        Command(
            "following",
            "Follow the object after each edit",
            session.following.turn,
            icon="target",
            short="Follow",
            tip="Boxes between keyframes follow the object; when off, they move in straight lines",
            checked=lambda: session.following.is_on,
        ),
        on_track("follow", "Follow from this frame", _follow, "Shift+F"),
        on_track("least_sure", "Go to the least sure frame", _to_least_sure, "Shift+U", icon="help-rhombus-outline"),
        None,
        *masks.commands(session),
        None,
        on_track("split", "Split at this frame", _split, "X", icon="content-cut"),
        on_track("merge", "Merge with…", partial(_offer_merges, window), "M", icon="call-merge"),
        on_track("duplicate", "Duplicate track", _duplicate, "Ctrl+D"),
        on_track("details", "Species, mode and notes…", partial(_describe, window), "Shift+I", icon="pencil-outline"),
        on_track("delete_track", "Delete track", _delete, "Delete", "Backspace", icon="trash-can-outline"),
    ]


def _step(session: Session, by: int) -> None:
    labels, selected = session.labelling.labels, session.labelling.selected
    assert labels
    ids = [track.id for track in labels.tracks]
    session.show_track(labels.tracks[(ids.index(selected.id) + by) % len(ids) if selected else min(by, 0)])


def _toggle_keyframe(session: Session, labels: Labels, track: Track, frame: int) -> None:
    if not (track.has_keyframe(frame) and track.at(frame).is_anchor):
        session.labelling.edit("add keyframe", edits.set_keyframe(labels, track, frame, outside=False))
        session.following.corrected(frame)
        return
    session.labelling.edit("remove keyframe", edits.delete_keyframe(labels, track, frame))
    anchors = [key.frame for key in track.keyframes if key.is_anchor and key.frame != frame]
    earlier = [anchor for anchor in anchors if anchor < frame]
    if anchors and not all(key.is_anchor for key in track.keyframes):
        session.following.corrected(earlier[-1] if earlier else anchors[0])


def _toggle_outside(session: Session, labels: Labels, track: Track, frame: int) -> None:
    was_absent = track.at(frame).outside
    session.labelling.edit("toggle absent", edits.set_keyframe(labels, track, frame, outside=not was_absent))


def _toggle_occluded(session: Session, labels: Labels, track: Track, frame: int) -> None:
    was_occluded = track.at(frame).occluded
    session.labelling.edit("toggle occluded", edits.set_keyframe(labels, track, frame, occluded=not was_occluded))


def _follow(session: Session, labels: Labels, track: Track, frame: int) -> None:
    session.labelling.step("follow", edits.set_keyframe(labels, track, frame, outside=False))
    assert session.labelling.selected
    session.following.follow(session.labelling.selected, frame, beyond_ends=True)


def _to_least_sure(session: Session, labels: Labels, track: Track, frame: int) -> None:
    if key := least_sure(labels, track):
        session.playback.step(key.frame - session.playback.wanted)
        session.notice.emit("Drag the box if it is wrong, or press K if it is right.")
    else:
        session.notice.emit("This track has no followed box left to check.")


def _point_to_doubt(session: Session) -> None:
    labels, track = session.labelling.labels, session.labelling.selected
    if labels and track and not session.busy and (key := least_sure(labels, track)):
        span = f"frames {track.first_frame}–{track.last_frame}"
        session.notice.emit(f"Followed over {span}. Least sure at frame {key.frame}: Shift+U goes there.")


def _split(session: Session, labels: Labels, track: Track, frame: int) -> None:
    if splicing.can_split(track, frame):
        session.labelling.edit("split track", splicing.split(labels, track, frame))
        session.labelling.select(edits.next_id(labels))
    else:
        session.notice.emit("A split needs boxes both before this frame and from it on.")


def _offer_merges(window: QWidget, session: Session, labels: Labels, track: Track, frame: int) -> None:
    def merge(identity: int) -> None:
        now = session.labelling.labels  # following may have added boxes meanwhile
        if now and (own := now.track(track.id)) and (other := now.track(identity)):
            session.labelling.edit("merge tracks", splicing.merge(now, own, other))

    if not (partners := splicing.merge_partners(labels, track)):
        session.notice.emit("There is no other track to merge with.")
        return
    menu = QMenu(window)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    for number, other in enumerate(partners):
        into = menu if number < MOST_PARTNERS else menu.findChild(QMenu) or menu.addMenu("More")
        into.addAction("Merge with " + track_title(other).replace("&", "&&"), partial(merge, other.id))
    menu.setActiveAction(menu.actions()[0])
    menu.popup(window.mapToGlobal(window.rect().center()) - menu.rect().center())


def _duplicate(session: Session, labels: Labels, track: Track, frame: int) -> None:
    session.labelling.edit("duplicate track", edits.copy_track(labels, track))
    session.labelling.select(edits.next_id(labels))


def _describe(window: QWidget, session: Session, labels: Labels, track: Track, frame: int) -> None:
    Details(session, track, window).open()


def _delete(session: Session, labels: Labels, track: Track, frame: int) -> None:
    session.labelling.edit("delete track", edits.delete_track(labels, track))
