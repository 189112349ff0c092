"""The mask tools."""

from functools import partial

import numpy as np

from bioviewer.following.outline import first_mask
from bioviewer.gui.actions.command import Command, Menu, Submenu
from bioviewer.gui.models.display import Switch
from bioviewer.gui.models.masking import MaskTool
from bioviewer.gui.models.session import Session
from bioviewer.labels import edits
from bioviewer.labels.mask import Mask

SIZING = "Ctrl+scroll changes its size; Escape puts it down."
TOOLS = {
    MaskTool.POLYGON: (
        "Shift+P",
        "vector-polygon",
        "Click the corners, then the first again. Begin with the right button to cut out.",
    ),
    MaskTool.BRUSH: ("Shift+B", "brush", f"Drag to paint; the right button erases. {SIZING}"),
    MaskTool.ERASER: ("Shift+E", "eraser", f"Drag to erase. {SIZING}"),
}


def commands(session: Session) -> Menu:
    labelling, masking = session.labelling, session.masking

    def has_mask() -> bool:
        return bool(labelling.selected and labelling.selected.at(session.playback.frame).mask)

    def tool_command(tool: MaskTool) -> Command:
        return Command(
            tool,
            tool.title(),
            partial(_take, session, tool),
            TOOLS[tool][:1],
            TOOLS[tool][1],
            tip=f"Mask {tool}",
            enabled=lambda: labelling.labels,
            checked=lambda: masking.tool is tool,
        )

    menu = [
        Command(
            "first_mask",
            "Mask from the box",
            partial(_outline, session),
            ("Shift+M",),
            "auto-fix",
            enabled=lambda: labelling.selected,
        ),
        *map(tool_command, MaskTool),
        Command("remove_mask", "Remove this frame's mask", partial(_remove, session), enabled=has_mask),
    ]
    return [Submenu("Mask", menu)]


def _take(session: Session, tool: MaskTool, on: bool) -> None:
    session.display.set(Switch.DRAWING, False)
    session.masking.take(tool if on else None)
    if on:
        session.display.set(Switch.LABELS, True)
        session.notice.emit(TOOLS[tool][2])


def _outline(session: Session) -> None:
    video, selected, frame = session.video, session.labelling.selected, session.playback.frame
    assert video and selected

    def work() -> Mask | None:
        with video.reader() as reader:
            return Mask.of(first_mask(reader.picture(frame), np.array(selected.at(frame).box)))

    def done(mask: Mask | None) -> None:
        labels = session.labelling.labels
        if session.video is video and labels and (track := labels.track(selected.id)):
            session.labelling.edit("mask from box", edits.set_mask(labels, track, frame, mask))

    session.run("Outlining…", work, done)


def _remove(session: Session) -> None:
    labels, track = session.labelling.labels, session.labelling.selected
    assert labels and track
    session.labelling.edit("remove mask", edits.set_keyframe(labels, track, session.playback.frame, mask=None))
