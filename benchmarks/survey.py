"""How quick the window is with a survey of many clips. It needs no display, but uses one if there is one.

python benchmarks/survey.py [CLIPS]
"""

import os
import sys
import tempfile
import time
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OPENCV_FOR_THREADS_NUM"] = "1"
if sys.platform == "linux" and "DISPLAY" not in os.environ:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

import numpy as np
from PySide6.QtWidgets import QApplication
from window import wait_until

from bioviewer.analysis.running import analyse
from bioviewer.gui.launch import SWITCH_SECONDS
from bioviewer.gui.window import MainWindow
from bioviewer.labels.project import NAME, IgnoredRegion, Project, ProjectFile, storage
from bioviewer.labels.project.result import STRETCH
from bioviewer.scenes import actors
from bioviewer.scenes.scene import Scene
from bioviewer.survey.briefs import brief_of

CLIPS_A_CAMERA = 200
STRETCHES = 30  # a clip; real ones of a few seconds have about 24


def make_survey(folder, count):
    """Links to one clip, each with a result of its own: the clip's stretches, with their measures jittered."""
    clip = Scene([actors.walker(250 + 440j, 90), actors.toy_car(800 + 130j, -90)], seconds=3).write(
        folder / ".clip.mp4"
    )
    project, random, results = Project(root=folder, survey=True), np.random.default_rng(0), {}
    result = brief_of(analyse(clip), project, "")
    stretches = np.sort(np.resize(np.frombuffer(result.stretches, STRETCH), STRETCHES), order="start")
    for number in range(count):
        name = f"camera {number // CLIPS_A_CAMERA:03d}/IMG_{number % CLIPS_A_CAMERA:04d}.mp4"
        if number % CLIPS_A_CAMERA == 0:
            (folder / name).parent.mkdir()
            source = folder / name
            source.write_bytes(clip.read_bytes())
            os.utime(source, (result.modified, result.modified))
        else:
            os.link(source, folder / name)
        own = stretches.copy()
        own["measures"] *= random.uniform(0.5, 1.2, 5) * random.uniform(0.9, 1.1, (STRETCHES, 5))
        own["box"][:, :2] = random.uniform(0, 0.8, (STRETCHES, 2))
        results[name] = result.model_copy(update={"stretches": own.tobytes(), "fingerprint": f"{number:032x}"})
    ProjectFile(folder).replace(project.changed(results=results))
    storage._latest.clear()  # as at a fresh start


def timed(work):
    """Milliseconds by the clock, and of this process's CPU time, which other programs disturb less."""
    start = np.array([time.perf_counter(), time.process_time()])
    work()
    return 1000 * ([time.perf_counter(), time.process_time()] - start)


def report(title, timings, baseline=None, against=""):
    clock, cpu = np.median(timings, axis=0)
    worst = f", at worst {np.max(timings, axis=0)[0]:.0f}" * (len(timings) > 1)
    ratio = f"; {clock / baseline[0]:.1f}× {against}" if against else ""
    print(f"{title:34}{clock:.0f} ms{worst} (CPU {cpu:.0f}){ratio}")


def main(folder, count):
    make_survey(folder, count)
    print(f"{count} clips; the project file has {(folder / NAME).stat().st_size / 2**20:.1f} MB")
    sys.setswitchinterval(SWITCH_SECONDS)
    application = QApplication(["", "-style", "Fusion"])
    (window := MainWindow()).show()
    session, survey, page = window.session, window.session.survey, window.survey.page
    table, blocks = page.table, []

    def until_painted(act, condition):
        return timed(lambda: (act(), blocks.append(wait_until(condition)), window.repaint()))

    walk = timed(lambda: [path.stat() for path in folder.rglob("*")])
    listing = until_painted(lambda: session.open(folder), lambda: len(table.rows.videos) == count)
    report("listed", [listing], walk, "a bare walk of the folder")

    def rerank(values):
        slider = page.thresholds.sliders["extrinsic_tau"].number
        return [until_painted(lambda value=value: slider.setValue(value), lambda: survey.is_ranked) for value in values]

    wait_until(lambda: table.thumbnails.is_idle)
    repaint = np.median([timed(window.repaint) for _ in range(10)], axis=0)
    report("re-ranked and repainted", rerank(np.linspace(0.3, 0.6, 15)), repaint, "a plain repaint")
    regions = tuple(IgnoredRegion(box=(0.3 * n, 0.3 * n, 0.3, 0.3), subfolders=True) for n in range(3))
    session.project.update(session.project.value.changed(ignored_regions=regions))
    wait_until(lambda: survey.is_ranked and session.project.save())
    report("the same with three regions", rerank(np.linspace(0.31, 0.61, 15)), repaint, "a plain repaint")
    report(
        "searched", [until_painted(lambda w=w: page.search.setText(w), lambda: True) for w in ("1", "12", "123", "")]
    )

    bar = table.verticalScrollBar()

    def scroll(step):
        return [timed(lambda n=n: (bar.setValue(n * step), application.processEvents())) for n in range(150)]

    report("scrolled by the wheel", scroll(60), repaint, "a plain repaint")
    report("scrolled by the bar", scroll(bar.maximum() // 150), repaint, "a plain repaint")
    report("thumbnails of a screenful", [timed(lambda: wait_until(lambda: table.thumbnails.is_idle))])

    window.commands["review"].trigger()
    blocks.clear()
    decisions = []
    for _ in range(10):
        began = time.perf_counter()
        blocks.append(wait_until(lambda began=began: time.perf_counter() > began + 1 and not session.busy))
        playback = session.playback
        decisions.append(
            until_painted(window.commands["confirm_video"].trigger, lambda p=playback: p.shown and p.shown.trails)
        )
    report("confirmed, and the next on screen", decisions)
    print(f"{'longest stall between decisions':34}{1000 * max(blocks[2:]):.0f} ms")

    survey.leave()
    (folder / NAME).unlink()
    fresh = until_painted(lambda: session.open(folder), lambda: len(table.rows.videos) == count)
    report("listed, never analysed", [fresh], walk, "a bare walk of the folder")
    wait_until(lambda: len(session.project.value.results) > 3)
    report("scrolled while analysing", scroll(60), repaint, "a plain repaint")
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        os.environ["BIOVIEWER_CACHE"] = os.environ["BIOVIEWER_DATA"] = f"{name}/own"
        (survey_folder := Path(name).resolve() / "survey").mkdir()
        main(survey_folder, int(sys.argv[1]) if sys.argv[1:] else 10_000)
