"""The behaviours and subjects that a study scores, as an immutable value. It is kept in the project file."""

from collections.abc import Iterable
from itertools import count
from typing import Self

from pydantic import Field, model_validator

from bioviewer.labels.model import Event
from bioviewer.labels.values import Value

COLOURS = (
    *("#22b8f0", "#ffab2e", "#8fcf2e", "#ff5fa2", "#a98bff", "#1fd1b0"),
    *("#ff7454", "#d9c11a", "#5c86ff", "#c98a5e", "#dd6ef0", "#8fa3b8"),
)


class ModifierSet(Value):
    """One question about a behaviour, such as its direction, with the answers on offer."""

    name: str = ""
    values: tuple[str, ...] = Field(default=(), description="With none, the answer is typed.")
    several: bool = Field(default=False, description="Whether more than one may be chosen.")


class Behaviour(Value):
    name: str = Field(min_length=1)
    key: str = Field(default="", description="The character that scores it.")
    point: bool = Field(
        default=False, description="Whether it happens at a moment; otherwise it is a state, which lasts."
    )
    modifiers: tuple[ModifierSet, ...] = ()
    excludes: tuple[str, ...] = Field(default=(), description="The states that a subject leaves on starting this one.")
    colour: str = Field(default=COLOURS[0], pattern="^#[0-9a-fA-F]{6}$")
    category: str = ""
    description: str = ""


class Subject(Value):
    name: str = Field(min_length=1)
    key: str = ""


class Ethogram(Value):
    behaviours: tuple[Behaviour, ...] = ()
    subjects: tuple[Subject, ...] = ()

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        for what, entries in (("behaviours", self.behaviours), ("subjects", self.subjects)):
            if len({entry.name for entry in entries}) < len(entries):
                raise ValueError(f"two {what} have the same name")
        return self

    @property
    def entries(self) -> list[Behaviour | Subject]:
        return [*self.behaviours, *self.subjects]

    def behaviour(self, name: str) -> Behaviour | None:
        return next((behaviour for behaviour in self.behaviours if behaviour.name == name), None)

    def rivals(self, name: str) -> set[str]:
        """The behaviours that cannot go on together with this one, whichever of the two says so."""
        own = self.behaviour(name)
        return {*(own.excludes if own else ()), *(b.name for b in self.behaviours if name in b.excludes)} - {name}

    def covering(self, events: Iterable[Event]) -> "Ethogram":
        """With the behaviours and subjects that the events use, so that none goes unshown."""
        is_point: dict[str, bool] = {}
        subjects = set()
        for event in events:
            is_point[event.behaviour] = is_point.get(event.behaviour, True) and event.stop is None
            subjects.add(event.subject)
        behaviours = (Behaviour(name=name, point=point) for name, point in sorted(is_point.items()))
        return self.including(behaviours, (Subject(name=name) for name in sorted(subjects) if name))

    def including(self, behaviours: Iterable[Behaviour] = (), subjects: Iterable[Subject] = ()) -> "Ethogram":
        """With those whose names are new. Each keeps its key and its colour unless that is taken."""
        known, cast = {b.name: b for b in self.behaviours}, {s.name: s for s in self.subjects}
        keys, colours = {entry.key for entry in self.entries}, [behaviour.colour for behaviour in self.behaviours]
        for new in behaviours:
            if new.name not in known:
                colours.append(_least_used(colours) if new.colour in colours else new.colour)
                known[new.name] = new.model_copy(
                    update={"colour": colours[-1], "key": "" if new.key in keys else new.key}
                )
                keys.add(new.key)
        for subject in subjects:
            if subject.name not in cast:
                cast[subject.name] = Subject(name=subject.name, key="" if subject.key in keys else subject.key)
                keys.add(subject.key)
        return Ethogram(behaviours=tuple(known.values()), subjects=tuple(cast.values()))

    def free_colour(self) -> str:
        return _least_used([behaviour.colour for behaviour in self.behaviours])

    def free_key(self, name: str) -> str:
        """The first of the name's letters, or else of the alphabet's, that scores nothing yet."""
        taken = {entry.key for entry in self.entries}
        letters = name.lower() + "abcdefghijklmnopqrstuvwxyz"
        return next((letter for letter in letters if letter.isalnum() and letter not in taken), "")

    def free_name(self, stem: str) -> str:
        taken = {entry.name for entry in self.entries}
        return next(name for number in count(1) if (name := f"{stem} {number}") not in taken)


def _least_used(colours: list[str]) -> str:
    return min(COLOURS, key=colours.count)
