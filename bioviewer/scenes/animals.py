"""Animals that are harder to find than a walker: small, dark, bare or slow."""

from cmath import rect
from math import cos, sin, tau

from bioviewer.scenes.actors import Actor
from bioviewer.scenes.sprites import Colour, Placed, capsule
from bioviewer.vocabulary import Category


def quadruped(
    start: complex, speed: float = 70, length: float = 220, seed: int = 0, colour: Colour = (96, 72, 50)
) -> Actor:
    """With its feet at `start`."""
    unit, facing = length / 8, -1 if speed < 0 else 1
    body, neck = capsule(4 * unit, 1.1 * unit, colour, seed), capsule(1.6 * unit, 0.55 * unit, colour, seed + 1)
    leg = capsule(1.4 * unit, 0.3 * unit, colour, seed + 2)

    def pose(time: float) -> list[Placed]:
        phase = tau * abs(speed) / (4 * unit) * time
        rump = start + speed * time - 2 * facing * unit - 1j * unit * (3.5 + 0.08 * cos(2 * phase))
        pieces = []
        for along, lag in ((0, 0), (4, 0.25), (0, 0.5), (4, 0.75)):
            hip, swing = rump + along * facing * unit + 0.5j * unit, 0.4 * sin(phase + tau * lag)
            upper, lower = (rect(1, -facing * a) for a in (swing, swing - 0.8 * max(cos(phase + tau * lag), 0) ** 2))
            pieces += [Placed(leg, hip, upper), Placed(leg, hip + 1.4j * unit * upper, lower)]
        nod = rect(1, -facing * (2 + 0.15 * sin(2 * phase)))
        return [*pieces, Placed(body, rump, -1j * facing), Placed(neck, rump + 4.4 * facing * unit, nod)]

    return Actor("quadruped", Category.BIO_LOCOMOTION, pose)


def mouse(start: complex, velocity: complex = 70, length: float = 70, seed: int = 0) -> Actor:
    """Seen from above: a black body without texture, which bends from side to side."""
    segments = [capsule(0.22 * length, r * length, (24, 22, 22), seed, contrast=0) for r in (0.11, 0.16, 0.15, 0.05)]

    def pose(time: float) -> list[Placed]:
        phase, heading = tau * 1.6 * abs(velocity) / length * time, velocity / abs(velocity)
        joint, pieces = start + velocity * time + 0.05j * length * heading * cos(phase), []
        for number, segment in enumerate(segments):
            turn = 1j * heading * rect(1, 0.45 * sin(phase - 1.3 * number))
            pieces.append(Placed(segment, joint, turn))
            joint += 0.22j * length * turn
        return pieces

    return Actor("mouse", Category.BIO_LOCOMOTION, pose)


def bird(start: complex, velocity: complex = 120, span: float = 80, seed: int = 0) -> Actor:
    """A silhouette that flaps three times a second."""
    body = capsule(0.1 * span, 0.08 * span, (30, 30, 36), seed, contrast=0)
    wing = capsule(0.24 * span, 0.045 * span, (30, 30, 36), seed, contrast=0)

    def pose(time: float) -> list[Placed]:
        phase = tau * 3 * time + seed
        centre = start + velocity * time + 0.03j * span * sin(phase)
        pieces = [Placed(body, centre)]
        for side in (-1, 1):
            inner, outer = (rect(1, side * (tau / 4 + 0.6 * sin(phase - lag))) for lag in (0, 1))
            pieces += [Placed(wing, centre, inner), Placed(wing, centre + 0.24j * span * inner, outer)]
        return pieces

    return Actor("bird", Category.BIO_LOCOMOTION, pose)
