import sys

import pytest

from bioviewer.gui import libraries


@pytest.mark.skipif(sys.platform != "linux", reason="Qt brings its own libraries elsewhere")
@pytest.mark.parametrize(
    ("installer", "line"),
    [("apt-get", "sudo apt-get install -y libxcb-cursor0"), ("dnf", "sudo dnf install -y xcb-util-cursor")],
)
def test_a_missing_library_is_named_with_the_line_that_installs_it(monkeypatch, installer, line):
    monkeypatch.setenv("DISPLAY", ":0")
    monkeypatch.setattr(libraries, "_loads", lambda name: name != "libxcb-cursor.so.0")
    monkeypatch.setattr(libraries.shutil, "which", lambda name: name == installer)
    assert libraries.advice(libraries.missing(for_display=True)).endswith(line)
    assert not libraries.missing(for_display=False)
