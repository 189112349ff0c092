import sys

import pytest
from surveys import make_survey

from bioviewer.cli import main


@pytest.fixture
def survey(tmp_path_factory, tmp_path):
    return make_survey(tmp_path_factory, tmp_path)


@pytest.fixture
def run(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["bioviewer", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, "".join(capsys.readouterr())

    return run
