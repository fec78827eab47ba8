"""Convergence rates, between neighbouring cells and over a whole grid, with bootstrap intervals.

A rate is the exponent p of loss ~ size^(-p), where the size is the width m or the number of samples N.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sims.experiments.rates.problem import Cell
from sims.experiments.rates.results import CellResult, panels
from sims.support.arrays import Floats

AXES = {"m": "dof_rate", "N": "n_rate"}
"""The two sizes, and what the paper calls their rates."""


@dataclass(frozen=True)
class Interval:
    """An estimate with its bootstrap standard error and 95% percentile interval. What is unknown is NaN."""

    value: float
    error: float
    low: float
    high: float


def interval(resampled: Floats) -> Interval:
    """Summarise an estimate that is followed by its replicates, as in `CellResult.resampled`."""
    low, high = np.quantile(resampled[1:], [0.025, 0.975])
    return Interval(float(resampled[0]), float(resampled[1:].std(ddof=1)), float(low), float(high))


def rate(previous_loss: Any, loss: Any, previous_size: float, size: float) -> Any:
    """The rate between two losses, elementwise."""
    return np.log(previous_loss / loss) / math.log(size / previous_size)


def neighbour_rates(panel: Sequence[CellResult], axis: str) -> dict[CellResult, tuple[int, Floats]]:
    """For each cell with a smaller neighbour along "m" or "N": that one's size, and the rate, resampled."""
    other = "N" if axis == "m" else "m"
    latest: dict[int, CellResult] = {}
    rates = {}
    for result in sorted(panel, key=lambda result: getattr(result.cell, axis)):
        line, size = getattr(result.cell, other), getattr(result.cell, axis)
        if previous := latest.get(line):
            smaller = getattr(previous.cell, axis)
            rates[result] = smaller, rate(previous.resampled, result.resampled, smaller, size)
        latest[line] = result
    return rates


def power_law(cells: Sequence[Cell], losses: Floats) -> dict[str, Floats]:
    """The rates of loss = C m^(-p) N^(-q) by least squares on log(losses), of shape (cells, ...).

    Each panel has its own C. A rate that the cells do not determine is NaN.
    """
    kinds = [replace(cell, m=0, N=0) for cell in cells]
    constants = [[kind == panel for kind in kinds] for panel in dict.fromkeys(kinds)]
    design = np.column_stack([-np.log([[cell.m, cell.N] for cell in cells]), *constants])
    inverse = np.linalg.pinv(design, rtol=1e-10)
    determined = np.isclose(np.diag(inverse @ design), 1)
    fits = inverse @ np.log(losses)
    return {axis: np.where(determined[i], fits[i], np.nan) for i, axis in enumerate(AXES)}


def fitted_rates(results: Iterable[CellResult]) -> dict[str, Floats]:
    """`power_law` of the cells that have a mean, resampled. There must be one."""
    finite = [result for result in results if len(result.losses)]
    return power_law([result.cell for result in finite], np.array([result.resampled for result in finite]))


def table_rows(results: Iterable[CellResult]) -> list[dict[str, Any]]:
    """The rows of rates.csv."""
    rows = []
    for panel in panels(results):
        rates = {axis: neighbour_rates(panel, axis) for axis in AXES}
        for result in panel:
            cell = result.cell
            row = {name: getattr(cell, name) for name in ("dim", "depth", "loss_kind", "m", "N")}
            row |= {"trials": result.trials, "steps": cell.steps}
            row |= _rounded(test_loss=result.mean, standard_error=result.standard_error)
            for axis, name in AXES.items():
                smaller, resampled = rates[axis].get(result, (None, np.full(3, np.nan)))
                found = interval(resampled)
                row |= _rounded(**{name: found.value, f"{name}_low": found.low, f"{name}_high": found.high})
                row[f"previous_{axis}"] = smaller
            row |= {"diverged": result.diverged, "learning_rate": cell.learning_rate}
            rows.append(row | {"spread": cell.spread or None, "seed": cell.seed, "device": result.device})
    return rows


def _rounded(**numbers: float) -> dict[str, float]:
    return {name: float(f"{number:.7g}") for name, number in numbers.items()}
