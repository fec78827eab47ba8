"""Grids of cells: the paper's, and what makes one's own admissible."""

import itertools
import math
from dataclasses import dataclass, replace
from numbers import Integral

from sims.experiments.rates.problem import TEST_POINTS, Cell
from sims.support.errors import InputError

MEMORY_LIMIT = 2e9
"""Bytes that one training may take on the CPU."""
MOST_STEPS = 10**9
MOST_TRIALS = 10**4


@dataclass(frozen=True)
class Grid:
    """Every combination of depth, loss, width and N. The defaults are those of the paper's tables.

    Width 32 and N = 50 are not printed there, but the rates of the first row and column need them.
    """

    dim: int = 3
    depths: tuple[int, ...] = (2, 5)
    loss_kinds: tuple[str, ...] = ("mse", "kernel")
    widths: tuple[int, ...] = (32, 40, 48, 56, 64)
    samples: tuple[int, ...] = (50, 100, 150, 200, 250)
    trials: int = 20
    steps: int = 20_000
    learning_rate: float = 0.05
    spread: float = 0.1
    seed: int = 0

    def __post_init__(self) -> None:
        _require_counts("--dim", (self.dim,), 1)
        _require_counts("--depth", self.depths, 2)
        _require_counts("--widths", self.widths, 1)
        _require_counts("--samples", self.samples, 1)
        _require_counts("--trials", (self.trials,), 1, MOST_TRIALS)
        _require_counts("--steps", (self.steps,), 1, MOST_STEPS)
        _require_counts("--seed", (self.seed,), 0)
        if not self.loss_kinds or not set(self.loss_kinds) <= {"mse", "kernel"}:
            raise InputError(f"Expected mse or kernel for --loss, got {','.join(self.loss_kinds)!r}.")
        for option, value in (("--learning-rate", self.learning_rate), ("--spread", self.spread)):
            if not 0 < value < 1e30:
                raise InputError(f"Expected a positive number below 1e30 for {option}, got {value}.")
        self._require_room(max(self.cells(), key=bytes_needed))

    def cells(self) -> list[Cell]:
        axes = (sorted(set(self.depths)), dict.fromkeys(self.loss_kinds))
        sizes = (sorted(set(self.widths)), sorted(set(self.samples)))
        return [
            # The MSE has no spread, so its results are shared by grids that differ in it.
            Cell(self.dim, depth, kind, m, N, self.steps, float(self.learning_rate), spread, self.seed)
            for depth, kind, m, N in itertools.product(*axes, *sizes)
            for spread in [float(self.spread) if kind == "kernel" else 0.0]
        ]

    @staticmethod
    def _require_room(cell: Cell) -> None:
        if bytes_needed(cell) > MEMORY_LIMIT:
            usual = {
                f"--widths {cell.m}": replace(cell, m=64),
                f"--samples {cell.N}": replace(cell, N=250),
                f"--depth {cell.depth}": replace(cell, depth=5),
                f"--dim {cell.dim}": replace(cell, dim=3),
            }
            culprit = min(usual, key=lambda option: bytes_needed(usual[option]))
            raise InputError(
                f"Expected a training that fits in {MEMORY_LIMIT / 1e9:g} GB, but with {culprit} it would"
                f" take about {bytes_needed(cell) // 10**9 + 1:,} GB. Choose a smaller value."
            )


def bytes_needed(cell: Cell) -> int:
    """An upper estimate of one training's arrays: weights, points and activations, with their copies."""
    points = cell.N * cell.draws + TEST_POINTS
    tiles = cell.depth * (4000 + 8 * cell.dim)
    return 24 * cell.weight_count + 8 * points * (6 * cell.dim + 3 * cell.m + 8) + tiles


def _require_counts(option: str, values: tuple[int, ...], least: int, most: float = math.inf) -> None:
    if not values or not all(isinstance(value, Integral) and least <= value <= most for value in values):
        span = f"of at least {least}" if most == math.inf else f"from {least} to {most:,}"
        got = ",".join(map(str, values)) or "none"
        raise InputError(f"Expected whole numbers {span} for {option}, got {got}.")


TABLES = Grid()
FIGURE_3 = Grid(7, (2,), ("mse",), widths=(16, 32, 64, 128, 256), samples=(100, 200, 400, 800, 1600))
"""The paper says only that this figure has a larger range of widths and N. The grid is ours."""
QUICK = Grid(widths=(32, 40, 48), samples=(50, 100, 150), trials=5, steps=2000)
