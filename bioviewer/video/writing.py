"""Write RGB pictures as images and as H.264 video."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from bioviewer.files import replacing


def write_video(
    path: Path, pictures: Iterable[np.ndarray], fps: float, *, crf: int = 18, keyframe_gap: int = 50
) -> None:
    """Encode RGB pictures of one even size."""
    with replacing(path) as draft, av.open(str(draft), "w") as container:
        # One thread, so that the same pictures give the same bytes on every machine.
        options = {"crf": str(crf), "preset": "veryfast", "g": str(keyframe_gap), "threads": "1"}
        stream = container.add_stream("libx264", Fraction(fps).limit_denominator(1001), options)
        assert isinstance(stream, av.VideoStream)
        for number, picture in enumerate(pictures):
            if number == 0:
                stream.height, stream.width = picture.shape[:2]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        container.mux(stream.encode())


def write_image(path: Path, picture: np.ndarray) -> None:
    # cv2.imwrite cannot open every Unicode path on Windows.
    path.write_bytes(cv2.imencode(path.suffix, cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))[1].tobytes())
