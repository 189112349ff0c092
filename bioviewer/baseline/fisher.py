"""Improved Fisher vectors over PCA and a Gaussian mixture, for one kind of descriptor."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

COMPONENTS = 128
# A mixture that fits a few videos exactly leaves their gradients summing to zero, with nothing to learn.
VARIANCE_FLOOR = 0.1


@dataclass(frozen=True, eq=False)
class Encoder:
    centre: np.ndarray
    axes: np.ndarray
    """(descriptor values, D): the projection, to half as many."""
    priors: np.ndarray
    means: np.ndarray
    """(K, D)."""
    deviations: np.ndarray

    @classmethod
    def fit(cls, descriptors: np.ndarray) -> "Encoder":
        from sklearn.decomposition import PCA
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.mixture import GaussianMixture

        pca = PCA(descriptors.shape[1] // 2, random_state=0).fit(descriptors := descriptors.astype(float))
        mixture = GaussianMixture(
            COMPONENTS,
            covariance_type="diag",
            reg_covar=VARIANCE_FLOOR * pca.explained_variance_.mean(),
            max_iter=25,
            init_params="k-means++",
            random_state=0,
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            mixture.fit(pca.transform(descriptors))
        parts = pca.mean_, pca.components_.T, mixture.weights_, mixture.means_, np.sqrt(mixture.covariances_)
        return cls(*(part.astype(np.float32) for part in parts))

    @property
    def size(self) -> int:
        return 2 * self.means.size

    def encode(self, descriptors: np.ndarray, members: np.ndarray) -> Iterator[np.ndarray]:
        """A vector of 2·D·K values for each row of (groups, descriptors) booleans."""
        values = (descriptors - self.centre) @ self.axes
        precisions = self.deviations**-2
        logs = values @ (self.means * precisions).T - (values * values) @ precisions.T / 2
        logs += np.log(self.priors) - (np.log(self.deviations) + self.means**2 * precisions / 2).sum(axis=1)
        logs -= logs.max(axis=1, keepdims=True)
        # Shares too small to matter would be denormal numbers, which are very slow.
        shares = np.where(logs > -20, np.exp(np.maximum(logs, -20)), 0)
        shares /= shares.sum(axis=1, keepdims=True)
        powers = np.hstack([np.ones((len(values), 1), np.float32), values, values * values])
        for group in members:
            mass, first, second = np.split(shares[group].T @ powers[group], [1, 1 + values.shape[1]], axis=1)
            by_mean = (first - mass * self.means) / self.deviations
            by_spread = ((second - 2 * self.means * first + mass * self.means**2) * precisions - mass) / 2**0.5
            vector = (np.hstack([by_mean, by_spread]) / np.sqrt(self.priors)[:, None]).ravel()
            vector = np.sign(vector) * np.sqrt(np.abs(vector))
            yield vector / max(float(np.linalg.norm(vector)), 1e-9)
