"""A few numbers at each tick that sum up where an animal's moving parts are, and how they move."""

import numpy as np

from bioviewer.behaviour.swarm import Swarm

LEAST_POINTS = 4
LEGS_BELOW = 0.7  # standard deviations under the centre

SIGNALS = np.dtype(
    [
        ("area", "f4"),  # of what moves; 0 where nothing could be followed
        ("centre", "f4", 2),
        ("spread", "f4", 2),  # the standard deviation of x and of y
        ("apart", "f4"),  # mean |x| over its spread: 1 for two small parts side by side, 0.8 for one blob
        ("velocity", "f4", 2),
        # The velocities that grow across the body: x with x, y with y, x with y, and y with x.
        ("strain", "f4", 4),
        ("unrest", "f4", 2),  # the root mean square of x and y velocity about `velocity`
        ("scissoring", "f4", 2),  # the same of x velocity alone, within the legs and within the upper half
    ]
)


def measure_signals(swarm: Swarm) -> np.ndarray:
    """A row of `SIGNALS` for each tick, in pixels and pixels a second.

    A point counts by its area and its speed, so that still ground caught in an object changes nothing.
    """
    weights = swarm.areas * np.abs(swarm.velocities)
    weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-9)

    def mean(values: np.ndarray) -> np.ndarray:
        return np.einsum("ts,...ts->...t", weights, values)

    places, velocities = (np.stack([each.real, each.imag]) for each in (swarm.places, swarm.velocities))
    centre, velocity = mean(places), mean(velocities)
    offsets, relative = places - centre[..., None], velocities - velocity[..., None]
    spread = np.sqrt(mean(offsets**2) + 1)
    offsets /= spread[..., None]

    signals = np.zeros(len(swarm.ticks), SIGNALS)
    signals["area"] = swarm.areas.sum(axis=1) * (swarm.present.sum(axis=1) >= LEAST_POINTS)
    signals["centre"], signals["spread"], signals["velocity"] = centre.T, spread.T, velocity.T
    signals["apart"] = mean(np.abs(offsets[0]))
    signals["strain"] = np.concatenate([mean(relative * offsets), mean(relative * offsets[::-1])]).T
    signals["unrest"] = np.sqrt(mean(relative**2)).T
    signals["scissoring"] = _scissoring(swarm)
    return signals


def _scissoring(swarm: Swarm) -> np.ndarray:
    depths, spread = _about_mean(swarm.places.imag, swarm.areas)
    zones = depths > LEGS_BELOW * spread[:, None], depths < 0
    return np.column_stack([_about_mean(swarm.velocities.real, swarm.areas * zone)[1] for zone in zones])


def _about_mean(values: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(..., ticks, slots) values less their mean at each tick, and their standard deviation."""
    weights = weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-9)
    offsets = values - np.vecdot(values, weights)[..., None]
    return offsets, np.sqrt(np.vecdot(offsets**2, weights))
