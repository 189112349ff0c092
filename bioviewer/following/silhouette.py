"""An object's soft mask: found in a drawn box, then carried from frame to frame."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, TypeVar

import cv2
import numpy as np

from bioviewer.following.cues import Clip
from bioviewer.following.evidence import colour_bins, colour_evidence, motion_evidence, palette, probability
from bioviewer.following.views import View
from bioviewer.motion.flow import pixel_grid, pull

KEY_COLOUR_WEIGHT, KEY_MOTION_WEIGHT = 0.7, 1.5  # a box mixes the object's colours with the background's
CENTRE_ODDS, EDGE_ODDS = -0.2, -0.9  # in a drawn box; low, since a mask regains a limb sooner than it sheds scenery
CARRIED_WEIGHT = 0.5
BIAS = -0.2
SURPRISE = 0.05  # the chance that a pixel is not what the flow brought there
IN_BOX = 0.4  # the chance of the object anywhere in its expected box, as when it comes out from behind a tree
KEY_SHARE = 0.6  # of a palette that comes from the drawn boxes; the rest follows the light
LEARNING_RATE = 0.1
SMALLEST_PART = 0.004
STRAY_MASS = 0.001
SPILL = 2.0  # pixels of blur that widen a tiny object's mask once its view enlarges them
SIZE_PULL, LEAST_SIZE = 0.25, 0.75  # of the expected box, towards and against the drawn ones

Mixed = TypeVar("Mixed", float, np.ndarray)


@dataclass(frozen=True)
class Key:
    """What a drawn box says about its object."""

    box: np.ndarray
    view: View
    mask: np.ndarray
    own: np.ndarray
    background: np.ndarray
    """Palettes."""
    velocity: np.ndarray
    """A step, towards the frames to be followed."""

    @classmethod
    def drawn(cls, clip: Clip, frame: int, box: np.ndarray, towards: int) -> "Key":
        view = View.around(box)
        cues = clip.cues(frame, view, towards)
        bins, inside, visible = colour_bins(cues.picture), view.cover(box), view.cover(np.append([0, 0], clip.whole))
        prior = CENTRE_ODDS + (EDGE_ODDS - CENTRE_ODDS) * outwardness(view, box)
        mask = inside * probability(prior / 2)
        for _ in range(2):
            rest = (1 - inside) * visible + IN_BOX * (inside - mask)
            colour = colour_evidence(bins, palette(bins, mask), palette(bins, rest))
            evidence = KEY_COLOUR_WEIGHT * colour + KEY_MOTION_WEIGHT * motion_evidence(cues, mask, rest)
            mask = inside * np.maximum(probability(prior + evidence), 1e-3)
        velocity = mask.ravel() @ cues.flow.reshape(-1, 2) / mask.sum() / view.zoom
        return cls(box, view, mask, palette(bins, mask), palette(bins, (1 - mask) * visible), velocity)


class Sighting(NamedTuple):
    """Boxes are in the video's pixels."""

    box: np.ndarray
    """Round the mask."""
    shift: np.ndarray
    growth: float
    """The body's motion since the step before, by its flow."""
    upset: float
    """How far the mask differs from the one carried here, from 0 to 1."""
    health: float
    """1 while the mask keeps its area, and 0 once it is gone."""
    likeness: float
    """Of the mask's colours to the drawn boxes', from 0 to 1."""
    is_cut: bool


