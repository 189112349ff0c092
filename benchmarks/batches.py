"""What the benchmarks of long videos and of many share."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import av
import psutil
from speed import USUAL_KEYFRAME_GAP, busy_pictures

from bioviewer.video.writing import write_video

FPS = 30


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    """The sum of every process's own peak, so shared libraries count several times."""


def encode_busy(clips, path, frames, size, skip=0):
    pictures = islice(busy_pictures(clips, size), skip, skip + frames)
    write_video(path, pictures, FPS, crf=23, keyframe_gap=USUAL_KEYFRAME_GAP)
    return path


def repeat(source, path, times=1):
    """Copies packets, so an hour takes seconds. The title gives each copy a fingerprint of its own."""
    with av.open(str(source)) as short, av.open(str(path), "w") as long:
        long.metadata["title"] = path.name
        stream, length = long.add_stream_from_template(short.streams.video[0]), short.streams.video[0].duration
        for lap in range(times):
            short.seek(0)
            for packet in short.demux(video=0):
                if packet.size:
                    packet.pts, packet.dts = packet.pts + lap * length, packet.dts + lap * length
                    packet.stream = stream
                    long.mux(packet)
    return path


def detect(*arguments, cores=None):
    """The cost of the whole command, on the given cores or on all."""
    command = [sys.executable, "-m", "bioviewer", "detect", *map(str, arguments)]
    confine = cores and (lambda: os.sched_setaffinity(0, cores))
    start, before, peaks = time.perf_counter(), os.times(), {}
    run = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, preexec_fn=confine)
    while run.poll() is None:
        with suppress(psutil.Error, OSError):
            peaks |= {each.pid: peak for each in (run, *run.children()) if (peak := _peak(each.pid))}
            run.wait(0.25)
    if run.wait():
        raise SystemExit(f"{command} failed")
    return Cost(time.perf_counter() - start, sum(os.times()[2:4]) - sum(before[2:4]), sum(peaks.values()))


def _peak(pid):
    with open(f"/proc/{pid}/status") as status:  # noqa: PTH123
        return sum(int(line.split()[1]) * 1024 / 1e6 for line in status if line.startswith("VmHWM"))
