"""Cut a map of evidence into regions."""

from dataclasses import dataclass

import cv2
import numpy as np

from bioviewer.motion.flow import double, halve

# Beside a strong mover the bar is higher, which parts it from its shadow, wake and reflection.
SHARE_OF_PEAK = 0.6
PEAK_REACH = np.ones((21, 21), np.uint8)  # at half size
BRIDGE = np.ones((7, 7), np.uint8)
LEAST_AREA = 20  # pixels
MOST_REGIONS = 40


@dataclass(frozen=True, eq=False)
class Region:
    pixels: np.ndarray
    """(N, 2): x, y."""
    box: np.ndarray
    strength: float
    """Mean evidence."""
    velocity: np.ndarray
    """Across the picture, in pixels a second."""

    @property
    def area(self) -> int:
        return len(self.pixels)


@dataclass(frozen=True, eq=False)
class Field:
    """One step's evidence and flow."""

    evidence: np.ndarray
    flow: np.ndarray
    seconds: float

    def velocities(self, pixels: np.ndarray) -> np.ndarray:
        return self.flow.view(np.complex64).take(self._places(pixels)).view(np.float32).reshape(-1, 2) / self.seconds

    def region(self, pixels: np.ndarray) -> Region:
        places = self._places(pixels)
        strength = float(self.evidence.take(places).sum()) / len(places)
        velocity = self.flow.view(np.complex64).take(places).sum() / (len(places) * self.seconds)
        return Region(
            pixels, np.array(cv2.boundingRect(pixels), float), strength, np.array([velocity.real, velocity.imag])
        )

    def regions(self, least_evidence: float) -> list[Region]:
        """Largest first."""
        if self.evidence.max() <= least_evidence:
            return []
        peaks = cv2.dilate(halve(cv2.blur(self.evidence, (5, 5))), PEAK_REACH)
        bar = double(np.maximum(SHARE_OF_PEAK * peaks, least_evidence))
        mask = cv2.morphologyEx((self.evidence > bar).view(np.uint8), cv2.MORPH_CLOSE, BRIDGE)
        if (pixels := cv2.findNonZero(mask)) is None:
            return []
        pixels = pixels.reshape(-1, 2)
        labels = cv2.connectedComponents(mask)[1].take(self._places(pixels))
        areas = np.bincount(labels)
        largest = np.argsort(-areas, kind="stable")[:MOST_REGIONS]
        return [
            self.region(pixels.compress(labels == label, axis=0)) for label in largest if areas[label] >= LEAST_AREA
        ]

    def _places(self, pixels: np.ndarray) -> np.ndarray:
        return pixels[:, 1] * self.evidence.shape[1] + pixels[:, 0]
