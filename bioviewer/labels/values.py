"""The base of everything that users store, and the types that it is built from."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

MOST_FRAMES = 100_000_000
MOST_PIXELS = 32_768  # along one side

Frame = Annotated[int, Field(ge=0, lt=MOST_FRAMES)]
Side = Annotated[int, Field(ge=1, le=MOST_PIXELS)]
Place = Annotated[float, Field(ge=-1e7, le=1e7)]
Extent = Annotated[float, Field(gt=0, le=1e7)]
Box = tuple[Place, Place, Extent, Extent]


class Value(BaseModel):
    # Unknown fields are refused, since saving would silently drop them.
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


@contextmanager
def in_bulk() -> Iterator[None]:
    """For making a great many values. They hold no cycles, and searching them for some takes a third of the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
