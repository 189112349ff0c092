"""Bags of words: local descriptors counted by their nearest entry in a codebook."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

WORDS = 800
SAMPLES_A_WORD = 25
ROUNDS = 10
ROWS_AT_ONCE = 8192


@dataclass(frozen=True, eq=False)
class Bag:
    """One animal's words of one kind, in order of time."""

    ticks: np.ndarray
    words: np.ndarray

    def histogram(self, first_tick: int, stop_tick: int) -> np.ndarray:
        """The square roots of the words' shares, so that distance is Hellinger's."""
        words = self.words[slice(*np.searchsorted(self.ticks, (first_tick, stop_tick)))]
        return np.sqrt(np.bincount(words, minlength=WORDS) / max(len(words), 1)).astype(np.float32)


def to_words(groups: Sequence[np.ndarray], seed: int = 0) -> list[np.ndarray]:
    """For each (N, values) group of descriptors, their words in one k-means codebook learnt from all groups."""
    total, random = sum(map(len, groups)), np.random.default_rng(seed)
    if total < SAMPLES_A_WORD:
        return [np.zeros(len(group), np.int16) for group in groups]
    sample = np.concatenate([group[random.random(len(group)) < WORDS * SAMPLES_A_WORD / total] for group in groups])
    sample = np.unique(sample, axis=0).astype(np.float32)
    size = int(np.clip(len(sample) // SAMPLES_A_WORD, 1, WORDS))
    book = random.permutation(sample)[:size]
    # Not scikit-learn's k-means, whose threads add up in an order that changes from run to run.
    for _ in range(ROUNDS):
        words, sums = _nearest(book, sample), np.zeros_like(book)
        np.add.at(sums, words, sample)
        np.divide(sums, (counts := np.bincount(words, minlength=size)[:, None]), out=book, where=counts > 0)
    return [_nearest(book, group) for group in groups]


def _nearest(book: np.ndarray, descriptors: np.ndarray) -> np.ndarray:
    parts = np.array_split(descriptors, len(descriptors) // ROWS_AT_ONCE + 1)
    halves = (book**2).sum(axis=1) / 2
    return np.concatenate([(halves - part.astype(np.float32) @ book.T).argmin(axis=1) for part in parts]).astype(
        np.int16
    )
