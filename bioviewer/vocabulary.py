"""The report's six object categories and five camera motions (§4.2.3), and the words of its Table 1."""

from enum import StrEnum
from functools import cached_property

# Offered while typing; any other word is as good.
MODES = ("climb", "crawl", "fly", "jump", "roll", "run", "swim", "undulate", "walk", "locomotion", "swing")
SPECIES = (
    *("human", "quadruped mammal", "bird", "reptile", "cetacean", "seal", "fish", "stingray", "eel", "sea snake"),
    *("snake", "arthropod", "ball", "car", "train", "motorbike", "submarine", "airplane", "helicopter", "rocket"),
    *("metronome", "pendulum", "boat"),
)


class Category(StrEnum):
    BIO_LOCOMOTION = "bio-locomotion"
    BIO_OSCILLATION = "bio-oscillation"
    BIO_STILL = "bio-still"
    NONBIO_LOCOMOTION = "nonbio-locomotion"
    NONBIO_OSCILLATION = "nonbio-oscillation"
    NONBIO_STILL = "nonbio-still"

    @cached_property
    def number(self) -> int:
        """From 1 to 6: the category's key, and its id in exports."""
        return list(Category).index(self) + 1


class CameraMotion(StrEnum):
    TRANSLATION = "translation"
    ROTATION = "rotation"
    ZOOM = "zoom"
    MIXED = "mixed"
    NONE = "none"
