"""The first mask's IoU on rendered animals, against the box itself as the mask.

python benchmarks/outlines.py
"""

import time
from dataclasses import replace

import cv2
import numpy as np

from bioviewer.following.outline import first_mask
from bioviewer.scenes import actors, animals
from bioviewer.scenes.scene import Scene

ACTORS = {
    "walker": actors.walker(300 + 470j),
    "quadruped": animals.quadruped(400 + 470j),
    "quadruped, floor-coloured": animals.quadruped(400 + 530j, colour=(135, 112, 90)),
    "large quadruped": animals.quadruped(400 + 520j, length=600),
    "mouse": animals.mouse(400 + 450j),
    "bird": animals.bird(300 + 200j),
}


def overlap(first, second):
    return (first & second).sum() / (first | second).sum()


def measure(actor, frame, grey):
    scene = Scene([actor], size=(1920, 1080))
    on_black, on_white = (replace(scene, bare=(level,) * 3).picture(frame)[..., 0] for level in (0, 255))
    truth, picture, box = on_white - on_black.astype(int) < 128, scene.picture(frame), scene.box(actor, frame)
    if grey:
        picture = cv2.cvtColor(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    began = time.process_time()
    mask = first_mask(picture, box)
    return overlap(mask, truth), truth.sum() / box[2:].prod(), 1000 * (time.process_time() - began)


if __name__ == "__main__":
    cv2.setNumThreads(1)
    print("| Animal, at 1080p | Box | Mask | Mask, in grey | Longest, ms |\n|---|---|---|---|---|")
    for name, actor in ACTORS.items():
        colour, grey = (np.array([measure(actor, frame, grey) for frame in (0, 11, 22)]) for grey in (False, True))
        figures = " | ".join(f"{column.mean():.2f}" for column in (colour[:, 1], colour[:, 0], grey[:, 0]))
        print(f"| {name} | {figures} | {max(*colour[:, 2], *grey[:, 2]):.0f} |")
