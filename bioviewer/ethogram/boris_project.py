"""BORIS's own project file, read and written."""

import json
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from bioviewer.errors import LabelError
from bioviewer.ethogram.events import Events, Scored, changed, end_of, frames_of, in_order, short_names
from bioviewer.ethogram.observations import Observation, Record, Study, modifiers_from, paired
from bioviewer.files import first_problem, read_json, write_text
from bioviewer.labels.ethogram import COLOURS, Behaviour, Ethogram, ModifierSet, Subject
from bioviewer.labels.model import Event

ONE, SEVERAL, NUMBER = 0, 1, 2  # BORIS's kinds of modifier
TICK = 0.001

Seconds = Annotated[float, Field(ge=-1e11, le=1e11)]
OrEmpty = BeforeValidator(lambda value: value or {})  # BORIS writes "", [] or {} for none


class _Modifiers(BaseModel):
    name: str = ""
    type: int = ONE
    values: list[str] = []


def _modifier_sets(value: Any) -> Any:
    """Before its version 4, BORIS wrote "a,b|c,d"."""
    if value and isinstance(value, str):
        return {str(number): {"values": part.split(",")} for number, part in enumerate(value.split("|"))}
    return value or {}


class _Behaviour(BaseModel):
    code: str = Field(min_length=1)
    type: str
    key: str = ""
    description: str = ""
    category: str | None = ""
    color: str | None = ""
    excluded: str = ""
    modifiers: Annotated[dict[str, _Modifiers], BeforeValidator(_modifier_sets)] = {}


class _Subject(BaseModel):
    name: str
    key: str = ""


class _MediaInfo(BaseModel):
    length: dict[str, Seconds] = {}


Mark = Annotated[tuple[Seconds, str, str, str, str], BeforeValidator(lambda row: row[:5] if type(row) is list else row)]


class _Observation(BaseModel):
    events: list[Mark] = []
    file: Annotated[dict[str, list[str]], OrEmpty] = {}
    media_info: _MediaInfo = _MediaInfo()
    offset: Seconds | None = Field(0, alias="time offset")


def _timed(observations: Any) -> Any:
    """An observation of still pictures need have no times, and has no video."""
    if not isinstance(observations, dict):
        return observations
    return {name: o for name, o in observations.items() if not isinstance(o, dict) or o.get("type") != "IMAGES"}


class _Project(BaseModel):
    behaviors_conf: dict[str, _Behaviour]
    subjects_conf: dict[str, _Subject] = {}
    observations: Annotated[dict[str, _Observation], BeforeValidator(_timed)]


def read_project(path: Path) -> Study:
    try:
        project = _Project.model_validate(read_json(path, "BORIS project", LabelError))
    except ValidationError as cause:
        raise LabelError(f"{path.name} is not a valid BORIS project: {first_problem(cause)}.") from cause
    subjects = [Subject(name=each.name, key=each.key) for each in project.subjects_conf.values() if each.name]
    ethogram = Ethogram().including(map(_behaviour_from, project.behaviors_conf.values()), subjects)
    states = {behaviour.name for behaviour in ethogram.behaviours if not behaviour.point}
    observations = []
    for name, each in project.observations.items():
        marks = (
            Record(t - (each.offset or 0), math.inf if code in states else None, who, code, _answers(answers), comment)
            for t, who, code, answers, comment in each.events
            if code
        )
        media = {medium: each.media_info.length.get(medium) for medium in each.file.get("1", [])}
        observations.append(Observation(name, media, records=paired(marks)))
    return Study(ethogram, observations)


def _answers(text: str) -> tuple[str, ...]:
    return modifiers_from(text.split("|"))


def _behaviour_from(theirs: _Behaviour) -> Behaviour:
    sets = (
        # A value may end with its key, as in "left (l)".
        ModifierSet(name=s.name, values=tuple(re.sub(r" \(.\)$", "", v) for v in s.values), several=s.type == SEVERAL)
        for s in theirs.modifiers.values()
    )
    return Behaviour(
        name=theirs.code,
        key=theirs.key,
        point="state" not in theirs.type.lower(),
        modifiers=tuple(sets),
        excludes=tuple(filter(None, theirs.excluded.split(","))),
        colour=theirs.color if theirs.color and re.fullmatch("#[0-9a-fA-F]{6}", theirs.color) else COLOURS[0],
        category=theirs.category or "",
        description=theirs.description,
    )


