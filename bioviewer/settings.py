"""Every setting, declared once: the declaration gives its slider, its preset key and its stage."""

from enum import StrEnum
from functools import cache
from math import log
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self, get_args

from pydantic import BaseModel, ConfigDict, Discriminator, Field, Tag

from bioviewer.errors import SettingsError
from bioviewer.files import read_document, write_text


class Measure(StrEnum):
    """In the order of their columns in every array."""

    LOCOMOTION = "locomotion"
    OSCILLATION = "oscillation"
    ASYMMETRY = "asymmetry"
    EXTRINSIC = "extrinsic"
    SUPPORT = "support"

    @property
    def column(self) -> int:
        return list(Measure).index(self)


FOUR_MEASURES = tuple(Measure)[:4]


class Stage(StrEnum):
    """The first stage that a setting changes."""

    TRACKING = "tracking"
    PIECES = "pieces"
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
    choices: tuple[str, ...]


def _setting(default: Any, title: str, about: str, stage: Stage = Stage.SCORES, **limits: Any) -> Any:
    return Field(default, title=title, description=about, json_schema_extra={"stage": stage}, **limits)


def _tau(default: float, high: float = 1) -> Any:
    return _setting(default, "τ", "The value at which this measure's confidence is one half", ge=0, le=high)


def _k(default: float, high: float = 100) -> Any:
    return _setting(default, "k", "How sharply the confidence rises around τ", ge=high / 100, le=high)


def _horizontal_tau() -> Any:
    return _setting(0.9, "τ⊥", "Σ counts only while the path is at least this horizontal", ge=0, le=1)


def _detection_tau(default: float) -> Any:
    return _setting(default, "τB", "An object is detected while its score reaches this", ge=0, le=1)


class MethodSettings(BaseModel):
    """What the settings of every method have in common."""

    model_config = ConfigDict(frozen=True, extra="forbid")
    factors: ClassVar[tuple[Measure, ...]] = ()
    """The measures whose confidences make the score; each has a `_tau`, a `_k` and an `_on`."""

    method: str
    detection_tau: float = _detection_tau(0.5)

    def sigmoid(self, measure: Measure) -> Sigmoid:
        if measure not in self.factors:
            return Sigmoid(0, 0, False)
        return Sigmoid(*(getattr(self, f"{measure}_{part}") for part in Sigmoid._fields))

    def changed(self, **values: Any) -> Self:
        """A copy with new values, checked against their ranges."""
        return self.model_validate(self.model_dump() | values)

    @classmethod
    @cache
    def declaration(cls, name: str) -> Declaration:
        field = cls.model_fields[name]
        low, high = (field.metadata[0].ge, field.metadata[1].le) if field.metadata else (0, 0)
        assert isinstance(field.json_schema_extra, dict)
        stage = Stage(str(field.json_schema_extra["stage"]))
        return Declaration(field.title or name, field.description or "", stage, low, high, get_args(field.annotation))

    def of_stages(self, *stages: Stage) -> dict[str, Any]:
        names = [name for name, field in type(self).model_fields.items() if field.json_schema_extra]
        return {name: getattr(self, name) for name in names if self.declaration(name).stage in stages}

    @staticmethod
    def load(path: Path | str) -> "MethodSettings":
        """Read a preset of any method; what it leaves out takes its default."""
        return read_document(Path(path), Preset, "preset", SettingsError).settings

    def save(self, path: Path | str) -> None:
        preset = Preset.model_validate({"settings": self})
        write_text(Path(path), preset.model_dump_json(indent=2) + "\n")


class Settings(MethodSettings):
    """The default method."""

    factors = tuple(Measure)
    method: Literal["default"] = "default"

    # Fitted by benchmarks/methods.py.
    detection_tau: float = _detection_tau(0.67)
    locomotion_tau: float = _tau(0.16)
    locomotion_k: float = _k(20)
    locomotion_on: bool = True
    oscillation_tau: float = _tau(0.21)
    oscillation_k: float = _k(35)
    oscillation_on: bool = True
    asymmetry_tau: float = _tau(0.125)
    asymmetry_k: float = _k(26)
    asymmetry_on: bool = True
    extrinsic_tau: float = _tau(0.465)
    extrinsic_k: float = _k(50)
    extrinsic_on: bool = True
    support_tau: float = _tau(0.3)
    support_k: float = _k(22)
    support_on: bool = True
    horizontal_tau: float = _horizontal_tau()

    window: float = _setting(
        3.0, "Window", "Seconds over which the measures are averaged", Stage.MEASURES, ge=0.5, le=6
    )
    detail: int = _setting(
        160,
        "Detail",
        "Height in pixels at which a 16:9 video is analysed; more finds smaller animals, more slowly",
        Stage.TRACKING,
        ge=90,
        le=400,
    )
    least_evidence: float = _setting(
        0.28,
        "Motion",
        "How clearly a region must move to become an object; less finds fainter ones",
        Stage.TRACKING,
        ge=0.1,
        le=0.7,
    )


class ReportSettings(MethodSettings):
    """Kang & Wildes' method, with the thresholds of its Table 3."""

    factors = FOUR_MEASURES
    method: Literal["report"] = "report"

    detection_tau: float = _detection_tau(0.05)
    locomotion_tau: float = _tau(5.1, 20)
    locomotion_k: float = _k(log(99) / 5.1, 10)
    locomotion_on: bool = True
    oscillation_tau: float = _tau(2.7, 20)
    oscillation_k: float = _k(log(99) / 2.7, 10)
    oscillation_on: bool = True
    asymmetry_tau: float = _tau(1.5, 10)
    asymmetry_k: float = _k(log(99) / 1.5, 20)
    asymmetry_on: bool = True
    extrinsic_tau: float = _tau(0.105)
    extrinsic_k: float = _k(log(99) / 0.105)
    extrinsic_on: bool = True
    horizontal_tau: float = _horizontal_tau()

    amplitude: Literal["frequency", "integral", "differential"] = _setting(
        "frequency", "Amplitude", "How Ω measures a trajectory: equation 11, 70 or 71", Stage.MEASURES
    )
    flow: Literal["fast", "farneback"] = _setting(
        "fast", "Flow", "The default method's flow, or Farnebäck's as in the report", Stage.TRACKING
    )


class LearnedSettings(MethodSettings):
    """The report's learned alternative."""

    method: Literal["learned"] = "learned"
    model: str = _setting(..., "Model", "The file that `bioviewer train` wrote", Stage.PIECES)


def _method_of(settings: Any) -> str | None:
    return settings.get("method", "default") if isinstance(settings, dict) else getattr(settings, "method", None)


class Preset(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: Literal["bioviewer-preset"] = "bioviewer-preset"
    version: Literal[1] = 1
    settings: Annotated[
        Annotated[Settings, Tag("default")]
        | Annotated[ReportSettings, Tag("report")]
        | Annotated[LearnedSettings, Tag("learned")],
        Discriminator(
            _method_of,
            custom_error_type="method",
            custom_error_message="the method must be default, report or learned",
        ),
    ]
