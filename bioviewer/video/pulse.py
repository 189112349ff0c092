"""Signs of life from this process's work, by which slow decoding is told from a hang."""

from dataclasses import dataclass


@dataclass
class Pulse:
    beats: int = 0
    frame: int = 0

    def beat(self) -> None:
        self.beats += 1

    def reached(self, frame: int) -> None:
        self.frame = frame
        self.beat()


pulse = Pulse()
