"""The command line: thin commands over the public API. Each imports what it needs when it runs."""

import io
import os
import sys
from collections.abc import Callable

import typer

from bioviewer.analysis.parallel.processes import ONE_THREAD
from bioviewer.cli.behaviours import behaviours
from bioviewer.cli.cache import cache
from bioviewer.cli.calibrate import calibrate
from bioviewer.cli.common import Exit, complain
from bioviewer.cli.compare import compare
from bioviewer.cli.convert import convert
from bioviewer.cli.detect import detect
from bioviewer.cli.evaluate import evaluate
from bioviewer.cli.events import events
from bioviewer.cli.export import export
from bioviewer.cli.info import info
from bioviewer.cli.summary import summary
from bioviewer.cli.train import train
from bioviewer.cli.view import view
from bioviewer.errors import BioviewerError

GROUPS: dict[str, tuple[Callable[..., None], ...]] = {
    "Videos": (view, detect, info, cache),
    "Surveys": (export, summary),
    "Labels": (convert, compare),
    "Behaviours": (behaviours, events),
    "Methods": (evaluate, calibrate, train),
}
NAMES = [command.__name__ for commands in GROUPS.values() for command in commands]

app = typer.Typer(
    help="Find animals and people locomoting in any video, from motion alone. "
    "With no command, `bioviewer VIDEO` opens the window.",
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for group, commands in GROUPS.items():
    for command in commands:
        app.command(rich_help_panel=group)(command)


def main() -> None:
    # Chunks already keep every core busy; the libraries' own threads would only contend with them.
    for variable, count in ONE_THREAD.items():
        os.environ.setdefault(variable, count)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for names and Greek that the terminal lacks
    arguments = sys.argv[1:]
    if not arguments or arguments[0] not in ("-h", "--help", *NAMES):
        arguments.insert(0, "view")
    try:
        app(arguments, prog_name="bioviewer")
    except (BioviewerError, OSError) as error:
        complain(str(error))
        sys.exit(Exit.FAILED)
