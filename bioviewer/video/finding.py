"""The videos in folders."""

import os
from pathlib import Path

from bioviewer.errors import VideoError
from bioviewer.video.images import numbered_images

# Only for finding videos in folders: a file given by name may be called anything.
SUFFIXES = {
    f".{suffix}"
    for line in (
        "264 265 3g2 3gp asf avi dav dv flv gif h264 h265 hevc ivf m2t m2ts m2v m4v mjpeg mjpg",
        "mkv mod mov mp4 mpeg mpg mts mxf nut ogv qt tlv tod ts vob webm wmv y4m",
    )
    for suffix in line.split()
}
SYSTEM_FOLDERS = {"$RECYCLE.BIN", "System Volume Information", "lost+found"}


def find_videos(path: Path, *, image_folders: bool = False) -> list[Path]:
    """The videos in a folder and its subfolders, in name order; else the path itself.

    A subfolder that cannot be read is listed too, so that it fails in plain sight.
    """
    if not path.is_dir():
        return [path]
    found: list[Path] = []
    unreadable: list[OSError] = []
    for name, subfolders, files in os.walk(path, onerror=unreadable.append):
        folder = Path(name)
        subfolders[:] = [each for each in subfolders if each[0] != "." and each not in SYSTEM_FOLDERS]
        found += [folder / file for file in files if file[0] != "." and file[file.rfind(".") :].lower() in SUFFIXES]
        if image_folders and numbered_images(folder):
            found.append(folder)
    found += [Path(error.filename) for error in unreadable]
    if not found and not numbered_images(path):
        raise VideoError(f"{path.name} holds no videos or numbered images.")
    return sorted(found) or [path]


def absolute(path: Path) -> Path:
    """Without `..`, but with its links left as they are."""
    return Path(os.path.normpath(path.absolute()))


def name_videos(paths: list[Path], *, image_folders: bool) -> dict[str, Path]:
    """The videos in and under the paths, each named from the folder they share, so that names differ."""
    found, errors = list[Path](), []
    for path in paths:
        try:
            found += find_videos(absolute(path), image_folders=image_folders)
        except VideoError as error:  # One card of several may well be empty.
            errors.append(error)
    if errors and not found:
        raise errors[0]
    try:
        shared = os.path.commonpath([video.parent for video in found])
    except ValueError:  # on different drives
        return {video.as_posix(): video for video in found}
    return {video.relative_to(shared).as_posix(): video for video in found}
