"""The system libraries that Qt needs on Linux. Without them it aborts with a message few can act on.

Run as a module, this installs what is missing where that is allowed, and else prints the line that will.
"""

import ctypes
import json
import os
import shlex
import shutil
import subprocess
import sys

from bioviewer.files import bundled

INSTALLERS = {"apt-get": "install -y", "dnf": "install -y", "pacman": "-S --needed --noconfirm"}


def has_display() -> bool:
    return sys.platform != "linux" or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def missing(*, for_display: bool) -> dict[str, dict[str, str]]:
    """Each missing library, with its package's name under each installer."""
    if sys.platform != "linux":
        return {}
    table = json.loads(bundled("resources/linux-libraries.json").read_text(encoding="utf-8"))
    needed = table["always"] | (table["x11"] if for_display and os.environ.get("DISPLAY") else {})
    return {name: packages for name, packages in needed.items() if not _loads(name)}


def install_command(libraries: dict[str, dict[str, str]]) -> list[str]:
    """Empty where the installer is none that is known."""
    for installer, arguments in INSTALLERS.items():
        if shutil.which(installer):
            return [
                installer,
                *arguments.split(),
                *sorted({names[installer] for names in libraries.values()}),
            ]
    return []


def advice(libraries: dict[str, dict[str, str]]) -> str:
    command = install_command(libraries)
    remedy = f" Install them with: sudo {shlex.join(command)}" if command else ""
    return f"Qt needs system libraries that are missing ({', '.join(libraries)}).{remedy}"


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _install() -> None:
    if command := install_command(libraries) if (libraries := missing(for_display=True)) else []:
        # With -n, sudo fails at once where it would ask for a password.
        sudo = ["sudo", "-n"] if shutil.which("sudo") else []
        if command[0] == "apt-get":
            subprocess.run([*sudo, "apt-get", "update"], check=False)
        subprocess.run([*sudo, *command], check=False)
    if libraries := missing(for_display=True):
        sys.exit(advice(libraries))


if __name__ == "__main__":
    _install()
