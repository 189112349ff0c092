"""The first half of Algorithm 1: extract, prune, window, cluster, stabilise and elongate trajectories."""

import heapq
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from bioviewer.detection.report import clustering, elongation, pruning, stabilising, windows
from bioviewer.detection.report.steps import present
from bioviewer.motion.dense import extraction
from bioviewer.motion.dense.extraction import DenseTrajectories
from bioviewer.motion.dense.layer import LENGTH
from bioviewer.motion.trajectories import BACKGROUND, SUBPIXELS, Trajectories
from bioviewer.settings import ReportSettings
from bioviewer.video.footage import Footage

STRIDE = 20
LEAST_TRAJECTORIES = 3


@dataclass
class Clusters:
    """A run of frames after A.1 to A.4, in the analysed picture's pixels."""

    shape: np.ndarray
    frames: np.ndarray
    times: np.ndarray
    starts_shot: np.ndarray
    window_starts: np.ndarray
    camera_steps: np.ndarray
    trajectories: Trajectories
    """Each is owned by a cluster, by `BACKGROUND`, or by the `Rule` that removed it."""
    stable_paths: np.ndarray
    """(steps, slots) complex: where each trajectory runs once stabilised and joined."""
    stable_places: np.ndarray
    """The same, but keeping the jumps where trajectories were joined: for the centroid."""

    def own_paths(self) -> np.ndarray:
        return np.stack([self.stable_paths.real, self.stable_paths.imag], axis=-1)

    def centroid(self, owner: int) -> np.ndarray:
        """Equations 6 to 8 at every step; NaN where the cluster has no points."""
        places, valid = self.stable_places, self.trajectories.owners == owner
        return trimmed_mean(places.real, valid)[0] + 1j * trimmed_mean(places.imag, valid)[0]


