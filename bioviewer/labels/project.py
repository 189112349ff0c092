"""What a user keeps about a folder of videos: for now, the regions to ignore."""

import hashlib
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from bioviewer.errors import LabelError
from bioviewer.files import data_folder, read_document, write_text
from bioviewer.labels.model import Value
from bioviewer.labels.storage import NOT_WRITABLE
from bioviewer.video import Video

NAME = "bioviewer-project.json"
Share = Annotated[float, Field(ge=0, le=1)]


class IgnoredRegion(Value):
    box: tuple[Share, Share, Share, Share]
    """x, y, width, height, as shares of the frame."""
    video: str | None = None
    """The fingerprint of the one video that it is for; None for every video in the folder."""


class Project(Value):
    format: Literal["bioviewer-project"] = "bioviewer-project"
    version: Literal[1] = 1
    ignored_regions: tuple[IgnoredRegion, ...] = ()

    def regions_of(self, video: Video) -> list[IgnoredRegion]:
        return [region for region in self.ignored_regions if region.video in (None, video.fingerprint)]

    def ignored_boxes(self, video: Video) -> np.ndarray:
        """(N, 4), in the video's pixels."""
        return np.reshape([region.box for region in self.regions_of(video)], (-1, 4)) * (
            (video.width, video.height) * 2
        )


def load_project(folder: Path) -> Project:
    found = [path for path in _homes(folder) if path.is_file()]
    newest = max(found, key=lambda path: path.stat().st_mtime_ns, default=None)
    return read_document(newest, Project, "project file", LabelError) if newest else Project()


def save_project(project: Project, folder: Path) -> None:
    """In the folder or, if that is read-only, in the user's data folder."""
    inside, elsewhere = _homes(folder)
    for path in (inside, elsewhere):
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            return write_text(path, project.model_dump_json(indent=1) + "\n")
        except OSError as cause:
            if path == elsewhere or cause.errno not in NOT_WRITABLE:
                raise LabelError(f"The regions cannot be saved to {path}: {cause.strerror}.") from cause


def _homes(folder: Path) -> tuple[Path, Path]:
    return folder / NAME, data_folder() / "projects" / f"{hashlib.sha256(bytes(folder)).hexdigest()[:32]}.json"
