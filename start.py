"""Set everything up in .venv, then open the demo.

python start.py        open the app on the demo; with no display, save a picture of it
python start.py test   run the tests; further arguments go to pytest
"""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
READERS = ROOT / "tests" / "exchange" / "readers.txt"
INSTALL = (PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check")


def run(*arguments: object) -> None:
    if code := subprocess.call([str(argument) for argument in arguments], cwd=ROOT):
        sys.exit(code)


def set_up(extras: str) -> None:
    digest = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()[:16]
    installed = ENVIRONMENT / f"installed-{digest}{extras}"
    if not installed.exists():
        print("Installing into .venv; this happens once.", flush=True)
        # Where Python lacks venv's parts, as on Debian, its own message names the package to install.
        run(sys.executable, "-m", "venv", ENVIRONMENT)
        run(*INSTALL, "--editable", "." + extras)
        installed.touch()
    run(PYTHON, "-m", "bioviewer.gui.libraries")


def set_up_readers() -> None:
    """Other tools' readers, for the tests. They go apart, since they ask for an OpenCV that breaks Qt."""
    folder = ENVIRONMENT / "readers"
    installed = folder / READERS.name
    if not installed.exists() or installed.read_bytes() != READERS.read_bytes():
        shutil.rmtree(folder, ignore_errors=True)
        run(*INSTALL, "--no-deps", "--no-compile", "--target", folder, "--requirement", READERS)
        shutil.copy(READERS, installed)


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036 - this script is the first thing that any Python runs
        sys.exit("bioviewer needs Python 3.11 or newer.")
    if sys.argv[1:2] == ["test"]:
        set_up("[dev]")
        set_up_readers()
        run(PYTHON, "-m", "pytest", "--numprocesses=auto", "--maxprocesses=4", "--dist=worksteal", *sys.argv[2:])
    elif sys.argv[1:]:
        sys.exit(__doc__)
    else:
        set_up("")
        if sys.platform != "linux" or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"):
            run(PYTHON, "-m", "bioviewer", "--demo")
        else:
            picture = ROOT / "bioviewer-demo.png"
            run(PYTHON, "-m", "bioviewer", "--demo", "--screenshot", picture)
            print(f"There is no display, so a picture of the window was saved as {picture}")


if __name__ == "__main__":
    main()
