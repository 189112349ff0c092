"""Decisions about videos, the shelves that they sort videos onto, and the order in which to review."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from enum import StrEnum

import numpy as np

from bioviewer.labels.project import Decision, Project, Review
from bioviewer.labels.project.model import updated
from bioviewer.survey.listing import Listing
from bioviewer.survey.ranking import Ranking, State
from bioviewer.video import fingerprint


class Shelf(StrEnum):
    ALL = "All videos"
    TO_REVIEW = "To review"
    DETECTED = "Detected"
    NEAR_MISS = "Near misses"
    EMPTY = "Nothing detected"
    CONFIRMED = "Confirmed"
    UNSURE = "Unsure"
    REJECTED = "Rejected"
    WAITING = "Waiting"
    TROUBLE = "Problems"


class Order(StrEnum):
    BEST = "Best first"
    LEAST_CERTAIN = "Least certain first"


def decisions(listing: Listing, project: Project) -> np.ndarray:
    """For each video its decision, or "". Until a video's content is known, its name stands in."""
    reviews, results = project.reviews, project.results
    by_name = {review.video: review for review in reviews.values()} if reviews else {}
    found = (
        reviews.get(result.fingerprint) if (result := results.get(name)) and result.fingerprint else by_name.get(name)
        for name in listing.names
    )
    return np.array([review.decision.value if review else "" for review in found], "U9")


def keys_of(listing: Listing, project: Project, indices: Iterable[int]) -> Iterator[tuple[str, str]]:
    """The name and fingerprint of each of these videos that can be read."""
    for index in indices:
        result = project.results.get(name := listing.names[index])
        with suppress(OSError):
            yield name, (result and result.fingerprint) or fingerprint.of_file(listing.paths[index])


def decided(project: Project, videos: Iterable[tuple[str, str]], decision: Decision | None) -> Project:
    """With a decision, or none, for each (name, fingerprint)."""
    now = datetime.now(UTC).replace(microsecond=0)
    reviews = {key: decision and Review(video=name, decision=decision, time=now) for name, key in videos}
    return project.changed(reviews=updated(project.reviews, reviews))


def shelves(ranking: Ranking, decisions: np.ndarray) -> dict[Shelf, np.ndarray]:
    """Which videos are on each."""
    states = ranking.states
    is_doubtful = ranking.detected | ranking.near_miss | (states == State.INCOMPLETE)
    return {
        Shelf.ALL: np.ones(len(states), bool),
        Shelf.TO_REVIEW: is_doubtful & (decisions == ""),
        Shelf.DETECTED: ranking.detected,
        Shelf.NEAR_MISS: ranking.near_miss,
        Shelf.EMPTY: states == State.EMPTY,
        Shelf.CONFIRMED: decisions == Decision.CONFIRMED,
        Shelf.UNSURE: decisions == Decision.UNSURE,
        Shelf.REJECTED: decisions == Decision.REJECTED,
        Shelf.WAITING: states == State.WAITING,
        Shelf.TROUBLE: (states == State.INCOMPLETE) | (states == State.FAILED),
    }


def queue(ranking: Ranking, among: np.ndarray, order: Order) -> list[int]:
    """The videos flagged in `among`. The least certain is the one whose best score is nearest its threshold."""
    indices = np.flatnonzero(among)
    margin = ranking.best[indices] - ranking.tau[indices]
    return indices[np.argsort(-margin if order is Order.BEST else np.abs(margin), kind="stable")].tolist()
