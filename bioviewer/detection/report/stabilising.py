"""Undoing the camera's shift and zoom (A.3). Points are complex; `size` is width + i·height."""

import numpy as np

from bioviewer.detection.report.steps import present
from bioviewer.motion.camera import accumulate

LEAST_POINTS = 8


def spans_frame(points: np.ndarray, size: complex) -> tuple[bool, bool]:
    """Across and down, whether the points' 2σ extent comes within a fifteenth of the frame's."""
    if len(points) < LEAST_POINTS:
        return False, False
    return (
        bool(size.real / 2 - 2 * points.real.std() < size.real / 15),
        bool(size.imag / 2 - 2 * points.imag.std() < size.imag / 15),
    )


def is_widespread(points: np.ndarray, size: complex) -> bool:
    """Equation 53."""
    return any(spans_frame(points, size))


def is_still(points: np.ndarray, moves: np.ndarray, size: complex) -> bool:
    """Equations 64 and 65, on the static trajectories of one frame."""
    return all(spans_frame(points, size)) and max(abs(moves.mean().real), abs(moves.mean().imag)) < 0.1


def median(points: np.ndarray) -> complex:
    """Of moves, equation 54; of the quadrants' centres, equation 62."""
    return complex(np.median(points.real), np.median(points.imag))


def quadrant_centres(points: np.ndarray, moves: np.ndarray) -> np.ndarray | None:
    """Equations 55 and 56: the mean places of the points that move into quadrants I to IV, with y down."""
    quadrants = (np.angle(moves, deg=True) % 360 // 90).astype(int) % 4
    counts = np.bincount(quadrants, minlength=4)
    return np.array([points[quadrants == q].mean() for q in range(4)]) if counts.all() else None


def zoom_state(centres: np.ndarray) -> int:
    """Equations 57 and 58: 1 for expansion, -1 for contraction, else 0."""
    first, second, third, fourth = centres
    signs = np.sign([(first - second).real, (fourth - third).real, (second - third).imag, (first - fourth).imag])
    return int(signs.sum() / 4)


def zoom_about(points: np.ndarray, moves: np.ndarray, focus: complex) -> float:
    """Equations 59 and 60: the growth in scale, judged by the largest quarter of the moves."""
    largest = (np.abs(moves) >= np.quantile(np.abs(moves), 0.75)) & (points != focus)
    return float(np.median((moves[largest] / (points[largest] - focus)).real))


def camera_step(points: np.ndarray, moves: np.ndarray) -> tuple[float, complex]:
    """(a, b) such that the background at z moves by a·z + b: first the shift, then the zoom (A.3.4)."""
    shift = median(moves)
    centres = quadrant_centres(points, moves - shift)
    if centres is None or not zoom_state(centres):
        return 0, shift
    growth = zoom_about(points, moves - shift, median(centres))
    return growth, median(moves - growth * points)


def camera_steps(
    starts: np.ndarray,
    paths: np.ndarray,
    is_static: np.ndarray,
    is_background: np.ndarray,
    size: complex,
    steps: int,
) -> np.ndarray:
    """(steps, 2): `camera_step` at each step, from the background's trajectories where they are widespread."""
    result, all_moves = np.zeros((steps, 2), complex), np.diff(paths)
    for step, (rows, ages) in enumerate(present(starts, all_moves.shape[1], steps)):
        points, moves, static = paths[rows, ages], all_moves[rows, ages], is_static[rows]
        if not is_still(points[static], moves[static], size):
            for chosen in (is_background[rows], slice(None)):
                if is_widespread(points[chosen], size):
                    result[step] = camera_step(points[chosen], moves[chosen])
                    break
    return result


def stabilised(starts: np.ndarray, paths: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Equations 61 and 63, accumulated: the paths as the camera of the first step would have seen them."""
    turns, shifts = accumulate(steps).T
    at = starts[:, None] + np.arange(paths.shape[1])
    return turns[at] * paths + shifts[at]