def sightings(clip: Clip, steps: list[int], start: Key, end: Key | None = None) -> Iterator[Sighting]:
    """One for each step, the first of which is `start`'s frame, and the last `end`'s."""
    view, mask, own, velocity = start.view, start.mask, start.own, start.velocity
    centre, size, usual_area = start.box[:2] + start.box[2:] / 2, start.box[2:], _area(mask, view)
    goal, frame_box = end or start, np.append([0, 0], clip.whole)
    yield Sighting(_bounds(mask, view), np.zeros(2), 0, 0, 1, 1, False)
    for number, (before, frame) in enumerate(pairwise(steps), 1):
        progress = number / (len(steps) - 1)
        centre = np.clip(centre + velocity, 0, clip.whole)
        expected = np.concatenate([centre - size / 2, size])
        last_view, view = view, View.around(expected)
        cues, visible, inside = clip.cues(frame, view, before), view.cover(frame_box), view.cover(expected)
        carried = pull(view.of(mask, last_view, cv2.BORDER_CONSTANT), cues.flow) * visible
        rest = np.maximum(1 - 3 * cv2.blur(carried, (11, 11)), 0) * visible

        bins, drawn = colour_bins(cues.picture), _mix(start.own, goal.own, progress)
        background = _mix(palette(bins, rest), _mix(start.background, goal.background, progress), KEY_SHARE)
        evidence = colour_evidence(bins, _mix(own, drawn, KEY_SHARE), background)
        evidence += motion_evidence(cues, carried + 0.02 * inside, rest)
        prior = np.maximum(cv2.GaussianBlur(carried, (0, 0), 1.5), IN_BOX * inside).clip(SURPRISE, 1 - SURPRISE)
        evidence += CARRIED_WEIGHT * np.log(prior / (1 - prior)) + BIAS
        mask = _without_specks(probability(evidence) * visible, prior)

        area, colours = _area(mask, view), palette(bins, mask)
        is_seen = mask.sum() > 5
        health = min(2 * area / usual_area, 1) ** 2 if is_seen else 0
        box = _bounds(mask, view, SPILL * max(cues.grain - 1 / view.zoom, 0)) if is_seen else expected
        shift, growth = _body_motion(cues.flow, mask * carried)
        shift = _mix(velocity, shift / view.zoom, health)
        upset = 1 - np.minimum(mask, carried).sum() / (np.maximum(mask, carried).sum() + 1e-6)
        yield Sighting(box, shift, growth * health, upset, health, np.sqrt(colours * drawn).sum(), cues.is_cut)

        # A hidden object coasts on, and teaches nothing.
        centre, velocity = _mix(centre, box[:2] + box[2:] / 2, health), (velocity + shift) / 2
        own = _mix(own, colours, LEARNING_RATE * health)
        usual_area = _mix(usual_area, area, LEARNING_RATE * max(health, 0.2))
        drawn_size = start.box[2:] * (goal.box[2:] / start.box[2:]) ** progress
        size = size * (box[2:] / size) ** (health / 2)
        size = np.maximum(size * (drawn_size / size) ** SIZE_PULL, LEAST_SIZE * drawn_size)


def outwardness(view: View, box: np.ndarray) -> np.ndarray:
    """0 at the box's centre, and 1 on the ellipse that touches its sides."""
    x, y, width, height = view.from_video(box).tolist()
    across, down = (np.arange(0.5, count, dtype=np.float32) for count in view.size)
    return np.minimum((2 * (across - x) / width - 1) ** 2 + (2 * (down[:, None] - y) / height - 1) ** 2, 4)


def _mix(first: Mixed, second: Mixed, share: float) -> Mixed:
    return first + float(share) * (second - first)


def _area(mask: np.ndarray, view: View) -> float:
    return float(mask.sum()) / view.zoom**2


def _without_specks(mask: np.ndarray, prior: np.ndarray) -> np.ndarray:
    count, parts = cv2.connectedComponents((mask > 0.3).view(np.uint8))
    support = np.bincount(parts.ravel(), (mask * prior).ravel(), count)
    support[0] = 0
    return mask * (support > SMALLEST_PART * support.max()).take(parts)


def _bounds(mask: np.ndarray, view: View, spill: float = 0) -> np.ndarray:
    """The box that holds all but a stray share of the mask."""
    firm = (4 * mask - 1.5).clip(0, 1) + 1e-6 * mask
    limits = []
    for axis in (0, 1):
        running = np.append(0, np.cumsum(firm.sum(axis=axis), dtype=float))
        limits.append(np.interp([STRAY_MASS, 1 - STRAY_MASS], running / running[-1], np.arange(len(running))))
    (left, right), (top, bottom) = limits
    box = view.to_video(np.array([left, top, max(right - left, 2), max(bottom - top, 2)]))
    inset = np.minimum(spill, box[2:] / 4)
    return box + np.append(inset, -2 * inset)


def _body_motion(flow_back: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, float]:
    """The shift and log growth that best undo the flow."""
    weights = weights[::2, ::2].ravel() + 1e-9
    weights /= weights.sum()
    places, moves = (a.view(np.complex64)[::2, ::2].ravel() for a in (pixel_grid(*flow_back.shape[:2]), flow_back))
    places, shift = places - weights @ places, weights @ moves
    growth = (weights @ (places.conj() * moves)).real / (weights @ np.abs(places) ** 2 + 20)
    return -np.array([shift.real, shift.imag], float), -min(max(float(growth), -0.1), 0.1)
