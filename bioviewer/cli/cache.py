from typing import Annotated

import typer

LEAST_LIMIT = 10**6


def cache(
    clear: Annotated[bool, typer.Option("--clear", help="Delete all of it. Labels and projects stay.")] = False,
    limit: Annotated[str | None, typer.Option(metavar="SIZE", help="Keep it under this size, such as 50GB.")] = None,
) -> None:
    """Show, limit or clear the stored results of analysis."""
    from rich.filesize import decimal

    from bioviewer.analysis.cache.shelf import CacheSettings, Shelf

    if limit is not None:
        CacheSettings(limit=_bytes(limit)).save()
    shelf = Shelf()
    if (clear or limit) and shelf.folder.is_dir():
        typer.echo(f"freed    {decimal(shelf.trim(0 if clear else shelf.limit))}")
    sizes = [entry.size for entry in shelf.entries()]
    typer.echo(f"folder   {shelf.folder.parent}")
    typer.echo(f"entries  {len(sizes):,}")
    typer.echo(f"size     {decimal(sum(sizes))}")
    typer.echo(f"limit    {decimal(shelf.limit)}")


def _bytes(words: str) -> int:
    from pydantic import ByteSize, TypeAdapter, ValidationError

    try:
        # pydantic reads "1,5GB" and "1 000 MB" as one byte, which the least limit refuses.
        size = int(TypeAdapter(ByteSize).validate_python(words))
    except ValidationError:
        size = 0
    if size < LEAST_LIMIT:
        raise typer.BadParameter(f"{words} is not a size of at least 1MB; write it like 500MB or 1.5GB.")
    return size
