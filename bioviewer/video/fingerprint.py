"""Identify content by a sample of its bytes, in a time that does not grow with its size."""

import hashlib
from pathlib import Path

SAMPLES = 32
SAMPLE_BYTES = 32768


def of_file(path: Path) -> str:
    size = path.stat().st_size
    digest = hashlib.sha256(str(size).encode())
    with path.open("rb") as file:
        for sample in range(SAMPLES):
            file.seek(max(size - SAMPLE_BYTES, 0) * sample // (SAMPLES - 1))
            digest.update(file.read(SAMPLE_BYTES))
    return digest.hexdigest()[:32]


def of_images(images: list[Path]) -> str:
    digest = hashlib.sha256(str([path.stat().st_size for path in images]).encode())
    for path in images[:: max(len(images) // SAMPLES, 1)]:
        digest.update(of_file(path).encode())
    return digest.hexdigest()[:32]
