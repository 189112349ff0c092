"""Loaded by every Python process that has this folder on its path: logs chunks, and spoils the decoder by file name."""

import ctypes
import os
import sys
import time
from pathlib import Path


def note(event, name):
    with Path(os.environ["SABOTAGE_LOG"]).open("a", encoding="utf-8", errors="replace") as log:
        log.write(f"{event} {os.getpid()} {name}\n")


def spoil():
    from bioviewer.analysis.methods import METHODS
    from bioviewer.video import index

    method, describe = METHODS["default"], index._describe
    log = Path(os.environ["SABOTAGE_LOG"])

    def track(footage, settings):
        name = footage.video.path.stem
        if name == "gated" and footage.frames.start > 60 and log.with_name("gate").exists():
            note("waits", name)
            while log.with_name("gate").exists():
                time.sleep(0.02)
        if name == "hangs":
            note("waits", name)
            ctypes.PyDLL(None).sleep(600)  # without letting go of Python's lock
        if name == "crashes" or (name == "unlucky" and "unlucky" not in log.read_text()):
            note("dies", name)
            os.kill(os.getpid(), 9)
        if name == "raises":
            raise KeyError("surprise")
        record = method.track(footage, settings)
        note("tracked", f"{name}:{footage.frames.start}")
        return record

    def slowly(packet):
        time.sleep(0.1 * packet.stream.container.name.endswith("slow.mp4"))
        return describe(packet)

    METHODS["default"], index._describe = method._replace(track=track), slowly


if "bioviewer.analysis.parallel.serving" in sys.orig_argv:
    spoil()
