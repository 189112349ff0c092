"""bioviewer's own label file, which carries everything."""

from pathlib import Path

from bioviewer.errors import LabelError
from bioviewer.files import write_bytes
from bioviewer.labels.formats import limits
from bioviewer.labels.formats.export import Export
from bioviewer.labels.formats.reading import Reading
from bioviewer.labels.storage import LabelStore, LabelWriter, read_labels


def write(export: Export, path: Path) -> None:
    if not export.labels.video.fingerprint:
        raise LabelError("A bioviewer label file belongs to one video; give that with --video.")
    write_bytes(path, LabelWriter()(export.labels))


def recognises(text: str) -> bool:
    return text.lstrip().startswith("{") and '"bioviewer-labels"' in text


def read(path: Path, reading: Reading) -> None:
    labels = read_labels(path)
    reading.set_size(labels.video.width, labels.video.height)
    for mask in (key.mask for track in labels.tracks for key in track.keyframes if key.mask):
        limits.check_size(*mask.crop[2:], f"A mask in {path.name}")
        reading.count_mask(mask.crop[2] * mask.crop[3], len(mask.runs))
    if reading.video and reading.video.fingerprint != labels.video.fingerprint:
        reading.remarks.append(f"These labels were made on another file, {labels.video.name}.")
    reading.whole = LabelStore(reading.video).fitted(labels, path) if reading.video else labels
