"""A folder of numbered images, read as a video."""

import re
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from bioviewer.errors import VideoError
from bioviewer.video.base import Reader, Size, Video
from bioviewer.video.limits import MOST_PIXELS, check_count, check_size

SUFFIXES = {".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp", ".pgm", ".ppm"}


def numbered_images(folder: Path) -> list[Path]:
    """The folder's images with a number in their name, `2` before `10`."""
    images = [
        path
        for path in folder.iterdir()
        if path.suffix.lower() in SUFFIXES and not path.name.startswith(".") and re.search(r"\d", path.stem)
    ]
    return sorted(images, key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(24), path.name.lower()))


def read_image(path: Path) -> np.ndarray | None:
    """None if it is damaged."""
    from PIL import Image

    try:
        with Image.open(path) as header:
            check_size(path.name, *header.size)
        return cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR_RGB)
    except Image.DecompressionBombError as cause:  # Pillow's own limit is higher still.
        raise VideoError(f"{path.name} is over the limit of {MOST_PIXELS // 10**6} megapixels.") from cause
    except (OSError, ValueError, cv2.error):
        return None


@dataclass(frozen=True, eq=False)
class ImageFolder(Video):
    images: list[Path]

    @classmethod
    def from_images(cls, folder: Path, fingerprint: str, images: list[Path], fps: float) -> "ImageFolder":
        check_count(folder.name, len(images))
        first = read_image(images[0])
        if first is None:
            raise VideoError(f"{images[0].name} in {folder.name} is not a readable image.")
        height, width = first.shape[:2]
        return cls(folder, fingerprint, np.arange(len(images)) / fps, width, height, 1.0, False, images)

    def reader(self, *, threads: int = 0) -> Reader:
        return ImageReader(self)


class ImageReader(Reader):
    def __init__(self, video: ImageFolder) -> None:
        self._video = video

    def picture(self, frame: int, size: Size | None = None) -> np.ndarray:
        self._video.check_frame(frame)
        size = size or (self._video.width, self._video.height)
        for earlier in range(frame, -1, -1):
            if (picture := read_image(self._video.images[earlier])) is not None:
                shrinking = size[0] < picture.shape[1]
                return cv2.resize(picture, size, interpolation=cv2.INTER_AREA if shrinking else cv2.INTER_LINEAR)
            self.damaged = True
        raise VideoError(f"The images of {self._video.path.name} can no longer be read.")
