"""BORIS's exports of events, aggregated or tabular, in their old and current layouts."""

import math
import re
from collections import Counter, defaultdict
from pathlib import Path
from unicodedata import normalize

from bioviewer.errors import LabelError
from bioviewer.ethogram.events import joined
from bioviewer.ethogram.observations import Observation, Record, Study, modifiers_from, paired
from bioviewer.labels.ethogram import Behaviour, Ethogram, ModifierSet, Subject
from bioviewer.labels.formats.sheets import Sheet, column_key, unguarded

MISSING = ("", "na", "unpaired", "not found", "not defined", "no focal subject")
MOST_SECONDS = 1e11

Row = dict[str, str]


def read_table(path: Path) -> Study:
    sheet = Sheet(path, _is_header, "the columns Behavior and either Start (s) or Time, as BORIS writes them")
    # An old tabular export says above the table what a current one says in every row.
    above = {column_key(cells[0]): cells[1] for cells in sheet.above if len(cells) > 1}
    observations: dict[str, Observation] = {}
    marks: dict[str, list[Record]] = defaultdict(list)
    stops: dict[str, Counter[tuple[object, ...]]] = defaultdict(Counter)
    seen_on: dict[str, list[tuple[float, str]]] = defaultdict(list)
    categories: dict[str, str] = {}
    for cells in sheet.records():
        row = {key: normalize("NFC", cell) for key, cell in (above | cells).items()}
        name = unguarded(row.get("observationid", "")) or path.stem
        observation = observations[name] = observations.get(name) or _observation(sheet, row, name)
        record, kind = _record(sheet, row)
        categories[record.behaviour] = _given(row, "behavioralcategory")
        (observation.records if "starts" in row else marks[name]).append(record)
        if kind == "stop":
            stops[name][record.start, record.subject, record.behaviour] += 1
        if medium := _given(row, "mediafilename", "mediafilepath", "mediafile"):
            seen_on[name].append((record.start, medium))
    if not observations:
        raise LabelError(f"{path.name} holds no events.")
    for name, observation in observations.items():
        observation.records += paired(marks[name])
        observation.media = observation.media or dict.fromkeys(medium for _, medium in sorted(seen_on[name]))
        ends: Counter[tuple[object, ...]] = Counter(
            (r.stop, r.subject, r.behaviour) for r in observation.records if r.stop not in (None, math.inf)
        )
        for seconds, _, behaviour in (stops[name] - ends) + (ends - stops[name]) if marks[name] else ():
            raise LabelError(f"In {path.name}, START and STOP of “{behaviour}” do not alternate at {seconds} s.")
    records = [record for observation in observations.values() for record in observation.records]
    return Study(_ethogram_of(records, categories), list(observations.values()))


def _is_header(cells: list[str]) -> bool:
    keys = set(map(column_key, cells))
    return bool(keys & {"behavior", "behaviour"} and keys & {"starts", "time"})


def _given(row: Row, *keys: str) -> str:
    """The first of the columns that has something in it."""
    return next((unguarded(row[key]) for key in keys if row.get(key, "").lower() not in MISSING), "")


def _seconds(sheet: Sheet, cell: str) -> float:
    if re.fullmatch(r"(\d{1,6}:){1,2}\d\d?([.,]\d+)?", cell):
        return sum(float(part) * 60**power for power, part in enumerate(reversed(cell.replace(",", ".").split(":"))))
    if abs(seconds := sheet.number(cell)) > MOST_SECONDS:
        raise sheet.error(f"“{cell[:40]}” is too long a time")
    return seconds


def _record(sheet: Sheet, row: Row) -> tuple[Record, str]:
    """With its kind, as the file names it."""
    if not (behaviour := unguarded(row.get("behavior") or row.get("behaviour", ""))):
        raise sheet.error("it names no behaviour")
    kind = (row.get("status") or row.get("behaviortype") or row.get("behaviourtype", "")).lower()
    is_aggregated = "starts" in row
    if kind not in (("state", "point", "unpaired", "") if is_aggregated else ("start", "stop", "point")):
        wanted = "STATE or POINT" if is_aggregated else "START, STOP or POINT"
        raise sheet.error(f"its behaviour type or status is “{kind[:40]}”, not {wanted}")
    if is_aggregated and "stops" not in row:
        raise sheet.error("there is a column Start (s) but no Stop (s)")
    offset = _seconds(sheet, _given(row, "timeoffsets") or "0")
    start = _seconds(sheet, row["starts" if is_aggregated else "time"]) - offset
    stop = _seconds(sheet, row["stops"]) - offset if is_aggregated and _given(row, "stops") else math.inf
    if stop < start:
        raise sheet.error("the event stops before it starts")
    is_point = kind == "point" or (not kind and stop in (start, math.inf))
    answers = [a for key in row if re.fullmatch(r"modifiers?\d*", key) for a in unguarded(row[key]).split("|")]
    comment = joined(*(unguarded(row.get(key, "")) for key in ("comment", "commentstart", "commentstop")))
    subject = "" if row.get("subject", "").lower() == "no focal subject" else unguarded(row.get("subject", ""))
    return Record(start, None if is_point else stop, subject, behaviour, modifiers_from(answers), comment), kind


def _observation(sheet: Sheet, row: Row, name: str) -> Observation:
    """A current export lists the videos as "player #1:a;b|player #2:c", and their lengths likewise."""
    player, _, listed = row.get("source", "").split("|")[0].partition(":")
    if column_key(player) != "player1":
        total = _given(row, "totallength")
        return Observation(name, seconds=_seconds(sheet, total) if total else None)
    media, lengths = listed.split(";"), _given(row, "mediadurations").split("|")[0].split(";")
    if len(lengths) != len(media) or not all(lengths):
        return Observation(name, dict.fromkeys(media))
    return Observation(name, {medium: _seconds(sheet, cell) for medium, cell in zip(media, lengths, strict=True)})


def _ethogram_of(records: list[Record], categories: dict[str, str]) -> Ethogram:
    """As much of it as the events show."""
    answers: dict[str, dict[int, set[str]]] = {name: defaultdict(set) for name in sorted(categories)}
    for record in records:
        for number, answer in enumerate(record.modifiers):
            answers[record.behaviour][number] |= set(filter(None, answer.split(",")))
    states = {record.behaviour for record in records if record.stop is not None}
    behaviours = (
        Behaviour(
            name=name,
            point=name not in states,
            category=categories[name],
            modifiers=tuple(ModifierSet(values=tuple(sorted(values))) for values in sets.values()),
        )
        for name, sets in answers.items()
    )
    return Ethogram().including(behaviours, (Subject(name=n) for n in sorted({r.subject for r in records}) if n))
