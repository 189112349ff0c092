"""The homography between two frames, from keypoint matches and the flow at corners (§3.2.1)."""

from typing import Any, NamedTuple

import cv2
import numpy as np

from bioviewer.motion.flow import pixel_grid, sample

LEAST_MATCHES = 50
LEAST_INLIERS = 25


class Keypoints(NamedTuple):
    places: np.ndarray
    descriptors: Any


def keypoints(picture: np.ndarray) -> Keypoints:
    # ORB stands in for SURF, which OpenCV's wheels lack.
    found, descriptors = cv2.ORB.create(300, nlevels=3).detectAndCompute(picture, None)
    return Keypoints(np.array([point.pt for point in found], np.float32).reshape(-1, 2), descriptors)


def homography(picture: np.ndarray, flow: np.ndarray, before: Keypoints, after: Keypoints) -> np.ndarray:
    """From `picture` to the next frame; the identity where too little agrees."""
    corners = cv2.goodFeaturesToTrack(cv2.pyrDown(picture), 500, 0.001, 5)
    sources = np.empty((0, 2), np.float32) if corners is None else 2 * corners.reshape(-1, 2)
    targets = sources + sample(flow, sources)
    if len(before.places) and len(after.places):
        matches = cv2.BFMatcher(cv2.NORM_HAMMING, True).match(before.descriptors, after.descriptors)
        sources = np.vstack([sources, before.places[[match.queryIdx for match in matches]]])
        targets = np.vstack([targets, after.places[[match.trainIdx for match in matches]]])
    if len(sources) > LEAST_MATCHES:
        matrix, inliers = cv2.findHomography(sources, targets, cv2.RANSAC, 1.0)
        if matrix is not None and inliers.sum() > LEAST_INLIERS:
            return matrix
    return np.eye(3)


def flow_of(matrix: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    grid = pixel_grid(*shape[:2])
    return cv2.perspectiveTransform(grid, matrix) - grid
