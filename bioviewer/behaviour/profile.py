"""The default descriptor: how fast an animal travels, and in which ways its parts move."""

import numpy as np

from bioviewer.behaviour.activity import Activity


def profile(activity: Activity) -> np.ndarray:
    """Numbers without units, the same for a mirror image."""
    signals, weights = activity.signals, activity.weights
    sway, strain = signals["velocity"] - weights @ signals["velocity"], signals["strain"] ** 2
    rest = np.maximum(signals["unrest"] ** 2 - strain[:, :2] - strain[:, 2:], 0)
    energies = weights @ np.column_stack([sway**2, strain, rest])
    spread = weights @ signals["spread"]
    return np.array(
        [
            *np.sqrt(energies / (energies.sum() + 1e-9)),
            np.log(activity.speed + 0.5),
            0.2 * np.log(spread[0] / spread[1]),
            weights @ signals["apart"],
        ]
    )
