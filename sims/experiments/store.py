"""Stored runs: one JSON record for each finished job, named by the job's settings.

A record lies at `<folder>/<experiment>/<digest of the settings>.json` and refers to no other file, so
folders from different machines merge by copying.
"""

import hashlib
import json
import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from sims.support.errors import InputError
from sims.support.files import write_atomically

FORMAT = 1


@dataclass(frozen=True)
class Job:
    """One unit of training. `settings` holds all that can change its result, the seed included.

    `cost` is its running time relative to the other jobs, and `label` names it for people. Neither is
    part of its identity.
    """

    experiment: str
    settings: Mapping[str, Any]
    cost: float = 1.0
    label: str = ""

    def __post_init__(self) -> None:
        if not 0 < self.cost < math.inf:
            raise InputError(f"Expected a positive, finite cost for a job, got {self.cost}.")
        if not self.experiment.replace("-", "_").isidentifier():
            raise InputError(f"Expected one word as the experiment's name, got {self.experiment!r}.")
        try:  # The round trip gives the job the very values that its record will hold.
            settings = json.loads(json.dumps(dict(self.settings), allow_nan=False, default=_plain))
        except (TypeError, ValueError) as error:
            raise InputError(f"Expected finite JSON values as settings, got {self.settings}.") from error
        object.__setattr__(self, "settings", settings)

    @cached_property
    def name(self) -> str:
        return _digest([self.experiment, self.settings])

    def path(self, folder: Path, suffix: str = ".json") -> Path:
        return folder / self.experiment / (self.name + suffix)


@dataclass(frozen=True)
class Record:
    """A finished job. `seconds` is wall time, summed over resumptions; a NaN in `result` reads as None."""

    experiment: str
    settings: dict[str, Any]
    seconds: float
    versions: dict[str, str]
    hardware: dict[str, Any]
    result: dict[str, Any]


def load_records(folder: Path, experiment: str) -> list[Record]:
    """Every finished job of `experiment` in `folder`, whatever its settings, in a fixed order."""
    return [read_record(path) for path in sorted((Path(folder) / experiment).glob("[!.]*.json"))]


def read_record(path: Path) -> Record:
    """The record at `path`, if it is whole and lies under its own name."""
    with reading(path, "Restore it, or move it away to run its job again."):
        fields = unseal(path.read_bytes())
        record = Record(**fields)
        proper = Job(record.experiment, record.settings).path(Path())
        if path.parts[-2:] != proper.parts:
            raise ValueError(f"its settings are those of {proper}")
    return record


def write_record(folder: Path, record: Record) -> None:
    path = Job(record.experiment, record.settings).path(folder)
    with writing(path):
        write_atomically(path, seal(vars(record)))


def seal(fields: Mapping[str, Any]) -> bytes:
    """One line of strict JSON: `fields`, with the format's version and a checksum."""
    content = _plain(fields)
    sealed = {"format": FORMAT, **content, "checksum": _digest(content)}
    return json.dumps(sealed, separators=(",", ":"), allow_nan=False).encode() + b"\n"


def unseal(content: bytes) -> dict[str, Any]:
    """The fields that `seal` was given. The checksum covers values, so a BOM or new layout is harmless."""
    fields = json.loads(content)
    if not isinstance(fields, dict):
        raise ValueError("expected a JSON object")
    if (version := fields.pop("format", None)) != FORMAT:
        raise ValueError(
            f"expected format {FORMAT}, got {version!r} (a later one needs a newer paper-checks)"
        )
    if fields.pop("checksum", None) != _digest(fields):
        raise ValueError("its content does not match its checksum")
    return fields


@contextmanager
def reading(path: Path, remedy: str) -> Iterator[None]:
    """Turn a failure to read or to understand `path` into an error that names it."""
    try:
        yield
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"Cannot use {path}: {str(error).rstrip('.')}. {remedy}") from error


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn a full disk, or a folder that cannot be written, into an error that names `path`."""
    try:
        yield
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror or error}. What was stored before is intact: mend this"
            " and repeat the command."
        ) from error


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def _plain(value: Any) -> Any:
    """`value` in JSON's types. A float32 keeps the few digits that identify it; NaN and ±inf become None."""
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, np.ndarray) and value.ndim == 0:
        return _plain(value[()])
    if isinstance(value, list | tuple | np.ndarray):
        return [_plain(item) for item in value]
    if isinstance(value, float | np.floating):
        return float(str(value)) if math.isfinite(value) else None
    if isinstance(value, np.generic):
        return value.item()
    if value is None or isinstance(value, int | str):
        return value
    raise TypeError(f"Expected JSON values or NumPy arrays, got a {type(value).__name__}.")
