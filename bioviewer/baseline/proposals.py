"""Action proposals from trajectories (APT): the larger merges of single-linkage trees."""

from collections.abc import Callable, Iterator
from itertools import product

import numpy as np

NEIGHBOURS = 10
LEAST_CHILD = 12  # APT's 50 trajectories at stride 5, for the four times fewer at stride 10
MOST_PROPOSALS = 150
SAME = 0.8


def propose(places: np.ndarray, descriptors: list[np.ndarray], check: Callable[[], None]) -> np.ndarray:
    """(proposals, N) booleans, from N trajectories' x, y, t and their descriptors of each kind."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import minimum_spanning_tree
    from scipy.spatial import KDTree

    count = len(places)
    if count <= NEIGHBOURS:
        return np.zeros((0, count), bool)
    first, second = (
        np.repeat(np.arange(count), NEIGHBOURS),
        KDTree(places).query(places, NEIGHBOURS + 1)[1][:, 1:].ravel(),
    )
    costs = np.array(
        [np.linalg.norm((v[first] - v[second]).astype(np.float32), axis=1) for v in (places, *descriptors)]
    )
    costs = costs / np.maximum(costs.max(axis=1, keepdims=True), 1e-9) + 1e-3

    trees = []
    for chosen in filter(any, product((False, True), repeat=len(costs))):
        tree = minimum_spanning_tree(
            coo_array((costs[list(chosen)].prod(axis=0), (first, second)), (count, count))
        ).tocoo()
        trees.append(np.stack([tree.row, tree.col], axis=1)[np.argsort(tree.data, kind="stable")].tolist())
    least, groups = LEAST_CHILD, list[list[int]]()
    while least and not groups:
        for edges in trees:
            check()
            groups += large_merges(edges, count, least)
        least //= 2
    return _distinct(groups, count)


def large_merges(edges: list[list[int]], count: int, least: int) -> Iterator[list[int]]:
    """Join groups along a tree's edges in order; yield each union of two groups of at least `least`."""
    groups = [[item] for item in range(count)]
    for first, second in edges:
        small, large = sorted((groups[first], groups[second]), key=len)
        large += small
        for item in small:
            groups[item] = large
        if len(small) >= least:
            yield list(large)


def _distinct(groups: list[list[int]], count: int) -> np.ndarray:
    """A sample of the groups in which no two are nearly the same."""
    kept, sizes = np.zeros((MOST_PROPOSALS, count), bool), list[int]()
    for number in np.random.default_rng(0).permutation(len(groups)):
        members = np.array(groups[number])
        # Groups of very different sizes cannot be the same, and are not worth comparing.
        similar = np.flatnonzero(np.abs(np.log(np.array(sizes) / len(members))) < -np.log(SAME))
        shared = kept[similar][:, members].sum(axis=1)
        if not (shared > SAME * (np.array(sizes)[similar] + len(members) - shared)).any():
            kept[len(sizes), members] = True
            sizes.append(len(members))
            if len(sizes) == MOST_PROPOSALS:
                break
    return kept[: len(sizes)]
