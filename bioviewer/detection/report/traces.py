"""What the report measures on one trajectory (§3.3, Appendix B). A path is a complex array of x + iy."""

import numpy as np

from bioviewer.detection.report.pruning import arc_length


def detrend(path: np.ndarray) -> np.ndarray:
    """§3.2.1: centre the path and turn its principal axis onto x."""
    centred = path - path.mean()
    return centred * np.exp(-0.5j * np.angle((centred * centred).sum()))


def frequency_amplitude(heights: np.ndarray) -> float:
    """Equation 11, scaled so that a unit cosine gives 1."""
    return float(np.abs(np.fft.rfft(heights)).max() * 2 / len(heights))


def integral_amplitude(heights: np.ndarray) -> float:
    """Equation 70."""
    return float(np.exp(-(heights.sum() ** 2) / 2) * (heights.max() + abs(heights.min())) / 2)


def differential_amplitude(heights: np.ndarray) -> float:
    """Equations 71 to 73."""
    slopes, bends = (heights[2:] - heights[:-2]) / 2, np.diff(heights, 2)
    flatness = np.exp(-(slopes**2) / (2 * 0.1**2))
    evenness = np.exp(-((flatness @ bends) ** 2) / 2)
    return float(evenness * (flatness @ np.abs(heights[1:-1])) / max(flatness.sum(), 1e-12))


AMPLITUDES = {
    "frequency": frequency_amplitude,
    "integral": integral_amplitude,
    "differential": differential_amplitude,
}


def cycle(trace: np.ndarray) -> tuple[np.ndarray, int]:
    """Equations 15 and 16: the replicated trace from one lowest point to the next, and its peak's index.

    It is lifted to touch zero, with y up, and x is the distance covered along the trend.
    """
    heights, widths = -trace.imag, np.abs(np.diff(trace.real))
    order = (heights.argmin() + np.arange(len(trace) + 1)) % len(trace)
    along = np.append(0, np.cumsum(np.append(widths, widths.mean())[order[:-1]]))
    return along + 1j * (heights[order] - heights.min()), int(heights[order].argmax())


def areas(trace: np.ndarray) -> tuple[float, float]:
    """The two sums of equation 17, as true areas."""
    loop, peak = cycle(trace)
    strips = np.diff(loop.real) * (loop.imag[1:] + loop.imag[:-1]) / 2
    return float(strips[:peak].sum()), float(strips[peak:].sum())


def asymmetry(trace: np.ndarray) -> float:
    """Equations 17 and 18."""
    left, right = areas(trace)
    return abs(left - right) / max(float(arc_length(trace)), 1e-9)


def vertical_extrema(path: np.ndarray) -> np.ndarray:
    """The indices where the path turns up or down, and its two ends."""
    rises = np.sign(np.diff(path.imag))
    return np.concatenate([[0], 1 + np.flatnonzero(rises[1:] * rises[:-1] < 0), [len(path) - 1]])


def dissimilarity(path: np.ndarray, centroid: np.ndarray) -> float:
    """Equations 22 and 23; NaN if no stretch has both vectors."""
    marks = vertical_extrema(path)
    turns, spans = np.diff(path[marks]) * np.diff(centroid[marks]).conj(), np.diff(marks)
    known = np.abs(turns) > 1e-12
    return float(np.average((1 - np.cos(np.angle(turns[known]))) / 2, weights=spans[known])) if known.any() else np.nan
