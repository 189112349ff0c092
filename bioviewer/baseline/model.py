"""A trained model, and its file: plain arrays, so that opening one runs no code."""

import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np

from bioviewer.baseline.features import COLUMNS, Features
from bioviewer.baseline.fisher import Encoder
from bioviewer.detection.scores import confidence
from bioviewer.errors import SettingsError
from bioviewer.files import replacing

VERSION = 1
MOST_BYTES = 64 * 2**20  # a hundred times a real model


def encode(encoders: dict[str, Encoder], features: Features, members: np.ndarray) -> Iterator[np.ndarray]:
    """Each group's Fisher vectors of every kind, end to end."""
    descriptors = features.dense.descriptors
    kinds = [encoder.encode(descriptors[:, COLUMNS[kind]], members) for kind, encoder in encoders.items()]
    return map(np.concatenate, zip(*kinds, strict=True))


@dataclass(frozen=True, eq=False)
class Model:
    encoders: dict[str, Encoder]
    weights: np.ndarray
    """The SVM's weights and then its bias, with Platt's scaling folded in."""

    def probabilities(self, features: Features) -> np.ndarray:
        vectors = encode(self.encoders, features, features.members)
        return confidence(np.array([vector @ self.weights[:-1] + self.weights[-1] for vector in vectors]), 0, 1)

    def save(self, path: Path | str) -> None:
        arrays: dict[str, Any] = {"version": VERSION, "kinds": list(self.encoders), "weights": self.weights}
        for kind, encoder in self.encoders.items():
            arrays |= {f"{kind}_{name}": array for name, array in asdict(encoder).items()}
        with replacing(Path(path)) as draft, draft.open("wb") as file:
            np.savez_compressed(file, **arrays)

    @classmethod
    def load(cls, path: Path) -> "Model":
        try:
            with zipfile.ZipFile(path) as archive:
                if sum(entry.file_size for entry in archive.infolist()) > MOST_BYTES:
                    raise SettingsError(f"{path.name} is too large to be a bioviewer model.")
            with np.load(path, allow_pickle=False) as arrays:
                if arrays["version"] > VERSION:
                    raise SettingsError(f"{path.name} was written by a newer bioviewer; upgrade to open it.")
                names = [field.name for field in fields(Encoder)]
                encoders = {
                    kind: Encoder(*(arrays[f"{kind}_{name}"] for name in names)) for kind in arrays["kinds"].tolist()
                }
                model = cls(encoders, arrays["weights"])
            model._try_out()
        except OSError as cause:
            raise SettingsError(f"{path.name} cannot be read: {cause.strerror}.") from cause
        except (
            ValueError,
            KeyError,
            TypeError,
            IndexError,
            EOFError,
            MemoryError,
            zipfile.BadZipFile,
            zlib.error,
        ) as cause:
            raise SettingsError(f"{path.name} is not a model written by `bioviewer train`.") from cause
        return model

    def _try_out(self) -> None:
        """Raise now if the arrays do not fit together."""
        blank, everything = np.zeros((1, COLUMNS["shape"].stop), np.float32), np.ones((1, 1), bool)
        parts = [next(encoder.encode(blank[:, COLUMNS[kind]], everything)) for kind, encoder in self.encoders.items()]
        np.asarray_chkfinite(np.concatenate([*parts, [1]]) @ self.weights)
