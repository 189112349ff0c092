"""Masks as DAVIS and CAD publish them: `00000.png`, with an object's number at each pixel."""

from bisect import bisect_left
from operator import attrgetter
from pathlib import Path

import numpy as np
from PIL import Image

from bioviewer.errors import LabelError
from bioviewer.labels.formats import pixels
from bioviewer.labels.formats.export import Export, Row
from bioviewer.labels.formats.folders import replacing_folder
from bioviewer.labels.formats.losses import about_frames, tally
from bioviewer.labels.formats.pixels import VOID
from bioviewer.labels.formats.reading import Reading
from bioviewer.labels.mask import Mask
from bioviewer.labels.track import Keyframe

# PASCAL VOC's: an index's bits are dealt out to red, green and blue in turn, from their top bit down.
PALETTE = [sum((n >> 3 * bit + part & 1) << 7 - bit for bit in range(3)) for n in range(256) for part in range(3)]


def write(export: Export, folder: Path) -> None:
    tracks, (width, height) = export.labels.tracks, export.size
    numbers = {track.id: track.id if _ids_fit(export) else place for place, track in enumerate(tracks, 1)}
    masked = {track.id: [key for key in track.keyframes if key.mask] for track in tracks}
    with replacing_folder(folder) as draft:
        for frame, rows in export.whole_frames(export.known_frames()):
            ids = np.zeros((height, width), np.uint8)
            for row in sorted(rows, key=lambda row: (bool(row.state.mask), -row.state.box[2] * row.state.box[3])):
                _paint(ids, numbers[row.track.id], row, masked[row.track.id])
            image = Image.fromarray(ids)
            image.putpalette(PALETTE)
            image.save(draft / f"{frame:05d}.png")


def _paint(ids: np.ndarray, number: int, row: Row, masked: list[Keyframe]) -> None:
    """With its own mask, else with the track's nearest stretched to its box, else as that box."""
    x, y, width, height = row.state.box
    mask: Mask | None = row.state.mask
    if not mask and masked and width * height <= 4 * ids.size:
        place = bisect_left(masked, row.frame, key=attrgetter("frame"))
        nearest = min(masked[max(place - 1, 0) : place + 1], key=lambda key: abs(key.frame - row.frame))
        mask = nearest.mask and nearest.mask.carried(nearest.box, row.state.box)
    if mask:
        ids[mask.pixels(*ids.shape[::-1])] = number
    else:
        left, top, right, bottom = (max(round(edge), 0) for edge in (x, y, x + width, y + height))
        ids[top:bottom, left:right] = number


def _ids_fit(export: Export) -> bool:
    return all(track.id < VOID for track in export.labels.tracks)


def remarks(export: Export) -> list[str]:
    tracks = export.labels.tracks
    if len(tracks) >= VOID:
        raise LabelError(f"A DAVIS mask can tell {VOID - 1} objects apart, but there are {len(tracks):,} tracks.")
    masks = [sum(bool(key.mask) for key in track.keyframes) for track in tracks]
    partly = sum(0 < n <= track.last_frame - track.first_frame for n, track in zip(masks, tracks, strict=True))
    said = tally("Tracks without a mask, which are drawn as filled boxes", masks.count(0))
    said += tally("Tracks whose nearest mask is stretched to their box where they have none", partly)
    said += ["Objects are numbered afresh from 1, as a pixel holds no id above 254."] * (not _ids_fit(export))
    return (
        said + ["Where objects overlap, the smaller one hides the larger."] * (len(tracks) > 1) + about_frames(export)
    )


def recognises(head: str) -> bool:
    return head.startswith("\N{REPLACEMENT CHARACTER}PNG")


def files_in(folder: Path) -> list[Path]:
    return sorted(folder.glob("[!.]*.[pP][nN][gG]"))


def read(path: Path, reading: Reading) -> None:
    files = files_in(path) if path.is_dir() else [path]
    if not files:
        raise LabelError(f"{path.name} holds no PNG masks.")
    reading.name = files[0].resolve().parent.name
    for file, frame in zip(files, reading.frames_named([file.name for file in files]), strict=True):
        ids = pixels.read_ids(file)
        reading.set_size(ids.shape[1], ids.shape[0])
        reading.checked.add(frame)
        for number in (np.flatnonzero(np.bincount(ids.ravel())[1:]) + 1).tolist():
            reading.count_mask(ids.size // 16, 0)  # a pass over the image, which is much quicker than listing runs
            if number == VOID:
                reading.skipped["void regions"] += 1
            elif mask := pixels.mask_of(ids == number, reading):
                reading.add(frame, number, pixels.box_of(mask), mask=mask)
