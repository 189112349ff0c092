"""An animal that does one thing after another within a shot."""

from cmath import rect
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from math import cos, pi, sin, tau
from typing import NamedTuple

from bioviewer.scenes.actors import Actor
from bioviewer.scenes.sprites import Colour, Placed, capsule
from bioviewer.vocabulary import Category

BODY_UNITS = 7.5  # from rump to nose
HIPS = (-2, 2, -2, 2)  # hind and fore on the far side, then on the near side
BLEND = 0.15  # seconds in which one gait's pose gives way to the next


class Gait(NamedTuple):
    speed: float
    """Body lengths a second."""
    strides: float
    """A second."""
    lags: tuple[float, ...] = (0, 0, 0, 0)
    """Of each leg, as shares of a stride."""
    swing: float = 0
    """Radians."""
    bounce: float = 0
    """Units."""
    bounces: int = 1
    """In a stride."""


GAITS = {
    "walk": Gait(0.45, 0.9, (0, 0.25, 0.5, 0.75), 0.4, 0.12, 2),
    "run": Gait(1.3, 2.0, (0, 0.5, 0.5, 0), 0.65, 0.25, 2),
    "hop": Gait(0.7, 1.4, (0, 0, 0, 0), 0.5, 1.5),
    "turn": Gait(0, 1.2, (0, 0.25, 0.5, 0.75), 0.15),
    "rest": Gait(0, 0),
}


@dataclass(frozen=True)
class Routine:
    """Bouts of (a name in `GAITS`, seconds). A turn leaves the animal facing the other way."""

    bouts: Sequence[tuple[str, float]]
    start: complex = 130 + 450j
    """Where its feet are."""
    length: float = 150
    pace: float = 1
    """Multiplies every gait's speed and stride frequency."""
    seed: int = 0
    colour: Colour = (96, 72, 50)

    @property
    def seconds(self) -> float:
        return sum(seconds for _, seconds in self.bouts)

    @property
    def spans(self) -> list[tuple[str, float, float]]:
        """Each bout's name, start and stop."""
        stops = accumulate(seconds for _, seconds in self.bouts)
        return [(name, stop - seconds, stop) for (name, seconds), stop in zip(self.bouts, stops, strict=True)]

    def actor(self) -> Actor:
        unit = self.length / BODY_UNITS
        trunk = [capsule(0, 1.1 * unit, self.colour, self.seed + number) for number in range(7)]
        neck, leg = (capsule(a * unit, b * unit, self.colour, self.seed + 7) for a, b in ((1.6, 0.55), (1.4, 0.3)))

        def pose(time: float) -> list[Placed]:
            feet, heading, (lift, nod, *angles) = self._state(time)
            middle, facing = feet - 1j * unit * (3.5 + lift), cos(heading)
            pieces = []
            for number, along in enumerate(HIPS):
                hip = middle + unit * (along * facing + 0.6 * sin(heading) * (-1) ** (number // 2) + 0.5j)
                upper, lower = (rect(1, -facing * angle) for angle in angles[2 * number : 2 * number + 2])
                pieces += [Placed(leg, hip, upper), Placed(leg, hip + 1.4j * unit * upper, lower)]
            # The trunk is a row of discs, so that it shortens as the animal turns towards the camera.
            pieces += [Placed(disc, middle + (number - 3) * unit * facing / 1.5) for number, disc in enumerate(trunk)]
            return [*pieces, Placed(neck, middle + 2.4 * facing * unit, rect(1, pi + facing * (1.1 + nod)))]

        return Actor("quadruped", Category.BIO_LOCOMOTION, pose)

    def _state(self, time: float) -> tuple[complex, float, list[float]]:
        """Where the feet are, the heading in radians, and the joints."""
        feet, heading, joints = self.start, 0.0, _joints(GAITS[self.bouts[0][0]], 0)
        for name, start, stop in self.spans:
            if (elapsed := min(time, stop) - start) < 0:
                break
            gait, share = GAITS[name], min(elapsed / BLEND, 1) if start else 1
            feet += cos(heading) * gait.speed * self.pace * self.length * elapsed
            heading += pi * elapsed / (stop - start) * (name == "turn")
            wanted = _joints(gait, tau * gait.strides * self.pace * elapsed)
            joints = [old + share * (new - old) for old, new in zip(joints, wanted, strict=True)]
        return feet, heading, joints


def _joints(gait: Gait, phase: float) -> list[float]:
    """The body's lift, the neck's nod, and each leg's upper and lower angle."""
    joints = [gait.bounce * (1 - cos(gait.bounces * phase)) / 2, 0.3 * gait.swing * sin(gait.bounces * phase)]
    for lag in gait.lags:
        swing = gait.swing * sin(phase + tau * lag)
        joints += [swing, swing - 2 * gait.swing * max(cos(phase + tau * lag), 0) ** 2]
    return joints
