"""Hierarchical clustering by Ward's rule, with each interval weighing as much as it can be trusted.

An odd interval that never recurs is then cheap to absorb, and does not take a cluster from a real behaviour.
"""

from dataclasses import dataclass

import numpy as np

MOST_SUGGESTED = 20
NEIGHBOUR = 2
LONELY = 2.0  # times the usual distance to that neighbour


@dataclass(frozen=True, eq=False)
class Tree:
    weights: np.ndarray
    merges: np.ndarray
    """(N − 1, 2): a leaf of each side, cheapest merge first."""
    costs: np.ndarray
    """What each merge adds to the weighted sum of squares."""

    def cut(self, clusters: int) -> np.ndarray:
        """Each leaf's cluster, counted from 0."""
        count = len(self.weights)
        absorbed, keeper = self.merges[: max(count - max(clusters, 1), 0)].T
        roots = np.arange(count)
        roots[absorbed] = keeper
        while (roots != roots[roots]).any():
            roots = roots[roots]
        return np.unique(roots, return_inverse=True)[1]

    def clusters_within(self, tolerance: float) -> int:
        """The fewest clusters whose members lie within this distance of their centres, in root mean square."""
        squares = np.append(0, np.cumsum(self.costs))[: len(self.weights)]
        return min(int((squares > tolerance**2 * self.weights.sum()).sum()) + 1, len(self.weights), MOST_SUGGESTED)


def grow_tree(points: np.ndarray, weights: np.ndarray) -> Tree:
    """Follows chains of nearest neighbours, which needs no table of all distances."""
    weights = weights * _company(points)
    centres, masses, leaves = points.astype(float), weights.astype(float), np.arange(len(points))
    norms, heights = np.vecdot(centres, centres), np.zeros(len(points))
    merges, costs = [], []
    chain: list[int] = []
    for count in range(len(points), 1, -1):
        chain = chain or [0]
        while True:
            tip = chain[-1]
            gaps = norms[:count] + norms[tip] - 2 * (centres[:count] @ centres[tip])
            prices = gaps * masses[:count] * masses[tip] / (masses[:count] + masses[tip])
            prices[[tip, *chain[:-2]]] = np.inf
            nearest = int(prices.argmin())
            if len(chain) > 1 and prices[chain[-2]] <= prices[nearest]:
                break
            chain.append(nearest)
        kept, gone = sorted(chain[-2:])
        heights[kept] = max(prices[chain[-2]], heights[kept], heights[gone])
        merges.append((leaves[gone], leaves[kept]))
        costs.append(heights[kept])
        centres[kept] = np.average(centres[[kept, gone]], axis=0, weights=masses[[kept, gone]])
        masses[kept], norms[kept] = masses[kept] + masses[gone], centres[kept] @ centres[kept]
        # The last cluster takes the free row, so that the live ones stay together.
        for column in (centres, masses, leaves, norms, heights):
            column[gone] = column[count - 1]
        chain = [gone if link == count - 1 else link for link in chain[:-2]]
    order = np.argsort(costs, kind="stable")
    return Tree(weights, np.array(merges, int).reshape(-1, 2)[order], np.array(costs)[order])


def _company(points: np.ndarray) -> np.ndarray:
    """Near 1 for a point with others close by, and falling with the square of its distance from them."""
    from sklearn.neighbors import NearestNeighbors

    if len(points) <= NEIGHBOUR:
        return np.ones(len(points))
    distances = NearestNeighbors(n_neighbors=NEIGHBOUR, algorithm="brute").fit(points).kneighbors()[0][:, -1]
    return 1 / (1 + (distances / (LONELY * distances.mean() + 1e-9)) ** 2)
