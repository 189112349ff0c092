"""Every setting, declared once: the declaration gives its slider, its preset key and its stage."""

from enum import StrEnum
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field

from bioviewer.errors import SettingsError
from bioviewer.files import read_document, write_text


class Measure(StrEnum):
    """The factors of S_B, in the order of their columns in every array."""

    LOCOMOTION = "locomotion"
    OSCILLATION = "oscillation"
    ASYMMETRY = "asymmetry"
    EXTRINSIC = "extrinsic"
    SUPPORT = "support"

    @property
    def column(self) -> int:
        return list(Measure).index(self)


class Stage(StrEnum):
    """The first stage that a setting changes."""

    TRACKING = "tracking"
    MEASURES = "measures"
    SCORES = "scores"


class Sigmoid(NamedTuple):
    tau: float
    k: float
    on: bool


class Declaration(NamedTuple):
    title: str
    description: str
    stage: Stage
    low: float
    high: float


def _setting(
    default: float, low: float, high: float, title: str, about: str, stage: Stage = Stage.SCORES
) -> Any:
    return Field(default, ge=low, le=high, title=title, description=about, json_schema_extra={"stage": stage})


def _tau(default: float) -> Any:
    return _setting(default, 0, 1, "τ", "The value at which this measure's confidence is one half")


def _k(default: float) -> Any:
    return _setting(default, 1, 100, "k", "How sharply the confidence rises around τ")


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    locomotion_tau: float = _tau(0.3)
    locomotion_k: float = _k(12)
    locomotion_on: bool = True
    oscillation_tau: float = _tau(0.2)
    oscillation_k: float = _k(40)
    oscillation_on: bool = True
    asymmetry_tau: float = _tau(0.05)
    asymmetry_k: float = _k(30)
    asymmetry_on: bool = True
    extrinsic_tau: float = _tau(0.4)
    extrinsic_k: float = _k(20)
    extrinsic_on: bool = True
    support_tau: float = _tau(0.25)
    support_k: float = _k(14)
    support_on: bool = True
    horizontal_tau: float = _setting(
        0.9, 0, 1, "τ⊥", "Σ counts only while the object's path is at least this horizontal"
    )
    detection_tau: float = _setting(0.5, 0, 1, "τB", "An object is detected while S_B reaches this")

    window: float = _setting(
        2.0, 0.5, 6, "Window", "Seconds over which the measures are averaged", Stage.MEASURES
    )
    detail: int = _setting(
        160,
        90,
        400,
        "Detail",
        "Height in pixels at which a 16:9 video is analysed; more finds smaller animals, more slowly",
        Stage.TRACKING,
    )
    least_evidence: float = _setting(
        0.28,
        0.1,
        0.7,
        "Motion",
        "How clearly a region must move to become an object; less finds fainter ones",
        Stage.TRACKING,
    )

    def sigmoid(self, measure: Measure) -> Sigmoid:
        return Sigmoid(*(getattr(self, f"{measure}_{part}") for part in Sigmoid._fields))

    def changed(self, **values: Any) -> Self:
        """A copy with new values, checked against their ranges."""
        return self.model_validate(self.model_dump() | values)

    @classmethod
    def declaration(cls, name: str) -> Declaration:
        field = cls.model_fields[name]
        low, high = field.metadata
        assert isinstance(field.json_schema_extra, dict)
        stage = Stage(str(field.json_schema_extra["stage"]))
        return Declaration(field.title or name, field.description or "", stage, low.ge, high.le)

    def of_stages(self, *stages: Stage) -> dict[str, float]:
        names = [name for name, field in type(self).model_fields.items() if field.json_schema_extra]
        return {name: getattr(self, name) for name in names if self.declaration(name).stage in stages}

    @staticmethod
    def load(path: Path | str) -> "Settings":
        """Read a preset; what it leaves out takes its default."""
        return read_document(Path(path), Preset, "preset", SettingsError).settings

    def save(self, path: Path | str) -> None:
        write_text(Path(path), Preset(settings=self).model_dump_json(indent=2) + "\n")


class Preset(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: Literal["bioviewer-preset"] = "bioviewer-preset"
    version: Literal[1] = 1
    settings: Settings
