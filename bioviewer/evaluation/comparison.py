"""The geometry of one video's candidates against its truth: worked out once, whatever the thresholds."""

from dataclasses import dataclass

import cv2
import numpy as np

from bioviewer.boxes import iou
from bioviewer.detection.candidates import Candidates
from bioviewer.evaluation.truth import Truth


@dataclass(frozen=True, eq=False)
class Patches:
    """The checked frames, cut into patches that are each covered by one set of candidates."""

    rows: np.ndarray
    """The covering candidates of every patch, end to end."""
    starts: np.ndarray
    inside: np.ndarray
    """Each patch's pixels that are biolocomotion."""
    outside: np.ndarray
    target_pixels: float
    """All pixels of biolocomotion, covered or not."""


@dataclass(frozen=True, eq=False)
class Comparison:
    name: str
    candidates: Candidates
    truth: Truth
    pairs: np.ndarray
    """(P, 2): a candidate's row and a truth row that overlap in one frame."""
    overlaps: np.ndarray
    patches: Patches

    @property
    def counted(self) -> np.ndarray:
        """Whether each candidate is in a checked frame."""
        return self.truth.checked[self.candidates.frame]


def compare(name: str, candidates: Candidates, truth: Truth) -> Comparison:
    pairs, overlaps = [np.empty((0, 2), int)], [np.empty(0)]
    covers, areas, target_pixels = list[np.ndarray](), [np.empty((0, 2))], 0.0
    is_target = truth.is_target
    for frame in np.intersect1d(np.flatnonzero(truth.checked), np.union1d(candidates.frame, truth.frame)).tolist():
        found, known = candidates.rows_at(frame), truth.rows_at(frame)
        if truth.mask:
            layers, sizes = _pixel_layers(candidates.ellipse[found], [truth.mask(row) for row in known], truth.size)
            shared = np.array([[np.count_nonzero(a & b) for b in layers[len(found) :]] for a in layers[: len(found)]])
            totals = np.count_nonzero(layers, axis=1)
            shared = shared.reshape(len(found), len(known))
            overlap = shared / np.maximum(totals[: len(found), None] + totals[len(found) :] - shared, 1)
        else:
            layers, sizes = _cell_layers(np.vstack([candidates.box[found], truth.box[known]]))
            overlap = iou(candidates.box[found, None].astype(float), truth.box[known])
        i, j = np.nonzero(overlap)
        pairs.append(np.stack([found[i], known[j]], axis=1))
        overlaps.append(overlap[i, j])

        ours, theirs = layers[: len(found)], layers[len(found) :]
        wanted = theirs[is_target[known]].any(axis=0)
        unwanted = ~wanted & ~theirs[truth.ignored[known]].any(axis=0)
        target_pixels += sizes[wanted].sum()
        if len(cells := np.flatnonzero(ours.any(axis=0))):
            codes = np.ascontiguousarray(np.packbits(ours[:, cells], axis=0).T)
            _, firsts, patch = np.unique(
                codes.view(f"V{codes.shape[1]}").ravel(), return_index=True, return_inverse=True
            )
            covers += [found[ours[:, cell]] for cell in cells[firsts]]
            areas.append(np.stack([np.bincount(patch, (sizes * kind)[cells]) for kind in (wanted, unwanted)], axis=1))
    starts = np.cumsum([0, *map(len, covers)])[:-1]
    inside, outside = np.concatenate(areas).T
    patches = Patches(np.concatenate([np.empty(0, int), *covers]), starts, inside, outside, float(target_pixels))
    return Comparison(name, candidates, truth, np.concatenate(pairs), np.concatenate(overlaps), patches)


def _cell_layers(boxes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which cells of the grid made by all the boxes' edges each box covers, and the cells' areas."""
    covered, widths = [], []
    for low, extent in (boxes[:, 0::2].T, boxes[:, 1::2].T):
        edges = np.union1d(low, low + extent)
        covered.append((edges[:-1] >= low[:, None]) & (edges[:-1] < (low + extent)[:, None]))
        widths.append(np.diff(edges))
    return (covered[0][:, :, None] & covered[1][:, None]).reshape(len(boxes), -1), np.outer(*widths).ravel()


def _pixel_layers(
    ellipses: np.ndarray, masks: list[np.ndarray], size: tuple[int, int]
) -> tuple[np.ndarray, np.ndarray]:
    drawn = np.zeros((len(ellipses), size[1], size[0]), np.uint8)
    for layer, (x, y, long, short, angle) in zip(drawn, ellipses.tolist(), strict=True):
        cv2.ellipse(layer, ((x - 0.5, y - 0.5), (2 * long, 2 * short), angle), (1,), -1)
    return np.array([*drawn.view(bool), *masks]).reshape(-1, size[0] * size[1]), np.ones(size[0] * size[1])


def match(comparison: Comparison, scores: np.ndarray, least_overlap: float) -> np.ndarray:
    """For each candidate, the truth row that it takes, or -1. The best score chooses first, as in COCO."""
    truth, (found, known) = comparison.truth, comparison.pairs.T
    usable = np.flatnonzero((comparison.overlaps >= least_overlap) & (truth.is_target | truth.ignored)[known])
    keys = -comparison.overlaps[usable], truth.ignored[known[usable]], found[usable], -scores[found[usable]]
    found, known = comparison.pairs[usable[np.lexsort(keys)]].T
    taken = np.full(len(scores), -1)
    # A pair that is the first left for both its members is settled; each round settles many frames at once.
    while len(found):
        is_first = np.zeros((2, len(found)), bool)
        for flags, members in zip(is_first, (found, known), strict=True):
            flags[np.unique(members, return_index=True)[1]] = True
        settled = is_first.all(axis=0)
        taken[found[settled]] = known[settled]
        left = (taken[found] < 0) & ~np.isin(known, known[settled])
        found, known = found[left], known[left]
    return taken
