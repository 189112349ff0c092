"""Cut a map of evidence into regions."""

from dataclasses import dataclass

import cv2
import numpy as np

# Beside a strong mover the bar is higher, which parts it from its shadow, wake and reflection.
SHARE_OF_PEAK = 0.6
PEAK_REACH = np.ones((41, 41), np.uint8)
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
        strength = float(self.evidence.take(self._places(pixels)).mean())
        velocity = self.velocities(pixels).view(np.complex64).mean()
        return Region(
            pixels, np.array(cv2.boundingRect(pixels), float), strength, np.array([velocity.real, velocity.imag])
        )

    def regions(self, least_evidence: float) -> list[Region]:
        """Largest first."""
        if self.evidence.max() <= least_evidence:
            return []
        bar = np.maximum(SHARE_OF_PEAK * cv2.dilate(cv2.blur(self.evidence, (5, 5)), PEAK_REACH), least_evidence)
        mask = cv2.morphologyEx((self.evidence > bar).view(np.uint8), cv2.MORPH_CLOSE, BRIDGE)
        _, labels, stats, _ = cv2.connectedComponentsWithStats(mask)
        found = []
        for number in 1 + np.argsort(-stats[1:, cv2.CC_STAT_AREA], kind="stable")[:MOST_REGIONS]:
            x, y, width, height, area = stats[number]
            if area >= LEAST_AREA:
                pixels = cv2.findNonZero((labels[y : y + height, x : x + width] == number).view(np.uint8))
                found.append(self.region(pixels.reshape(-1, 2) + stats[number, :2]))
        return found

    def _places(self, pixels: np.ndarray) -> np.ndarray:
        return pixels[:, 1] * self.evidence.shape[1] + pixels[:, 0]
