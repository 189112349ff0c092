"""From sightings to boxes, with the doubt about each.

Between two drawn boxes there are three opinions: the masks, the first box moved by the body's flow, and a straight
line. Each is weighed by how well it arrives at the box that it did not start from. Variances are in squared box sizes.
"""

import numpy as np

from bioviewer.boxes import iou
from bioviewer.following.silhouette import Sighting

JUMP_WEIGHT = 40  # an edge that leaps against the flow is where an error most likely came in
MASK_VARIANCE = 0.001
MASK_MISS = 0.02  # an arrival this close may be luck
STEADY_MISS = 0.08  # likewise, for an opinion that cannot see limbs move
DISAGREEMENT_WEIGHT = 0.25


def between(
    ahead: list[Sighting], back: list[Sighting], first: np.ndarray, last: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Boxes and doubts from the two passes, each in its own order."""
    progress = np.linspace(0, 1, len(ahead))[:, None]
    straight = (1 - progress) * first + progress * last
    sizes = np.tile(straight[:, 2:], 2)

    (moved, miss), (moved_back, miss_back) = _moved(ahead, first, last), _moved(back, last, first)
    moved = (1 - progress) * moved + progress * moved_back[::-1]
    openness = 4 * progress * (1 - progress) + 1e-3
    moved_variance = openness * (STEADY_MISS**2 + ((miss + miss_back) / 2) ** 2)
    straight_variance = openness * (STEADY_MISS**2 + (1 - iou(straight, moved).min()) ** 2)

    forward, forward_variance = _masked(ahead, first, last, sizes)
    backward, backward_variance = (values[::-1] for values in _masked(back, last, first, sizes[::-1]))
    masked, variance = _combined([forward, backward], [forward_variance, backward_variance])
    variance += DISAGREEMENT_WEIGHT * ((forward - backward) / sizes) ** 2

    edges, variance = _combined(
        [masked, _edges(moved), _edges(straight)], [variance, moved_variance, straight_variance]
    )
    boxes = _boxes(edges)
    # A frame is in doubt when the masks and the flow both differ from the result, and no opinion there is firm.
    masks = np.array([[sighting.box for sighting in seen] for seen in (ahead, back[::-1])])
    signs = 1 - iou(boxes, masks).mean(axis=0), 1 - iou(boxes, moved), np.tanh(np.sqrt(variance.sum(axis=1)))
    return boxes, np.cbrt(np.prod(signs, axis=0)).clip(0, 1)


def _masked(
    seen: list[Sighting], start: np.ndarray, end: np.ndarray, sizes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """One pass's edges, bent to meet both drawn boxes, and their variance."""
    boxes = np.array([sighting.box for sighting in seen])
    edges = _edges(boxes)
    jumps = np.diff(edges - _edges(_carried(seen, start)), axis=0) / np.tile(boxes[1:, 2:], 2)
    trouble = JUMP_WEIGHT * jumps**2 + np.array([[sighting.upset**2 + 1e-3] for sighting in seen[1:]])
    blame = np.vstack([np.zeros(4), np.cumsum(trouble, axis=0) / trouble.sum(axis=0)])
    offset, error = (_edges(start) - edges[0]) / sizes[0], (_edges(end) - edges[-1]) / sizes[-1]
    variance = MASK_VARIANCE + blame * (np.minimum(2 * np.abs(error), 1) + MASK_MISS) ** 2
    return edges + sizes * ((1 - blame) * offset + blame * error), variance


def _moved(seen: list[Sighting], start: np.ndarray, end: np.ndarray) -> tuple[np.ndarray, float]:
    """The first box carried by the body's flow and bent to meet the last, and by how much it missed."""
    boxes = _carried(seen, start)
    progress = np.linspace(0, 1, len(boxes))[:, None]
    centres = boxes[:, :2] + boxes[:, 2:] / 2
    centres += progress * (end[:2] + end[2:] / 2 - centres[-1])
    sizes = boxes[:, 2:] * (end[2:] / boxes[-1, 2:]) ** progress
    return np.hstack([centres - sizes / 2, sizes]), 1 - float(iou(boxes[-1], end))


def _carried(seen: list[Sighting], start: np.ndarray) -> np.ndarray:
    centres = start[:2] + start[2:] / 2 + np.cumsum([sighting.shift for sighting in seen], axis=0)
    sizes = start[2:] * np.exp(np.cumsum([sighting.growth for sighting in seen]).clip(-5, 5))[:, None]
    return np.hstack([centres - sizes / 2, sizes])


def _combined(opinions: list[np.ndarray], variances: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    weights = 1 / np.array(np.broadcast_arrays(*variances))
    return (weights * opinions).sum(axis=0) / weights.sum(axis=0), 1 / weights.sum(axis=0)


def _edges(boxes: np.ndarray) -> np.ndarray:
    return np.concatenate([boxes[..., :2], boxes[..., :2] + boxes[..., 2:]], axis=-1)


def _boxes(edges: np.ndarray) -> np.ndarray:
    return np.concatenate([edges[..., :2], np.maximum(edges[..., 2:] - edges[..., :2], 1)], axis=-1)
