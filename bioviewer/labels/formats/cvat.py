"""CVAT for video 1.1. `cvat_reading` has the other direction."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.sax.saxutils import escape

from bioviewer.files import replacing
from bioviewer.labels.formats.export import Export, details_of, rows_of
from bioviewer.labels.formats.reading import DETAILS
from bioviewer.labels.track import Keyframe, Track
from bioviewer.vocabulary import Category

ID = "bioviewer_id"  # CVAT renumbers tracks


def write(export: Export, path: Path) -> None:
    with replacing(path) as draft, draft.open("w", encoding="utf-8") as file:
        file.write(f'<?xml version="1.0" encoding="utf-8"?>\n<annotations>\n<version>1.1</version>\n{_meta(export)}\n')
        for done, track in enumerate(export.labels.tracks):
            export.tick(done / len(export.labels.tracks))
            file.write(f'<track id="{track.id}" label="{track.category}" source="manual">\n')
            file.writelines(_shapes(track, export))
            file.write("</track>\n")
        file.write("</annotations>\n")


def _meta(export: Export) -> str:
    """CVAT drops attributes that are not declared."""
    video = export.labels.video
    declared = "".join(
        f"<attribute><name>{name}</name><mutable>{name in ('category', 'origin')}</mutable>"
        "<input_type>text</input_type><default_value></default_value><values></values></attribute>"
        for name in (ID, "category", "origin", *DETAILS)
    )
    labels = "\n".join(f"<label><name>{one}</name><attributes>{declared}</attributes></label>" for one in Category)
    size = f"<original_size><width>{video.width}</width><height>{video.height}</height></original_size>"
    return (
        f"<meta><task><name>{_text(video.name)}</name><size>{video.frames}</size><mode>interpolation</mode>"
        f"<start_frame>0</start_frame><stop_frame>{video.frames - 1}</stop_frame><frame_filter></frame_filter>\n"
        f"<labels>\n{labels}\n</labels>\n{size}<source>{_text(video.name)}</source></task></meta>"
    )


def _shapes(track: Track, export: Export) -> Iterator[str]:
    keys = {key.frame for key in track.keyframes}
    # An attribute can change only on a keyframe, and CVAT holds the last box until an outside one.
    keys.update(frame for frame, _ in track.category_changes if track.first_frame < frame < track.last_frame)
    if not track.keyframes[-1].outside and track.last_frame + 1 < export.labels.video.frames:
        keys.add(track.last_frame + 1)
    states = {} if export.keyframes else {row.frame: row.state for row in rows_of(track, False)}
    for frame in sorted(keys.union(states)):
        state = states.get(frame) or track.at(frame)
        is_outside = isinstance(state, Keyframe) and state.outside
        x, y, width, height = state.box
        flags = f'keyframe="{frame in keys:d}" outside="{is_outside:d}" occluded="{state.occluded:d}"'
        corners = f'xtl="{x:.2f}" ytl="{y:.2f}" xbr="{x + max(width, 0.02):.2f}" ybr="{y + max(height, 0.02):.2f}"'
        attributes = ""
        if frame in keys:  # the only shapes that CVAT imports
            values = {ID: str(track.id), "origin": state.origin, **details_of(track)}
            values |= {"category": track.category_at(frame)} if track.category_changes else {}
            attributes = "".join(f'<attribute name="{k}">{_text(value)}</attribute>' for k, value in values.items())
        yield f'<box frame="{frame}" {flags} {corners} z_order="0">{attributes}</box>\n'


def _text(text: str) -> str:
    return escape(re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", "\ufffd", text), {"\r": "&#13;"})


def remarks(export: Export) -> list[str]:
    return ["Without the video, the file gives its size as 1×1 and ends with the last box."] * (not export.has_size)


def recognises(head: str) -> bool:
    return head.lstrip().startswith("<") and "<annotations" in head
