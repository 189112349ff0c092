"""An ethogram while it is being edited, when names may be empty, repeated or changed."""

from collections import Counter
from collections.abc import Iterable
from itertools import combinations, count
from typing import Any

from bioviewer.labels.ethogram import Behaviour, Ethogram, ModifierSet, Subject

SEVERAL = "(several)"

Entry = Behaviour | Subject


class Draft:
    """Entries are known by number, so that a renamed one is still itself."""

    def __init__(self, ethogram: Ethogram) -> None:
        self.entries: dict[int, Entry] = dict(enumerate(ethogram.entries))
        self._before = dict(self.entries)
        self._numbers = count(len(self.entries))
        self._keyless: set[int] = set()
        """New entries, whose keys follow their names until one is typed."""
        numbers = {behaviour.name: number for number, behaviour in enumerate(ethogram.behaviours)}
        self.exclusions = {
            frozenset((numbers[name], numbers[rival]))
            for name in numbers
            for rival in ethogram.rivals(name) & numbers.keys()
        }

    def numbers(self, kind: type[Entry]) -> list[int]:
        return [number for number, entry in self.entries.items() if isinstance(entry, kind)]

    def states(self) -> list[int]:
        return [number for number, entry in self.entries.items() if isinstance(entry, Behaviour) and not entry.point]

    def add(self, kind: type[Entry]) -> None:
        so_far, number = self._unchecked(), next(self._numbers)
        if kind is Subject:
            self.entries[number] = Subject(name=so_far.free_name("subject"), key=so_far.free_key("123456789"))
        else:
            name = so_far.free_name("behaviour")
            self.entries[number] = Behaviour(name=name, key=so_far.free_key(name), colour=so_far.free_colour())
            self._keyless.add(number)

    def change(self, number: int, **changes: Any) -> None:
        self.entries[number] = self.entries[number].model_copy(update=changes)
        if "key" in changes:
            self._keyless.discard(number)

    def rename(self, number: int, name: str) -> None:
        self.change(number, name=name.strip())
        if number in self._keyless:
            self.change(number, key="")
            self.change(number, key=self._unchecked().free_key(name))
            self._keyless.add(number)

    def exclude(self, first: int, second: int, on: bool) -> None:
        (self.exclusions.add if on else self.exclusions.discard)(frozenset((first, second)))

    def exclude_all(self) -> None:
        self.exclusions |= set(map(frozenset, combinations(self.states(), 2)))

    def problem(self) -> str:
        """Why it cannot be saved yet, or ""."""
        if not all(entry.name for entry in self.entries.values()):
            return "Every behaviour and subject needs a name."
        for (_, name), times in Counter((type(entry), entry.name) for entry in self.entries.values()).items():
            if times > 1:
                return f"The name “{name}” is used twice."
        for first, second in combinations(self.entries.values(), 2):
            if first.key and first.key == second.key:
                return f"“{first.name}” and “{second.name}” have the same key."
        return ""

    def finished(self) -> Ethogram:
        numbers = self.numbers(Behaviour)
        for number in numbers:
            rivals = (self.entries[other].name for other in numbers if {number, other} in self.exclusions)
            self.change(number, excludes=tuple(rivals))
        return Ethogram.model_validate(dict(self._unchecked()))

    def renamings(self, kind: type[Entry]) -> dict[str, str]:
        """From old names to new."""
        names = ((self._before[n].name, self.entries[n].name) for n in self.numbers(kind) if n in self._before)
        return {old: new for old, new in names if old != new}

    def _unchecked(self) -> Ethogram:
        behaviours, subjects = (tuple(self.entries[n] for n in self.numbers(kind)) for kind in (Behaviour, Subject))
        return Ethogram().model_copy(update={"behaviours": behaviours, "subjects": subjects})


def modifiers_as_text(sets: Iterable[ModifierSet]) -> str:
    return "\n".join(f"{s.name}{f' {SEVERAL}' * s.several}: {', '.join(s.values)}".strip() for s in sets)


def modifiers_from_text(text: str) -> tuple[ModifierSet, ...]:
    """A line is "direction: left, right"; or "food (several): seed, leaf"; or "height:" for a typed answer."""
    sets = []
    for line in filter(str.strip, text.splitlines()):
        name, _, listed = line.partition(":") if ":" in line else ("", "", line)
        values = tuple(dict.fromkeys(filter(None, map(str.strip, listed.split(",")))))
        sets.append(ModifierSet(name=name.replace(SEVERAL, "").strip(), values=values, several=SEVERAL in name))
    return tuple(sets)
