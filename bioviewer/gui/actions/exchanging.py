"""The File menu's imports and exports."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from threading import Event
from typing import Any

from PySide6.QtWidgets import QWidget

from bioviewer.analysis.exports.curves import write_curves
from bioviewer.analysis.exports.detections import write_detections
from bioviewer.analysis.exports.megadetector import detections_entry
from bioviewer.errors import BioviewerError
from bioviewer.gui.actions import dialogs
from bioviewer.gui.actions.command import Command, Menu
from bioviewer.gui.exchange.export_dialog import ExportDialog, Offer
from bioviewer.gui.exchange.import_dialog import ImportDialog
from bioviewer.gui.exchange.job import Job, Work
from bioviewer.gui.exchange.pictures import write_film, write_frame
from bioviewer.gui.models.display import Switch
from bioviewer.gui.models.session import Session
from bioviewer.gui.models.snapshot import Snapshot
from bioviewer.labels.formats import (
    FORMATS,
    check_replaceable,
    export_labels,
    export_remarks,
    megadetector,
    read_source,
)
from bioviewer.labels.formats.importing import Classes, Imported, merge, to_labels
from bioviewer.wording import counted

ABOUT = {
    "csv": "A row for each box in each frame, for a spreadsheet, R or pandas.",
    "cvat": "One XML file of tracks, to upload as “CVAT 1.1”.",
    "mot": "A folder with gt.txt and the frames, for trackers and TrackEval.",
    "coco": "A JSON file, and beside it a folder of the labelled frames.",
    "yolo": "A folder of the checked frames, each with a text file, to train a detector on.",
    "viame": "One table of tracks, for DIVE and VIAME.",
    "davis": "A folder with a PNG of object numbers for each labelled frame.",
    "megadetector": "For Timelapse and AddaxAI.",
    "bioviewer": "A whole copy, to keep or to send to another user.",
}
LABEL_OFFERS = {name: Offer(kind.title, ABOUT.get(name, ""), name != "bioviewer") for name, kind in FORMATS.items()}
DETECTION_OFFERS = {
    "detections": Offer("CSV", "A row for each candidate in each frame, with its box, score and measures."),
    "megadetector": Offer("MegaDetector JSON", ABOUT["megadetector"]),
    "curves": Offer("Curves as CSV", "Λ, Ω, Σ, E and the score of each object through time."),
}
LABEL_FILES = "Labels (*.csv *.tsv *.txt *.xml *.json *.png)"


def commands(session: Session, window: QWidget) -> Menu:
    act, labelling, detections = _Exchange(session, window), session.labelling, session.detections

    def can_label() -> bool:
        return labelling.labels is not None

    def has_labels() -> bool:
        return bool(labelling.labels and not labelling.labels.is_empty)

    def is_at_rest() -> bool:
        return bool(session.video and not session.busy and detections.progress is None)

    def is_analysed() -> bool:
        return bool(is_at_rest() and detections.analysis and detections.analysis.finished)

    return [
        Command("import", "Import labels…", act.import_file, icon="tray-arrow-down", enabled=can_label),
        Command("import_folder", "Import a folder of labels…", act.import_folder, enabled=can_label),
        None,
        Command("export_labels", "Export labels…", act.offer_labels, ("Ctrl+E",), "tray-arrow-up", enabled=has_labels),
        Command("export_detections", "Export detections…", act.offer_detections, enabled=is_analysed),
        Command("export_film", "Export the video with overlays…", act.film, icon="filmstrip", enabled=is_at_rest),
        Command("export_frame", "Export this frame…", act.frame, icon="image-outline", enabled=is_at_rest),
        Command("export_plots", "Export the plots…", act.plots, icon="chart-line", enabled=is_analysed),
    ]


class _Exchange:
    def __init__(self, session: Session, window: QWidget) -> None:
        self._session, self._window = session, window

    @property
    def _source(self) -> Path:
        assert self._session.video
        return self._session.video.path

    def import_file(self) -> None:
        self._read(dialogs.ask_to_open(self._window, "Import labels", self._source.parent, LABEL_FILES))

    def import_folder(self) -> None:
        self._read(dialogs.ask_for_folder(self._window, "Import a YOLO, MOT or DAVIS folder", self._source.parent))

    def _read(self, path: Path | None) -> None:
        video = self._session.video

        def ask(found: tuple[Any, Any]) -> None:
            dialog = ImportDialog(self._window, *found)
            dialog.chosen.connect(lambda classes, checked: convert(found[0], classes, checked))
            dialog.open()

        def convert(reading: Any, classes: Classes, checked: bool | None) -> None:
            self._run(
                f"Importing {reading.source.name}…",
                lambda *_: to_labels(reading, classes, checked=checked),
                self._merge,
            )

        if path:
            self._run(f"Reading {path.name}…", lambda *_: (found := read_source(path, video), found.classes), ask)

    def _merge(self, imported: Imported) -> None:
        labelling = self._session.labelling
        if not (before := labelling.labels) or before.video.fingerprint != imported.labels.video.fingerprint:
            return self._session.problem.emit("Another video was opened meanwhile, so nothing was imported.")
        merged = merge(before, imported.labels)
        labelling.edit("import labels", merged.labels)
        self._session.display.set(Switch.LABELS, True)
        count, remarks = len(merged.labels.tracks) - len(before.tracks), imported.remarks + merged.remarks
        words = " ".join([f"Imported {counted(count, 'track')}.", *remarks])
        return self._session.offer.emit(words, {}) if remarks else self._session.notice.emit(words)

    def offer_labels(self) -> None:
        labels, video, last = (
            self._session.labelling.labels,
            self._session.video,
            self._session.preferences.value("format"),
        )
        assert labels

        def remarks(name: str, keyframes: bool) -> list[str]:
            return export_remarks(labels, video, name, keyframes=keyframes)

        def export(name: str, keyframes: bool) -> None:
            self._session.preferences.setValue("format", name)
            write = partial(export_labels, labels, video, to=name, keyframes=keyframes)
            ending = f"{'labels' if name == 'csv' else name}{FORMATS[name].suffix}"
            self._save(ending, lambda path, tell, cancel: write(path, on_progress=tell, cancel=cancel))

        dialog = ExportDialog(self._window, "Export labels", LABEL_OFFERS, remarks, str(last))
        dialog.chosen.connect(export)
        dialog.open()

    def offer_detections(self) -> None:
        analysis, settings, name = (
            self._session.detections.analysis,
            self._session.detections.settings,
            self._source.name,
        )
        assert analysis

        def write(kind: str, path: Path, *_: object) -> None:
            if kind == "curves":
                write_curves(path, analysis, settings)
            elif kind == "detections":
                write_detections(path, [(name, analysis)], settings)
            else:
                check_replaceable(path, kind)
                megadetector.write_entries(path, [detections_entry(name, analysis, settings)], settings.detection_tau)

        def export(kind: str, _: bool) -> None:
            self._save("detections.json" if kind == "megadetector" else f"{kind}.csv", partial(write, kind))

        dialog = ExportDialog(self._window, "Export detections", DETECTION_OFFERS)
        dialog.chosen.connect(export)
        dialog.open()

    def film(self) -> None:
        self._save("overlays.mp4", partial(write_film, Snapshot(self._session)))

    def frame(self) -> None:
        frame = self._session.playback.frame
        self._save(f"{frame:06d}.png", partial(write_frame, Snapshot(self._session), frame))

    def plots(self) -> None:
        def write(snapshot: Snapshot, path: Path, _: object, cancel: Event) -> None:
            from bioviewer.gui.exchange.plots import write_plots  # matplotlib takes a while to load

            write_plots(snapshot, path, cancel)

        self._save("plots.svg", partial(write, Snapshot(self._session)))

    def _save(self, ending: str, write: Callable[..., object]) -> None:
        """Ask where, then call `write(path, tell, cancel)`. An ending without a suffix makes a folder."""
        source = self._source
        self._session.playback.play(False)
        suggestion, suffix = source.with_name(f"{source.stem}-{ending}"), Path(ending).suffix
        if suffix:
            chosen = dialogs.ask_to_save(self._window, "Export", suggestion)
        else:
            chosen = dialogs.ask_for_folder(self._window, f"Choose where to put {suggestion.name}", source.parent)
        if not chosen:
            return
        path = chosen if suffix or chosen.name == suggestion.name else chosen / suggestion.name
        if suffix and path.suffix.lower() != suffix:
            path = path.with_name(path.name + suffix)

        def work(*arguments: object) -> None:
            try:
                if path.exists() and (path.samefile(source) or path.parent.samefile(source)):
                    raise BioviewerError(f"{path.name} is the open video, or part of it, and will not be replaced.")
                write(path, *arguments)
            except OSError as cause:
                raise BioviewerError(f"{path} cannot be written: {cause.strerror}.") from cause

        self._run(f"Exporting {path.name}…", work, lambda _: self._session.notice.emit(f"Exported {path}"))

    def _run(self, doing: str, work: Work, done: Callable[[Any], object]) -> Job:
        job = Job(self._session, self._window, doing, work, done)
        # Another video can still arrive, if it was asked for just before.
        self._session.leaving.connect(job.reject)
        return job
