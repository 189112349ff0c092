"""Spectral clustering of trajectories by position and shape (A.2)."""

import numpy as np

KAPPA = 0.01
MOST_CLUSTERS = 6
LEAST_SILHOUETTE = 0.25
# Only a sample is clustered, and the rest join it a block at a time, so memory does not grow with a window.
SAMPLE = 240
REPRESENTATIVES = 80
BLOCK = 256


def proximity(first: np.ndarray, second: np.ndarray, scales: np.ndarray) -> np.ndarray:
    """Equation 38, between (N, 3) and (M, 3) means of x, y, t; `scales` is width, height, rate."""
    return 0.5 * ((first[:, None] - second) ** 2 / scales).sum(axis=2)


def shape_distance(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Equations 39 to 42 in degrees, between (N, L) and (M, L) complex steps: the least over circular shifts."""

    def split(steps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        shares = np.abs(steps) / np.maximum(np.abs(steps).sum(axis=1, keepdims=True), 1e-9)
        return np.angle(steps, deg=True).T.astype(np.float32), shares.T.astype(np.float32)

    (angles, shares), (other_angles, other_shares) = split(first), split(second)
    totals = np.zeros((len(angles), len(first), len(second)), np.float32)
    for step in range(len(angles)):
        between = 180 - np.abs(180 - np.abs(angles[step][:, None] - np.roll(other_angles, -step, 0)[:, None]))
        totals += between * shares[step][:, None] * np.roll(other_shares, -step, 0)[:, None]
    return totals.min(axis=0)


def affinity(position: np.ndarray, shape: np.ndarray) -> np.ndarray:
    """Equation 43, read as a product."""
    return np.exp(-KAPPA * position * shape)


def embedding(weights: np.ndarray) -> np.ndarray:
    """Equation 44: the normalised Laplacian's eigenvectors as columns, smallest eigenvalue first."""
    root = 1 / np.sqrt(weights.sum(axis=1))
    return np.linalg.eigh(np.eye(len(weights)) - root[:, None] * weights * root)[1]


def silhouette(weights: np.ndarray, labels: np.ndarray) -> float:
    """Equations 45 to 50, for two clusters or more."""
    members = labels[:, None] == np.unique(labels)
    means = weights @ members / members.sum(axis=0)
    within, between = means[members], np.where(members, 0, means).max(axis=1)
    is_alone = members @ members.sum(axis=0) == 1
    return float(np.where(is_alone, 0, (within - between) / np.maximum(within, between)).mean())


def spectral_labels(weights: np.ndarray) -> np.ndarray:
    """The clustering with the best silhouette; one cluster if none is convincing."""
    from sklearn.cluster import KMeans

    vectors = embedding(weights)
    best, best_score = np.zeros(len(weights), int), LEAST_SILHOUETTE
    for count in range(2, min(MOST_CLUSTERS, len(weights) // 3) + 1):
        places = vectors[:, :count] / np.maximum(np.linalg.norm(vectors[:, :count], axis=1, keepdims=True), 1e-9)
        labels = KMeans(count, n_init=2, random_state=0).fit_predict(places)
        if (score := silhouette(weights, labels)) > best_score:
            best, best_score = labels, score
    return best


def cluster(means: np.ndarray, steps: np.ndarray, scales: np.ndarray) -> np.ndarray:
    """A label for each trajectory, given their (N, 3) mean x, y, t and (N, L) steps."""

    def weights(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return affinity(proximity(means[rows], means[columns], scales), shape_distance(steps[rows], steps[columns]))

    order = np.random.default_rng(0).permutation(len(means))
    labels, sample = np.zeros(len(means), int), order[:SAMPLE]
    labels[sample] = spectral_labels(weights(sample, sample))
    if labels.any():
        few = sample[:REPRESENTATIVES]
        members = labels[few, None] == np.arange(labels.max() + 1)
        for start in range(SAMPLE, len(order), BLOCK):
            rows = order[start : start + BLOCK]
            labels[rows] = (weights(rows, few) @ members / np.maximum(members.sum(axis=0), 1)).argmax(axis=1)
    return labels
