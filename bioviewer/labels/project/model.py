"""A project as an immutable value. It names videos and folders from its own folder, so the folder can move."""

import os
import unicodedata
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import AwareDatetime, Field, field_validator

from bioviewer.labels.ethogram import Ethogram
from bioviewer.labels.project.result import Result
from bioviewer.labels.values import Value
from bioviewer.settings import MethodSettings, Preset
from bioviewer.video import Video

Share = Annotated[float, Field(ge=0, le=1)]


class Decision(StrEnum):
    CONFIRMED = "confirmed"
    REJECTED = "rejected"
    UNSURE = "unsure"


class Split(StrEnum):
    TRAIN = "train"
    TEST = "test"


class Review(Value):
    video: str
    """Its name at the time."""
    decision: Decision
    time: AwareDatetime


class IgnoredRegion(Value):
    box: tuple[Share, Share, Share, Share]
    """x, y, width, height, as shares of the frame."""
    video: str | None = None
    """The fingerprint of the one video that it is for; None for every video in the folder."""
    folder: str = ""
    subfolders: bool = False

    def applies_to(self, folder: str, fingerprint: str) -> bool:
        if self.video is not None:
            return self.video == fingerprint
        return self.folder in lineage(folder) if self.subfolders else self.folder == folder


class Project(Value):
    format: Literal["bioviewer-project"] = "bioviewer-project"
    version: Literal[2] = 2
    root: Path = Field(default=Path(), exclude=True)
    """The folder that it was read for."""
    survey: bool = False
    """Whether it speaks for the subfolders too."""
    ignored_regions: tuple[IgnoredRegion, ...] = ()
    thresholds: dict[str, Preset] = Field(default={})
    """By folder; a video takes the nearest above it."""
    ethogram: Ethogram = Ethogram()
    adopted: dict[str, str] = Field(default={})
    """For each subfolder whose own project has been taken into this one, a digest of what it held."""
    splits: dict[str, Split] = Field(default={})
    reviews: dict[str, Review] = Field(default={})
    """By fingerprint: cameras reuse names, and people change them."""
    results: dict[str, Result] = Field(default={})

    @field_validator("version", mode="before")
    @classmethod
    def _upgrade(cls, version: object) -> object:
        return 2 if version == 1 else version  # version 2 only adds fields

    def changed(self, **fields: Any) -> "Project":
        return self.model_copy(update=fields)

    def name_of(self, path: Path) -> str:
        """What a video or a folder is called here; the project's own folder is ""."""
        path = path.resolve() if path.is_dir() else path.parent.resolve() / path.name
        inner = path.relative_to(self.root).parts if path.is_relative_to(self.root) else (path.name,)
        return plain_name("/".join(inner))

    def thresholds_folder(self, folder: str) -> str | None:
        """The folder whose thresholds hold in this one."""
        return next((above for above in lineage(folder) if above in self.thresholds), None)

    def settings_in(self, folder: str) -> MethodSettings | None:
        above = self.thresholds_folder(folder)
        return None if above is None else self.thresholds[above].settings

    def settings_of(self, video: Path) -> MethodSettings | None:
        """None if nobody has set any."""
        return self.settings_in(folder_of(self.name_of(video)))

    def with_settings(self, folder: str, settings: MethodSettings | None) -> "Project":
        preset = settings and Preset.model_validate({"settings": settings})
        return self.changed(thresholds=updated(self.thresholds, {folder: preset}))

    def regions_in(self, folder: str, fingerprint: str) -> list[IgnoredRegion]:
        return [region for region in self.ignored_regions if region.applies_to(folder, fingerprint)]

    def regions_of(self, video: Video) -> list[IgnoredRegion]:
        return self.regions_in(folder_of(self.name_of(video.path)), video.fingerprint)

    def ignored_boxes(self, video: Video) -> np.ndarray:
        return in_pixels(self.regions_of(video), video)


def in_pixels(regions: list[IgnoredRegion], video: Video) -> np.ndarray:
    """(N, 4) boxes."""
    return np.reshape([region.box for region in regions], (-1, 4)) * ((video.width, video.height) * 2)


def plain_name(name: str) -> str:
    """Valid Unicode, with accents spelt the same on every system."""
    return unicodedata.normalize("NFC", os.fsencode(name).decode(errors="backslashreplace"))


def folder_of(name: str) -> str:
    return name.rpartition("/")[0]


def lineage(folder: str) -> list[str]:
    """The folder and those above it, nearest first, ending in ""."""
    parts = folder.split("/") if folder else []
    return ["/".join(parts[:count]) for count in range(len(parts), -1, -1)]


def updated(entries: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """A copy with the changes, of which None removes an entry."""
    merged = entries | changes
    for key, value in changes.items():
        if value is None:
            del merged[key]
    return merged