def trimmed_mean(values: np.ndarray, valid: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Equations 7 and 13, row by row: the mean of the values within 1.5σ of theirs, and how many those are."""

    def mean(of: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        with np.errstate(invalid="ignore"):
            return np.where(chosen, of, 0).sum(axis=1, keepdims=True, dtype=float) / chosen.sum(axis=1, keepdims=True)

    valid = valid & np.isfinite(values)
    squares = (values - mean(values, valid)) ** 2
    kept = valid & (squares <= 1.5**2 * mean(squares, valid) + 1e-9)
    return mean(values, kept)[:, 0], kept.sum(axis=1)


def track(footage: Footage, settings: ReportSettings) -> Clusters:
    dense = extraction.extract(footage, flow=extraction.FLOWS[settings.flow], stride=STRIDE, kinds=("hog",))
    return organise(dense, footage.check)


def organise(dense: DenseTrajectories, check: Callable[[], None]) -> Clusters:
    starts, paths, steps = dense.starts, dense.points, len(dense.frames)
    is_background = pruning.follows_camera(dense.own_steps)
    is_static = pruning.first_broken(pruning.static_rules(paths)) != 0
    random = np.where(is_static, 0, pruning.first_broken(pruning.random_rules(paths)))
    sound = random == 0
    size = complex(*dense.shape[::-1])
    camera = stabilising.camera_steps(starts[sound], paths[sound], is_static[sound], is_background[sound], size, steps)
    # An animal that the camera follows is static in the picture, so stillness is judged after stabilising.
    stable = stabilising.stabilised(starts, paths, camera)
    owners = np.where(sound, pruning.first_broken(pruning.static_rules(stable)), random)
    moving = np.flatnonzero((owners == 0) & ~is_background)
    owners[owners == 0] = BACKGROUND

    directions = windows.overall_directions(starts[sound & ~is_static], paths[sound & ~is_static], steps)
    window_starts = windows.window_starts(directions, dense.starts_shot, dense.rate)
    owners[moving] = _linked_clusters(dense, moving, stable, window_starts, check)

    chains = [[row] for row in np.flatnonzero(owners < 0).tolist()]
    for owner in np.unique(owners[owners >= 0]):
        rows = np.flatnonzero(owners == owner)
        found = elongation.chains(starts[rows], paths[rows], dense.descriptors[rows], dense.rate, STRIDE)
        chains += [rows[chain].tolist() for chain in found]
    packed = _in_slots(chains, dense, stable, owners)
    return Clusters(dense.shape, dense.frames, dense.times, dense.starts_shot, window_starts, camera, *packed)


def _linked_clusters(
    dense: DenseTrajectories,
    rows: np.ndarray,
    stable: np.ndarray,
    window_starts: np.ndarray,
    check: Callable[[], None],
) -> np.ndarray:
    """A cluster for each row. One that shares most trajectories with a cluster of the window before continues it."""
    starts, paths, steps = dense.starts[rows], dense.points[rows], np.diff(stable[rows])
    middles = starts + LENGTH // 2
    means = np.stack([paths.real.mean(axis=1), paths.imag.mean(axis=1), middles], axis=1)
    size, scales = complex(*dense.shape[::-1]), np.array([*dense.shape[::-1], dense.rate])
    owners, count = np.full(len(rows), BACKGROUND), 0
    for first, stop in zip(window_starts, [*window_starts[1:], len(dense.frames)], strict=True):
        check()
        inside = np.flatnonzero((starts < stop) & (starts + LENGTH >= first))
        if len(inside) < LEAST_TRAJECTORIES:
            continue
        labels = clustering.cluster(means[inside], steps[inside], scales)
        before, taken = owners.copy(), {BACKGROUND}
        for label in np.argsort(-np.bincount(labels), kind="stable")[: len(np.unique(labels))]:
            members = inside[labels == label]
            owner = BACKGROUND
            if len(members) >= LEAST_TRAJECTORIES and not _is_camera(starts[members], paths[members], size):
                shared = [earlier for earlier in before[members].tolist() if earlier not in taken]
                owner, count = (int(np.bincount(shared).argmax()), count) if shared else (count, count + 1)
                taken.add(owner)
            owners[members[middles[members] >= first]] = owner
    return owners


def _is_camera(starts: np.ndarray, paths: np.ndarray, size: complex) -> bool:
    """A.3.1: whether the cluster is widespread in most of its frames."""
    frames = [paths[where] for where in present(starts, LENGTH, starts.max() + LENGTH) if len(where[0])]
    return 2 * sum(stabilising.is_widespread(points, size) for points in frames) > len(frames)


def _in_slots(
    chains: list[list[int]], dense: DenseTrajectories, stable: np.ndarray, owners: np.ndarray
) -> tuple[Trajectories, np.ndarray, np.ndarray]:
    """Lay the chains out as the default method's trajectories are, so that one overlay draws both."""
    chains.sort(key=lambda chain: dense.starts[chain[0]])
    ends: list[tuple[int, int]] = []
    slots = []
    for chain in chains:
        slots.append(heapq.heappop(ends)[1] if ends and ends[0][0] < dense.starts[chain[0]] else len(ends))
        heapq.heappush(ends, (dense.starts[chain[-1]] + LENGTH, slots[-1]))
    shape = len(dense.frames), len(ends)
    seen, paths, places = np.zeros((3, *shape), np.complex64)
    ages, owned = np.zeros(shape, np.uint16), np.full(shape, BACKGROUND, np.int16)
    for chain, slot in zip(chains, slots, strict=True):
        starts = dense.starts[chain]
        life = slice(starts[0], starts[-1] + LENGTH + 1), slot
        for target, source in ((seen, dense.points), (paths, stable), (places, stable)):
            target[life] = (
                elongation.join(starts, source[chain], seamless=target is paths) if chain[1:] else source[chain[0]]
            )
        ages[life], owned[life] = np.arange(1, starts[-1] - starts[0] + LENGTH + 2), owners[chain[0]]
    fixed = np.rint(np.stack([seen.real, seen.imag], axis=-1) * SUBPIXELS).astype(np.int16)
    return Trajectories(fixed, ages, owned), paths, places
