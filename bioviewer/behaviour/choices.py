"""The ways of describing an interval."""

from enum import StrEnum


class Descriptor(StrEnum):
    DEFAULT = "default"
    POT = "pot"
    POT_HOG = "pot-hog"
    IDT = "idt"

    @property
    def label(self) -> str:
        return _LABELS[self]


_LABELS = {
    Descriptor.DEFAULT: "Default",
    Descriptor.POT: "Pairs of trajectories",
    Descriptor.POT_HOG: "Pairs of trajectories + HOG",
    Descriptor.IDT: "Improved dense trajectories",
}
