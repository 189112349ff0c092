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


@dataclass
class Regions:
    labels: np.ndarray
    """For each pixel, its region's number from 1, or 0."""
    boxes: np.ndarray
    areas: np.ndarray
    strengths: np.ndarray
    """Mean evidence."""


def find_regions(evidence: np.ndarray, least_evidence: float) -> Regions:
    bar = np.maximum(SHARE_OF_PEAK * cv2.dilate(cv2.blur(evidence, (5, 5)), PEAK_REACH), least_evidence)
    mask = cv2.morphologyEx((evidence > bar).view(np.uint8), cv2.MORPH_CLOSE, BRIDGE)
    count, labels, stats, _ = cv2.connectedComponentsWithStats(mask)
    largest = 1 + np.argsort(-stats[1:, cv2.CC_STAT_AREA], kind="stable")[:MOST_REGIONS]
    largest = largest[stats[largest, cv2.CC_STAT_AREA] >= LEAST_AREA]
    number = np.zeros(count, np.uint8)
    number[largest] = np.arange(1, len(largest) + 1)
    labels = number.take(np.asarray(labels, np.intp))
    inside = labels > 0
    areas = stats[largest, cv2.CC_STAT_AREA]
    strengths = np.bincount(labels[inside], evidence[inside], len(largest) + 1)[1:] / areas
    return Regions(labels, stats[largest, :4].astype(float), areas, strengths)
