import os
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from footage import encode


class Survey:
    """A folder of videos, and the real command to run on it with decoders that misbehave to order."""

    def __init__(self, home):
        self.home, self.folder = home, home / "survey"
        self.log, self.gate = home / "log", home / "gate"
        self.folder.mkdir()
        self.log.touch()
        self.started = []

    def add(self, name, count=20):
        """At five frames a second, so that 40 frames make a chunk. No two have the same content."""
        (path := self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        serial = name + str(len(list(self.folder.rglob("*"))))
        return encode(path, stamps=range(0, 5 * count, 5), prepare=lambda s: s.container.metadata.update(title=serial))

    def start(self, module, *arguments, **environment):
        return self.python("-m", module, *arguments, **environment)

    def python(self, *arguments, **environment):
        command = [sys.executable, *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8", "errors": "replace"}
        self.started.append(psutil.Popen(command, env=os.environ | environment, **pipes))
        return self.started[-1]

    def detect(self, *options, **environment):
        return self.start("bioviewer", "detect", self.folder, *options, **environment)

    def finish(self, process):
        out, err = process.communicate(timeout=120)
        return process.returncode, out, err

    def run(self, *options, **environment):
        return self.finish(self.detect(*options, **environment))

    def events(self, kind):
        """(process id, name) of each."""
        lines = [line.split(" ", 2) for line in self.log.read_text(encoding="utf-8").splitlines()]
        return [(int(pid), name) for event, pid, name in lines if event == kind]

    @staticmethod
    def wait_until(condition):
        deadline = time.monotonic() + 90
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.02)

    def wait_for_end(self, processes):
        def has_ended(process):
            try:
                return process.status() == psutil.STATUS_ZOMBIE
            except psutil.NoSuchProcess:
                return True

        self.wait_until(lambda: all(map(has_ended, processes)))


@pytest.fixture
def survey(tmp_path, cold_cache, monkeypatch):
    if sys.platform == "win32":
        pytest.skip("the sabotage uses POSIX signals")
    survey, sabotage = Survey(tmp_path), str(Path(__file__).with_name("sabotage"))
    monkeypatch.setenv("SABOTAGE_LOG", str(survey.log))
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([sabotage, *sys.path]))
    monkeypatch.syspath_prepend(sabotage)
    yield survey
    for process in survey.started:
        if process.poll() is None:
            process.kill()
        process.communicate()
