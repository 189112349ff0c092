"""Progress bars and tables in the terminal."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.progress import Progress
from rich.table import Column
from rich.table import Table as RichTable

if TYPE_CHECKING:
    from bioviewer.evaluation.tables import Table


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    """Yields a function of the share done. Lines printed meanwhile appear above the bar."""
    console = Console(stderr=True, soft_wrap=True, markup=False, emoji=False, highlight=False)
    with Progress(
        console=console,
        transient=True,
        disable=not console.is_terminal,
        redirect_stdout=Console().is_terminal,
    ) as bar:
        task = bar.add_task(title, total=1)
        yield lambda share: bar.update(task, completed=share)


def plain(text: str) -> str:
    """Text with a file's name in it, as one line that cannot steer the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda found: ascii(found[0])[1:-1], text)


def show(table: "Table") -> None:
    if table.rows:
        columns = (Column(title, overflow="fold") for title in table.header)
        drawn = RichTable(*columns, title=table.title, title_justify="left", box=box.SIMPLE_HEAD, collapse_padding=True)
        for row in table.cells:
            drawn.add_row(*row)
        Console(markup=False, emoji=False).print(drawn)
