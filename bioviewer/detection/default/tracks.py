"""What the linker remembers of one object."""

from dataclasses import dataclass

import numpy as np

from bioviewer.boxes import iou
from bioviewer.detection.default.regions import Region

MEMORY = 0.4  # seconds, of a track's usual velocity and size; and the age at which they are believed
PASSING_SPEED = 0.3  # body sizes a second


@dataclass
class Track:
    identity: int
    region: Region
    first_seen: float
    last_seen: float
    last_alone: float
    usual_velocity: np.ndarray
    usual_size: np.ndarray

    @classmethod
    def begin(cls, identity: int, region: Region, time: float) -> "Track":
        return cls(identity, region, time, time, time, region.velocity, region.box[2:])

    @property
    def age(self) -> float:
        return self.last_seen - self.first_seen

    @property
    def is_settled(self) -> bool:
        return self.age >= MEMORY

    def expected(self, time: float) -> np.ndarray:
        box = self.region.box.copy()
        box[:2] += self.region.velocity * (time - self.last_seen)
        return box

    def coasted(self, time: float, within: np.ndarray) -> np.ndarray:
        """Its box if it carries on as usual, kept within another box."""
        box = self.region.box
        corner = box[:2] + (box[2:] - self.usual_size) / 2 + self.usual_velocity * (time - self.last_seen)
        return np.append(
            np.maximum(np.minimum(corner, within[:2] + within[2:] - self.usual_size), within[:2]), self.usual_size
        )

    def are_ahead(self, boxes: np.ndarray) -> np.ndarray:
        return self.is_settled & ((boxes[:, 0] - self.region.box[0]) * self.usual_velocity[0] > 0)

    def is_passing(self, smaller: "Track") -> bool:
        """Whether the two go opposite ways, and are not a body and its own limb."""
        were_apart = self.last_alone < self.last_seen or iou(self.region.box, smaller.region.box) < 0.1
        return bool(
            were_apart
            and 4 * smaller.usual_size.prod() > self.usual_size.prod()
            and self.usual_velocity @ smaller.usual_velocity < 0
            and np.linalg.norm(self.usual_velocity - smaller.usual_velocity)
            > PASSING_SPEED * np.sqrt(self.usual_size.prod())
        )

    def see(self, region: Region, time: float, *, alone: bool = True) -> None:
        if alone:
            share = (time - self.last_seen) / max(min(time - self.first_seen, MEMORY), time - self.last_seen)
            self.usual_velocity = self.usual_velocity + share * (region.velocity - self.usual_velocity)
            self.usual_size = self.usual_size + share * (region.box[2:] - self.usual_size)
            self.last_alone = time
        self.region, self.last_seen = region, time
