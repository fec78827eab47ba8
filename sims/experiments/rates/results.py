"""The stored trials of each cell, with their mean and its sampling error."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import astuple, dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from sims.experiments.rates.problem import Cell
from sims.experiments.store import Record, load_records
from sims.support.arrays import Floats
from sims.support.seeds import generator

EXPERIMENT = "rates"
RESAMPLES = 2000


@dataclass(frozen=True, eq=False)
class CellResult:
    """`losses` has the test loss of each of the cell's `trials` that did not diverge."""

    cell: Cell
    trials: int
    device: str
    losses: Floats

    @property
    def diverged(self) -> int:
        return self.trials - len(self.losses)

    @property
    def mean(self) -> float:
        """NaN if every trial diverged."""
        return float(self.losses.mean()) if len(self.losses) else math.nan

    @property
    def standard_error(self) -> float:
        """NaN with fewer than two trials."""
        n = len(self.losses)
        return float(self.losses.std(ddof=1)) / math.sqrt(n) if n > 1 else math.nan

    @cached_property
    def resampled(self) -> Floats:
        """The mean, followed by the means of RESAMPLES bootstrap samples (NaN with fewer than two trials).

        Any function of several cells' arrays is again an estimate followed by its bootstrap replicates.
        """
        n = len(self.losses)
        rng = generator(self.cell.seed, "bootstrap", *astuple(self.cell))
        means = rng.choice(self.losses, (RESAMPLES, n)).mean(axis=1) if n > 1 else np.full(RESAMPLES, np.nan)
        return np.append(self.mean, means)


def from_records(records: Iterable[Record]) -> list[CellResult]:
    """The results in the paper's order, each cell once."""
    results = {}
    for record in records:
        key = (Cell(**record.settings["cell"]), record.settings["trials"], record.settings["device"])
        losses = np.array(record.result["test_loss"], float)
        results[key] = CellResult(*key, losses[~np.array(record.result["diverged"])])
    return sorted(results.values(), key=_place)


def load_results(folder: Path) -> list[CellResult]:
    """Every cell that is stored in `folder`, whatever its settings."""
    return from_records(load_records(folder, EXPERIMENT))


def panels(results: Iterable[CellResult]) -> list[list[CellResult]]:
    """The groups of results that differ in nothing but m and N."""
    groups = defaultdict(list)
    for result in results:
        groups[replace(result.cell, m=0, N=0), result.trials, result.device].append(result)
    return list(groups.values())


def _place(result: CellResult) -> tuple[object, ...]:
    cell = result.cell
    training = (-cell.steps, -result.trials, cell.learning_rate, cell.seed, result.device)
    return (*training, cell.dim, cell.loss_kind == "kernel", cell.spread, cell.depth, cell.m, cell.N)
