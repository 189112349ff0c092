"""People, and the things of the report's Fig. 9. Lengths are scene pixels, times seconds."""

from cmath import rect
from collections.abc import Callable
from dataclasses import dataclass
from math import cos, exp, sin, tau

from bioviewer.scenes.sprites import Placed, capsule, polygon
from bioviewer.vocabulary import Category


@dataclass(frozen=True)
class Actor:
    name: str
    category: Category
    pose: Callable[[float], list[Placed]]
    """The actor's pieces at a time, from back to front."""


def walker(start: complex, speed: float = 70, height: float = 220, seed: int = 0) -> Actor:
    """A figure with its feet at `start`; at speed 0 it walks on the spot."""
    unit = height / 8
    facing = -1 if speed < 0 else 1
    strides_a_second = abs(speed) / (4.4 * unit) or 0.8
    head = capsule(0.25 * unit, 0.5 * unit, (214, 160, 128), seed)
    trunk = capsule(2.0 * unit, 0.68 * unit, (178, 52, 48), seed + 1)
    thigh, shin = (capsule(1.85 * unit, r * unit, (44, 66, 120), seed + 2) for r in (0.42, 0.32))
    arm = capsule(1.3 * unit, 0.28 * unit, (128, 34, 36), seed + 3)
    forearm = capsule(1.2 * unit, 0.22 * unit, (214, 160, 128), seed + 4)

    def side(hip: complex, phase: float) -> list[Placed]:
        swing = 0.42 * sin(phase)
        # The knee bends only while the leg swings forward, so the foot rises fast and falls slowly.
        knee = 0.95 * max(cos(phase + 0.6), 0) ** 2
        upper, lower, shoulder, elbow = (
            rect(1, -facing * angle) for angle in (swing, swing - knee, -swing, 0.45 - 1.3 * swing)
        )
        return [
            Placed(thigh, hip, upper),
            Placed(shin, hip + 1.85j * unit * upper, lower),
            Placed(arm, hip - 2.1j * unit, shoulder),
            Placed(forearm, hip - 2.1j * unit + 1.3j * unit * shoulder, elbow),
        ]

    def pose(time: float) -> list[Placed]:
        phase = tau * strides_a_second * time
        hip = start + speed * time - 1j * unit * (3.9 + 0.12 * cos(2 * phase))
        body = [Placed(trunk, hip - 2.2j * unit), Placed(head, hip - 3.6j * unit)]
        return side(hip, phase + tau / 2) + body + side(hip, phase)

    return Actor("walker", Category.BIO_LOCOMOTION if speed else Category.BIO_OSCILLATION, pose)


def approaching(feet: complex, growth: float = 0.2, height: float = 190, seed: int = 0) -> Actor:
    """A walker seen from the front, whose log size grows by `growth` a second."""
    unit = height / 8
    head, trunk = (
        capsule(0.25 * unit, 0.5 * unit, (214, 160, 128), seed),
        capsule(1.7 * unit, unit, (178, 52, 48), seed + 1),
    )
    leg, arm = (
        capsule(3.2 * unit, 0.42 * unit, (44, 66, 120), seed + 2),
        capsule(2.4 * unit, 0.26 * unit, (128, 34, 36), seed + 3),
    )

    def pose(time: float) -> list[Placed]:
        phase, scale = tau * 0.9 * time, exp(growth * time)
        hip = unit * (0.15 * sin(phase) - 1j * (3.7 + 0.12 * cos(2 * phase)))
        pieces = []
        for side in (-1, 1):
            lift = max(side * sin(phase), 0)
            pieces.append(Placed(leg, hip + unit * (0.5 * side - 0.7j * lift), rect(1, 0.06 * side * lift)))
            pieces.append(
                Placed(
                    arm,
                    hip + unit * (1.1 * side - 2.5j),
                    rect(0.9 + 0.12 * side * sin(phase), -side * (0.1 + 0.12 * lift)),
                )
            )
        pieces += [Placed(trunk, hip - 2.2j * unit, rect(1, 0.04 * sin(phase))), Placed(head, hip - 3.9j * unit)]
        horizon = feet - 0.75j * height
        return [Placed(p.sprite, horizon + scale * (feet - horizon + p.position), scale * p.turn) for p in pieces]

    return Actor("walker", Category.BIO_LOCOMOTION, pose)


def toy_car(start: complex, speed: float = 90, length: float = 130, seed: int = 10) -> Actor:
    profile = [-5 - 1j, -5 - 2.7j, -3.2 - 2.9j, -2.2 - 4.5j, 1.6 - 4.5j, 2.8 - 2.9j, 5 - 2.5j, 5 - 1j]
    body = polygon([corner * length / 10 for corner in profile], (236, 178, 40), seed)
    radius = 0.09 * length
    wheel = capsule(0, radius, (48, 48, 54), seed + 1)

    def pose(time: float) -> list[Placed]:
        ground, spin = start + speed * time, rect(1, speed * time / radius)
        return [Placed(body, ground)] + [Placed(wheel, ground + x * length - 1j * radius, spin) for x in (-0.3, 0.3)]

    return Actor("toy car", Category.NONBIO_LOCOMOTION, pose)


def pendulum(pivot: complex, length: float = 130, period: float = 1.4, seed: int = 20) -> Actor:
    rod = capsule(length, 2, (70, 66, 62), seed)
    bob = capsule(0, 0.2 * length, (52, 140, 92), seed + 1)

    def pose(time: float) -> list[Placed]:
        turn = rect(1, 0.5 * sin(tau * time / period))
        return [Placed(rod, pivot, turn), Placed(bob, pivot + 1j * length * turn, turn)]

    return Actor("pendulum", Category.NONBIO_OSCILLATION, pose)


def rolling_ball(start: complex, speed: float = 60, radius: float = 28, seed: int = 30) -> Actor:
    ball = capsule(0, radius, (126, 78, 170), seed)

    def pose(time: float) -> list[Placed]:
        return [Placed(ball, start + speed * time - 1j * radius, rect(1, speed * time / radius))]

    return Actor("rolling ball", Category.NONBIO_LOCOMOTION, pose)


def bouncing_ball(start: complex, speed: float = 45, radius: float = 24, seed: int = 40) -> Actor:
    ball = capsule(0, radius, (232, 112, 36), seed)

    def pose(time: float) -> list[Placed]:
        flight = time / 0.9 % 1
        return [Placed(ball, start + speed * time - 1j * radius * (1 + 16 * flight * (1 - flight)))]

    return Actor("bouncing ball", Category.NONBIO_LOCOMOTION, pose)
