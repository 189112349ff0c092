"""One video's result in brief: enough to rank it under any thresholds and regions, without the cache."""

from datetime import datetime
from typing import Literal

import numpy as np
from pydantic import ConfigDict, Field, field_validator

from bioviewer.labels.values import MOST_FRAMES, MOST_PIXELS, Value
from bioviewer.vocabulary import CameraMotion

STRETCH = np.dtype(
    [
        ("start", "<f4"),
        ("stop", "<f4"),
        ("frame", "<u4"),
        ("measures", "<f2", 5),
        ("horizontal", "<f2"),
        ("probability", "<f2"),
        ("box", "<f2", 4),
    ]
)
"""Some seconds of one object, told by its best frame. The box is in shares of the picture."""


class Result(Value):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    size: int = Field(ge=0)
    modified: int
    """With the size, tells at a glance that the file is still the same; in seconds since 1970."""
    fingerprint: str = ""
    analysed_with: str = ""
    """A digest of the method and of those settings that need a new analysis."""
    scored_with: str = ""
    """A digest of the thresholds and regions under which the stretches are exact."""
    state: Literal["done", "incomplete", "failed"] = "done"
    reason: str = ""
    frames: int = Field(default=0, ge=0, le=MOST_FRAMES)
    seconds: float = Field(default=0, ge=0, le=1e9)
    width: int = Field(default=0, ge=0, le=MOST_PIXELS)
    height: int = Field(default=0, ge=0, le=MOST_PIXELS)
    camera_motion: CameraMotion | None = None
    captured: str = ""
    """When the recording began, in ISO 8601."""
    captured_from: str = ""
    stretches: bytes = b""
    """An array of STRETCH, in order of start."""

    @field_validator("captured")
    @classmethod
    def _is_a_time(cls, captured: str) -> str:
        return captured and datetime.fromisoformat(captured).isoformat()

    @field_validator("stretches")
    @classmethod
    def _are_whole(cls, stretches: bytes) -> bytes:
        if len(stretches) % STRETCH.itemsize:
            raise ValueError("they are cut short")
        return stretches
