"""Progress bars and tables in the terminal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.progress import Progress
from rich.table import Table as RichTable

if TYPE_CHECKING:
    from bioviewer.evaluation.tables import Table


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    """Yields a function of the share done. Lines printed meanwhile appear above the bar."""
    console = Console(stderr=True, soft_wrap=True)
    with Progress(
        console=console,
        transient=True,
        disable=not console.is_terminal,
        redirect_stdout=Console().is_terminal,
    ) as bar:
        task = bar.add_task(title, total=1)
        yield lambda share: bar.update(task, completed=share)


def show(table: "Table") -> None:
    if table.rows:
        drawn = RichTable(
            *table.header, title=table.title, title_justify="left", box=box.SIMPLE_HEAD, collapse_padding=True
        )
        for row in table.cells:
            drawn.add_row(*row)
        Console(markup=False, emoji=False).print(drawn)
