"""Every feature through the window, on a small and a large rendered input. Needs a display.

python benchmarks/features.py [--minutes 2] [--only PATTERN]

A stall is the most CPU time that the GUI thread spent between two turns of its loop, in plain repaints. Beside it is
the longest such gap by the clock, which also counts waiting for other threads and other programs.
"""

import argparse
import os
import re
import shutil
import tempfile
import time
from functools import partial
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OPENCV_FOR_THREADS_NUM"] = "1"

from batches import repeat
from exchange import crowd
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QDialog
from scrubbing import opened_window
from window import gaps_until, repaint_seconds

from bioviewer import open_video
from bioviewer.gui.actions import dialogs, exchanging
from bioviewer.gui.background import Background
from bioviewer.gui.exchange.export_dialog import ExportDialog
from bioviewer.gui.exchange.import_dialog import ImportDialog
from bioviewer.labels import edits
from bioviewer.labels.model import Labels
from bioviewer.labels.storage import LabelStore, file_beside
from bioviewer.scenes import actors
from bioviewer.scenes.demo import true_labels
from bioviewer.scenes.scene import Scene

SECONDS, FRAME, TRACKS_A_MINUTE = 4, 50, 45
# The first three need a person or end the run; methods.py times the methods.
LEFT_OUT = ("quit", "about", "demo", "method_")
ANSWERED = ("export_film", "export_frame", "export_plots", "save_preset", "compare", "discover", "time_budget")


def render(folder, minutes):
    """Three labelled clips; the first, which is opened, may be made long and crowded with labels."""
    folder.mkdir()
    for seed in range(3):
        movers = [actors.walker(200 + 440j, 90 + 20 * seed, seed=seed), actors.toy_car(800 + 130j, -90)]
        scene = Scene(movers, seconds=SECONDS, fps=25, seed=seed)
        path = scene.write(folder / f"{seed}.mp4")
        if minutes and not seed:
            repeat(path.rename(folder.parent / "lap.mp4"), path, minutes * 60 // SECONDS)
        labels = true_labels(scene, video := open_video(path))
        for track in crowd(TRACKS_A_MINUTE * minutes).tracks if minutes and not seed else ():
            labels = edits.copy_track(labels, track)
        LabelStore(video).save(labels)
    return folder / "0.mp4"


class Bench:
    def __init__(self, window, path, only):
        self.window, self.session, self.path, self.only = window, window.session, path, only
        self.out = Path(tempfile.mkdtemp(dir=path.parent.parent))
        self.running, self.quiet = [], 0
        dialogs.ask_for_folder = lambda *_: self.out
        dialogs.ask_to_save = lambda _, __, suggestion: self.out / suggestion.name

    def is_idle(self):
        """For three turns, since one piece of work starts the next."""
        session, playback = self.session, self.session.playback
        is_shown = playback.request.playing or (playback.shown and playback.shown.request is playback.request)
        is_busy = session.busy or session.labelling.unsaved or self.window.behaviours.discovery.progress is not None
        if not any(each.is_running for each in self.running):  # Searching for them takes a while.
            self.running = [each for each in self.window.findChildren(Background) if each.is_running]
        self.quiet = 0 if is_busy or self.running or (session.video and not is_shown) else self.quiet + 1
        return self.quiet >= 3

    def measure(self, *steps):
        """Each step is taken once the window is idle. Returns the CPU seconds, and the gaps between turns."""
        start, gaps = time.process_time(), []
        for step in steps:
            self.quiet = 0
            QTimer.singleShot(0, step)
            gaps += gaps_until(self.is_idle).tolist()
        return time.process_time() - start, gaps

    def report(self, name, seconds, gaps):
        clock, cpu = zip(*gaps, strict=True)
        stall = f"{max(cpu) / self.repaint:5.1f}× ({1000 * max(cpu):.0f} ms; {1000 * max(clock):.0f} by the clock)"
        said = self.window.banner.message.text()[:50] * self.window.banner.isVisible()
        print(f"{name:31}{sum(clock):7.2f} s {seconds:7.2f} s of CPU   stall {stall}  {said}", flush=True)

    def time(self, name, *steps):
        if re.search(self.only, name):
            self.report(name, *self.measure(*steps))
        self.reset()

    def reset(self):
        session = self.session
        for dialog in self.window.findChildren(QDialog):
            dialog.close()
        session.labelling.undo_stack.setIndex(0)
        session.playback.play(False)
        if session.survey.folder:
            self.measure(session.survey.leave)
        if not session.video or session.video.path != self.path:
            self.measure(partial(session.open, self.path))
        self.window.banner.hide()
        session.labelling.select(1)
        session.detections.select(1)
        self.measure(partial(session.playback.seek, FRAME))

    def dialog(self, kind):
        return next(each for each in self.window.findChildren(kind) if each.isVisible())

    def choose(self, source):
        dialogs.ask_to_open = lambda *_: source

    def open(self):
        opening = self.measure(partial(self.session.open, self.path))
        self.repaint = repaint_seconds(self.window)
        print(f"{'a plain repaint':31}{self.repaint:7.3f} s")
        self.report("open and analyse", *opening)
        self.time("reopen", partial(self.session.open, self.path))

    def menus(self):
        self.choose(shutil.copy(file_beside(self.path), self.out / "theirs.json"))
        for name, action in self.window.commands.items():
            if action.isEnabled() and not name.startswith(LEFT_OUT) and ("…" not in action.text() or name in ANSWERED):
                was_checked = action.isChecked()
                self.time(name, action.trigger)
                if action.isChecked() != was_checked:
                    self.measure(action.trigger)

    def exchange(self):
        commands = self.window.commands
        for kind, offers in (("labels", exchanging.LABEL_OFFERS), ("detections", exchanging.DETECTION_OFFERS)):
            for row, name in enumerate(offers):
                self.time(
                    f"export {kind} {name}",
                    commands[f"export_{kind}"].trigger,
                    lambda row=row: self.dialog(ExportDialog).formats.setCurrentRow(row),
                    lambda: self.dialog(ExportDialog).export.click(),
                )
        steps = commands["import"].trigger, lambda: self.dialog(ImportDialog).go.click()
        for source in sorted(self.out.glob("0-*")):
            if source.stem[2:] in ("labels", "cvat", "coco", "viame", "bioviewer", "mot"):
                self.choose(source)
                self.measure(partial(self.session.labelling.edit, "clear", Labels.empty(self.session.video)))
                self.time(f"import {source.name[2:]}", *steps)

    def evaluation(self):
        panel = self.window.workspace.evaluation
        self.window.workspace.docks["Evaluation"].raise_()
        panel.scope.setCurrentIndex(1)
        self.time("evaluate", panel.run.click)
        self.time("evaluate: fit", panel.fit.click)
        self.time("evaluate: save", panel.save.click)
        self.time("evaluate: after an edit", self.window.commands["checked"].trigger)
        self.window.workspace.reset_layout()


def main(minutes, only, scratch):
    _, window = opened_window()
    for title, length in (("small", 0), ("large", minutes)):
        path = render(scratch / title, length)
        size = file_beside(path).stat().st_size
        print(f"\n{title}: {open_video(path).frame_count:,} frames, {size:,} bytes of labels")
        bench = Bench(window, path, only)
        for part in (bench.open, bench.menus, bench.exchange, bench.evaluation):
            part()
    window.close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, default=2)
    parser.add_argument("--only", default="", help="time only the features whose names match")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["BIOVIEWER_CACHE"] = os.environ["BIOVIEWER_DATA"] = scratch
        main(**vars(parser.parse_args()), scratch=Path(scratch).resolve())
