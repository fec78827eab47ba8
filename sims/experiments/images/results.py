"""Finished runs as they are stored, and the table of their epochs."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from sims.experiments.datasets import Dataset
from sims.experiments.images.settings import Cifar10, Mnist, Setup
from sims.experiments.store import Job, Record, load_records
from sims.experiments.tables import write_table
from sims.support.arrays import Floats
from sims.support.errors import InputError

REVISION = 1
"""Raised when the same settings come to mean another computation, so that old runs are not reused."""

CURVES = ("train_loss", "test_accuracy", "seconds")
SETUPS: dict[str, type[Mnist | Cifar10]] = {"mnist": Mnist, "cifar10": Cifar10}


@dataclass(frozen=True, eq=False)
class Run:
    """The curves of one run, indexed by the epoch from 0 (before training). A diverged one ends in NaN.

    `train_loss` is the mean over the epoch's steps, `test_accuracy` a fraction, and `seconds` cumulative.
    `unpublished` names the data files that differ from their publisher's.
    """

    setup: Setup
    device: str
    train_loss: Floats
    test_accuracy: Floats
    seconds: Floats
    unpublished: tuple[str, ...]

    @property
    def diverged(self) -> bool:
        return bool(np.isnan(self.train_loss[-1]))

    @classmethod
    def of(cls, record: Record) -> "Run":
        curves = {name: np.array(record.result[name], float) for name in CURVES}
        setup, unpublished = setup_of(record.experiment, record.settings), record.result["unpublished"]
        return cls(setup, record.settings["device"], unpublished=tuple(unpublished), **curves)


def job_of(setup: Setup, data: Dataset, device: str) -> Job:
    circumstances = {"device": device.partition(":")[0], "data": data.fingerprint, "revision": REVISION}
    return Job(setup.experiment, asdict(setup) | circumstances, setup.cost, f"{setup.label}, run {setup.run}")


def setup_of(experiment: str, settings: Mapping[str, Any]) -> Setup:
    if settings.get("revision") != REVISION:
        raise InputError(
            f"Expected {experiment} runs of revision {REVISION}, got one of {settings.get('revision')!r}."
            " Use the paper-checks that stored it, or another folder."
        )
    kind = SETUPS[experiment]
    return kind(**{field.name: settings[field.name] for field in fields(kind)})


def load_runs(folder: Path, experiment: str) -> list[Run]:
    """Every stored run of "mnist" or "cifar10" in `folder`, in the order of their settings."""
    runs = map(Run.of, load_records(folder, experiment))
    return sorted(runs, key=lambda run: (*asdict(run.setup.curve).values(), run.setup.seed, run.setup.run))


def repetitions(runs: Iterable[Run], curve: Setup) -> dict[tuple[int, int], Run]:
    """The independent runs of `curve`, by seed and run. One repeated on another device counts once."""
    found: dict[tuple[int, int], Run] = {}
    for run in runs:
        if replace(run.setup.curve, precision=curve.precision) == curve.curve:
            found.setdefault((run.setup.seed, run.setup.run), run)
    return found


def write_epochs(folder: Path, experiment: str) -> None:
    """Write `<experiment>.csv` from all the runs in `folder`, whichever command stored them."""
    written = 0
    while len(runs := load_runs(folder, experiment)) != written:  # Another may store one meanwhile.
        write_table(folder / f"{experiment}.csv", [row for run in runs for row in _rows(run)])
        written = len(runs)


def _rows(run: Run) -> Iterable[dict[str, Any]]:
    settings = {"pretrain": 0} | asdict(run.setup)
    leading = {name: settings.pop(name) for name in ("model", "layers", "channels", "pretrain", "run")}
    flags = {"reduced": run.setup.reduced, "diverged": run.diverged, "published_data": not run.unpublished}
    for epoch, (loss, accuracy, seconds) in enumerate(
        zip(run.train_loss, run.test_accuracy, run.seconds, strict=True)
    ):
        measured = {"train_loss": float(f"{loss:.6g}"), "test_accuracy": accuracy, "seconds": seconds}
        yield leading | {"epoch": epoch} | measured | settings | {"device": run.device} | flags
