"""One training problem of Welper's Section 3: its settings, data, initial weights and test loss."""

import itertools
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sims.support.arrays import Floats
from sims.support.seeds import generator

DRAWS = 10
"""N_k, the Monte Carlo points around each centre of the kernel loss."""
TEST_POINTS = 1000

Network = list[Floats]
"""One float32 matrix (outputs, 1 + inputs) for each linear layer. Column 0 is the bias."""


@dataclass(frozen=True)
class Cell:
    """One entry of the tables: all that a trial's result depends on, apart from the trial's number.

    `depth` counts linear layers. `spread` is the standard deviation of the kernel loss's points.
    """

    dim: int
    depth: int
    loss_kind: str
    m: int
    N: int
    steps: int
    learning_rate: float
    spread: float
    seed: int

    @property
    def draws(self) -> int:
        """Points whose residuals are averaged before squaring. The MSE is the case of one."""
        return DRAWS if self.loss_kind == "kernel" else 1

    @property
    def weight_count(self) -> int:
        return self.m * (self.dim + 1) + (self.m + 1) * (self.m * (self.depth - 2) + 1)


class Trial(NamedTuple):
    """An initial network, its float32 points x (N, draws, dim) and labels y (N, draws), and test points.

    The training loss is mean_i (mean_j f(x_ij) - y_ij)^2.
    """

    network: Network
    x: Floats
    y: Floats
    x_test: Floats


def target(x: Floats) -> Floats:
    """The label exp(-|x|^2 / 2) of points (..., dim)."""
    return np.exp(-np.sum(x**2, axis=-1) / 2)


def draw_trial(cell: Cell, number: int) -> Trial:
    """Draw a trial. Cells are independent, except that those that differ only in how they train share draws.

    Weights and biases are uniform within 1 / sqrt(inputs), as in `torch.nn.Linear`.
    """
    rng = generator(cell.seed, "rates", cell.dim, cell.depth, cell.loss_kind, cell.m, cell.N, number)
    sizes = [cell.dim, *[cell.m] * (cell.depth - 1), 1]
    network = [
        (rng.uniform(-1, 1, (outputs, 1 + inputs)) / np.sqrt(inputs)).astype(np.float32)
        for inputs, outputs in itertools.pairwise(sizes)
    ]
    x = rng.uniform(-1, 1, (cell.N, 1, cell.dim))
    if cell.loss_kind == "kernel":
        x = rng.normal(x, cell.spread, (cell.N, DRAWS, cell.dim))
    x = x.astype(np.float32)
    return Trial(network, x, target(x), rng.uniform(-1, 1, (TEST_POINTS, cell.dim)))


def predict(network: Network, x: Floats) -> Floats:
    """The network's values at points (..., dim)."""
    for layer in network[:-1]:
        x = np.maximum(x @ layer[:, 1:].T + layer[:, 0], 0)
    return x @ network[-1][0, 1:] + network[-1][0, 0]


@np.errstate(invalid="ignore", over="ignore")
def training_loss(network: Network, trial: Trial) -> float:
    """The loss that is minimised. Not finite after an overflow."""
    return float(np.mean(np.mean(predict(network, trial.x) - trial.y, axis=1) ** 2))


@np.errstate(invalid="ignore", over="ignore")
def generalisation_loss(network: Network, trial: Trial) -> float:
    """The test loss: the mean square error on the test points, whichever loss was trained."""
    return float(np.mean((predict(network, trial.x_test) - target(trial.x_test)) ** 2))


def diverged(network: Network, trial: Trial) -> bool:
    """Whether the training loss is not finite, or higher than at the start."""
    return not training_loss(network, trial) <= training_loss(trial.network, trial)