def write_project(path: Path, videos: Sequence[Scored], ethogram: Ethogram) -> None:
    """An observation for each video that has events."""
    scored = [Scored(each.video, _told_apart(each.events)) for each in videos if each.events]
    events = [event for each in scored for event in each.events]
    ethogram = ethogram.covering(events)
    # In BORIS the behaviour decides whether a mark is a point, so the events overrule the ethogram.
    states = {event.behaviour for event in events if event.stop is not None}
    states |= {b.name for b in ethogram.behaviours if not b.point} - {event.behaviour for event in events}
    now, names = datetime.now().isoformat(timespec="seconds"), short_names([each.video for each in scored])
    project = {
        "project_format_version": "7.0",
        "project_name": path.stem,
        "project_date": now,
        "project_description": "",
        "time_format": "hh:mm:ss",
        "behaviors_conf": dict(enumerate(_behaviour_for(b, b.name in states, ethogram) for b in ethogram.behaviours)),
        "behavioral_categories": sorted({b.category for b in ethogram.behaviours} - {""}),
        "subjects_conf": dict(enumerate(dict(subject, description="") for subject in ethogram.subjects)),
        "observations": {
            name: _observation_for(each, states, ethogram, path.resolve().parent) | {"date": now}
            for name, each in zip(names, scored, strict=True)
        },
        "behaviors_coding_map": [],
        **{empty: {} for empty in ("independent_variables", "coding_map", "converters")},
    }
    write_text(path, json.dumps(project, indent=1))  # in ASCII: BORIS reads it in the system's encoding


def _behaviour_for(behaviour: Behaviour, is_state: bool, ethogram: Ethogram) -> dict[str, object]:
    sets = (
        {"name": s.name, "type": (SEVERAL if s.several else ONE) if s.values else NUMBER, "values": s.values}
        for s in behaviour.modifiers
    )
    return {
        "code": behaviour.name,
        "type": "State event" if is_state else "Point event",
        "key": behaviour.key,
        "description": behaviour.description,
        "color": behaviour.colour,
        "category": behaviour.category,
        "modifiers": dict(enumerate(sets)),
        "excluded": ",".join(sorted(filter(ethogram.behaviour, ethogram.rivals(behaviour.name)))),
        "coding map": "",
    }


def _observation_for(scored: Scored, states: set[str], ethogram: Ethogram, folder: Path) -> dict[str, object]:
    video = scored.video
    # A relative path keeps working when the folder is moved or shared.
    medium = (video.path.relative_to(folder) if video.path.is_relative_to(folder) else video.path).as_posix()
    facts = {"length": round(video.duration, 3), "fps": round(video.fps, 3), "hasVideo": True, "hasAudio": False}
    return {
        "type": "MEDIA",
        "description": "",
        "file": {str(player): [medium] * (player == 1) for player in range(1, 9)},
        "media_info": {name: {medium: fact} for name, fact in facts.items()} | {"offset": {"1": 0.0}},
        "time offset": 0.0,
        "observation time interval": [0, 0],
        "independent_variables": {},
        **dict.fromkeys(("visualize_spectrogram", "visualize_waveform", "close_behaviors_between_videos"), False),
        "events": sorted(_marks(scored, states, ethogram)),
    }


def _marks(scored: Scored, states: set[str], ethogram: Ethogram) -> Iterator[tuple[float, str, str, str, str, int]]:
    """BORIS cannot tell a start from a stop at the very same time, so such marks are set a tick apart."""
    next_start: dict[tuple[str, str], float] = defaultdict(lambda: math.inf)
    for event in reversed(scored.events):
        behaviour, key = ethogram.behaviour(event.behaviour), (event.subject, event.behaviour)
        assert behaviour
        answers = event.modifiers + ("",) * (len(behaviour.modifiers) - len(event.modifiers))
        modifiers = "|".join(answer.replace("|", "/") or "None" for answer in answers)
        start, (first, last) = round(event.start, 3), frames_of(event, scored.video)
        yield start, *key, modifiers, event.comment, first
        if event.behaviour in states:
            stop = max(min(round(end_of(event), 3), next_start[key] - TICK), start + TICK)
            yield round(stop, 3), *key, modifiers, "", min(last + 1, scored.video.frame_count - 1)
            next_start[key] = start


def _told_apart(events: Events) -> Events:
    """A subject cannot do one thing twice at once in BORIS, so a second animal becomes a subject of its own."""
    busy_until: dict[tuple[str, str], float] = defaultdict(float)
    result: list[Event] = []
    for event in in_order(events):
        subjects = (event.subject if n == 1 else f"{event.subject or 'animal'} {n}" for n in count(1))
        subject = next(s for s in subjects if busy_until[s, event.behaviour] <= event.start + TICK / 2)
        if event.stop is not None:
            busy_until[subject, event.behaviour] = max(event.stop, event.start + 2 * TICK)
        result.append(changed(event, subject=subject))
    return tuple(result)
