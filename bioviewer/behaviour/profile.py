"""The default descriptor: how fast an animal travels, how quick its rhythm is, and how its parts move.

Every number is free of the animal's size and place, and the same for its mirror image. The weights put
different behaviours about 0.5 apart or more.
"""

import numpy as np

from bioviewer.behaviour.activity import Activity
from bioviewer.behaviour.gait import cycle, footwork, likenesses, rhythm, speed
from bioviewer.behaviour.swarm import RATE

SLOW, FAST = 0.5, 5.0  # body lengths a second: between these, speeds compare by their ratio
ADVANCING = (0.1, 0.25)  # Λ: under the first, a shifting box is not believed
UPRIGHT = 0.4  # how much of a shift up or down counts, since bending and rearing go that way
GLIMPSE = 2.0  # seconds, for which an advance along the ground is taken to go on
WEIGHTS = {
    "modes": 0.7,
    "speed": 2.0,
    "period": 1.0,
    "stepping": 0.8,
    "apart": 2.0,
    "width": 0.15,
    "sweep": 0.8,
    "arc": 1.2,
    "vigour": 0.1,
}


def profile(activity: Activity) -> np.ndarray:
    return np.concatenate([WEIGHTS[name] * np.atleast_1d(value) for name, value in traits(activity).items()])


def traits(activity: Activity) -> dict[str, np.ndarray]:
    signals, weights, pace = activity.signals, activity.weights, speed(activity)
    velocity = weights @ signals["velocity"]
    travelling = _travelling(activity, velocity, pace)
    travel = travelling * velocity
    sway, strain = signals["velocity"] - travel, signals["strain"]
    rest = np.maximum(signals["unrest"] ** 2 - strain[:, :2] ** 2 - strain[:, 2:] ** 2, 0)
    energies = np.append(weights @ np.column_stack([sway**2, strain**2, rest]), travel @ travel) + 1e-9
    spread = weights @ signals["spread"] + 1e-3
    heights = signals["centre"][:, 1]
    size, rise = np.hypot(*spread), np.sqrt(weights @ (heights - weights @ heights) ** 2)
    legs, _, bounce = footwork(activity)
    return {
        "modes": np.sqrt(energies / energies.sum()),
        "speed": np.log(np.hypot(min(travelling * pace, FAST), SLOW)),
        "period": np.sqrt((cycle(activity) or _rough_period(activity)) / RATE),
        "stepping": travelling * legs / (legs + bounce + 1e-9),
        "apart": weights @ signals["apart"],
        "width": np.log(spread[0] / spread[1]),
        "sweep": rise / np.hypot(rise, size),
        # Positive where limbs part as they sink, as they do above a joint; negative below it.
        "arc": 2 * weights @ (sway[:, 1] * strain[:, 0]) / energies.sum(),
        "vigour": np.log(np.sqrt(energies[:-1].sum()) / size),
    }


def _travelling(activity: Activity, velocity: np.ndarray, pace: float) -> float:
    """From 0 for a change of posture, which shifts the body by under half its length, to 1 for travel."""
    seconds = len(activity) / RATE
    counted = velocity * (max(seconds, GLIMPSE), UPRIGHT * seconds)
    lengths = pace * np.linalg.norm(counted) / (np.linalg.norm(velocity) + 1e-9)
    return float(np.clip(2 * lengths - 1, 0, 1) * np.interp(activity.weights @ activity.locomotion, ADVANCING, (0, 1)))


def _rough_period(activity: Activity) -> float:
    """For motion that is not seen to repeat: a cycle loses all likeness to itself in a quarter of its period."""
    return 4.0 * int(np.argmax(np.append(likenesses(rhythm(activity)), 0) <= 0))
