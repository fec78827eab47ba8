"""Gradient descent on the second-last layer (Eq. 9)."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from sims.networks.grid import Grid
from sims.networks.losses import Loss, Target, labels
from sims.networks.network import Network
from sims.sphere import inputs
from sims.support.arrays import Floats

DIVERGED = 1e100
"""A residual beyond which descent stops, before anything overflows."""


@dataclass(frozen=True)
class History:
    """The loss and the norms (not squared) of the residual at steps 0, 1, ..., and the last network.

    The arrays have steps + 1 entries, or fewer if the run `diverged`.
    """

    loss: Floats
    l2_error: Floats
    sobolev_error: Floats
    network: Network
    diverged: bool


def iterates(network: Network, target: Target, loss: Loss, rate: float) -> Iterator[tuple[Network, float]]:
    """The networks θ^0, θ^1, ..., each with its loss. It ends only once the residual exceeds DIVERGED."""
    rate = inputs.real("The learning rate", rate, 0)
    return _descend(network, network.features(loss.points), labels(target, loss.points), loss, rate)


def _descend(
    network: Network, features: Floats, wanted: Floats, loss: Loss, rate: float
) -> Iterator[tuple[Network, float]]:
    while True:
        outputs, derivatives = network.linearise(features)
        residual = outputs - wanted
        weighted = loss.weigh(residual)
        yield network, float(residual @ weighted) / 2
        if not rate * np.abs(residual).max() < DIVERGED:
            return
        network = network.moved(derivatives.T @ (-rate * weighted[:, None] * features))


def gradient_descent(
    network: Network, target: Target, loss: Loss, rate: float, steps: int, grid: Grid, s: float
) -> History:
    """Take `steps` steps of size `rate`, and measure the L2 and H^s errors on `grid` after each."""
    steps, s = inputs.whole("steps", steps), inputs.real("s", s)
    inputs.affordable(f"The history of {steps} steps", 3 * steps, "Use `iterates`, which keeps none.")
    features, wanted = network.features(grid.points), labels(target, grid.points)
    norms = np.stack([np.ones(grid.basis.size), grid.sobolev ** (2 * s)])
    rows = []
    for last, value in itertools.islice(iterates(network, target, loss, rate), steps + 1):
        rows.append([value, *np.sqrt(norms @ (grid.analysis @ (last.head(features) - wanted)) ** 2)])
    values, l2_error, sobolev_error = np.transpose(rows)
    return History(values, l2_error, sobolev_error, last, diverged=len(rows) <= steps)
