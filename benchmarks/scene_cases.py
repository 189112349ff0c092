"""Seeded scenes for each hard case. Every one holds an animal, so that misses and false alarms both lower its AP."""

from dataclasses import replace

from bioviewer.scenes import nuisances
from bioviewer.scenes.actors import approaching, bouncing_ball, pendulum, rolling_ball, toy_car, walker
from bioviewer.scenes.animals import bird, mouse, quadruped
from bioviewer.scenes.scene import Camera, Scene

SKY, ARENA = (150, 180, 220), (190, 190, 186)


def cases(seed):
    """Scenes by name. The seed sets textures, sizes, speeds and which way the animal goes."""
    way, pace = (-1) ** seed, 70 + 13 * (seed % 4)

    def at(x, y):
        return complex(480 + way * (x - 480), y)

    def person(x=300, y=470, speed=pace, height=200 + 15 * (seed % 3), number=0):
        return walker(at(x, y), way * speed, height, seed + 7 * number)

    animal = person() if seed % 4 < 2 else quadruped(at(300, 470), way * pace, seed=seed)
    plain = Scene([animal], seed=seed, effects=[nuisances.grain])
    with_car = replace(plain, actors=[animal, toy_car(at(750, 130), -way * 90, seed=seed)])

    def among(*actors, **changes):
        return replace(plain, actors=actors, **changes)

    return {
        "small": among(person(speed=pace / 2.5, height=60)),
        "mice": among(mouse(at(250, 150), way * pace + 20j), mouse(at(700, 420), -way * pace, 60), bare=ARENA),
        "birds": among(bird(at(200, 150), way * 120, seed=seed), bird(at(700, 380), -way * 90 - 20j, 60), bare=SKY),
        "slow and large": among(quadruped(at(420, 520), way * 30, 640, seed), seconds=4),
        "side by side": among(person(230), person(400, number=1, height=180)),
        "crossing": among(person(330), person(640, 490, -pace, 180, 1), seconds=4),
        "occlusion": among(animal, nuisances.post(at(440, 560), seed=seed)),
        "pan": replace(with_car, camera=Camera(pan=way * pace)),
        "roll": replace(with_car, camera=Camera(roll=way * 0.08)),
        "zoom": replace(with_car, camera=Camera(zoom=way * 0.08)),
        "shake": replace(with_car, camera=Camera(shake=6)),
        "travel": among(
            animal,
            *(nuisances.post(at(x, 560), 60, -way * 60, seed) for x in (120, 930)),
            camera=Camera(pan=way * pace),
        ),
        "towards or away": among(approaching(at(480, 440), way * 0.2, seed=seed)),
        "foliage": among(animal, nuisances.foliage(at(800, 130), seed=seed)),
        **{
            effect.__name__: replace(plain, effects=[effect, nuisances.grain])
            for effect in (nuisances.water, nuisances.shadows, nuisances.flicker, nuisances.exposure, nuisances.clock)
        },
        "things": among(
            *with_car.actors,
            pendulum(at(120, 0), seed=seed),
            rolling_ball(at(900, 260), -way * 60, seed=seed),
            bouncing_ball(at(740, 530), way * 45, seed=seed),
        ),
        "on the spot": among(animal, walker(at(820, 330), 0, seed=seed + 1)),
        "160×90": replace(with_car, size=(160, 90)),
        "1920×1080": replace(with_car, size=(1920, 1080), seconds=2),
        "10 fps": replace(with_car, fps=10),
        "240 fps": replace(with_car, fps=240, seconds=2),
        "repeated frames": replace(with_car, repeats=3),
    }
