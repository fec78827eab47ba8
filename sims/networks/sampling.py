"""How far a sampled gradient lies from its mean. A quadrature rule stands in for the uniform law."""

import math

import numpy as np
import scipy
from numpy.typing import ArrayLike

from sims.networks.grid import Grid
from sims.networks.losses import Target, labels
from sims.networks.network import Network
from sims.sphere import Rule, inputs
from sims.support.arrays import Floats
from sims.support.errors import InputError

MAX_DRAWS = 10**18
"""Counts are 64-bit integers."""


def frequencies(grid: Grid, count: int, rng: np.random.Generator) -> Floats:
    """The share of each node among `count` independent draws by weight, at a cost that ignores `count`.

    The mean of a function over these draws has the mean and variance that it has over uniform points, up
    to the quadrature's error.
    """
    if (count := inputs.whole("count", count, 1)) > MAX_DRAWS:
        raise InputError(f"count must be at most {MAX_DRAWS:.0e}, got {count}.")
    return rng.multinomial(count, grid.weights) / count


def subgaussian_norm(values: ArrayLike, weights: ArrayLike, count: int = 1) -> float:
    """The ψ2 norm, the least t with E exp(Y²/t²) <= 2, of a mean Y of `count` draws from a discrete law.

    Nothing is sampled: exp(y²/t²) is the mean of exp(√2 g y/t) over a normal g, which factorises over draws.
    """
    y, count = inputs.finite("Values", values), inputs.whole("count", count, 1)
    p = inputs.within("Weights", weights, 0.0, 1.0)
    if y.ndim != 1 or p.shape != y.shape or abs(p.sum() - 1) > inputs.SLACK:
        raise InputError(
            f"Expected values of shape (n,) and as many weights that sum to 1, got shapes {y.shape} and "
            f"{p.shape}, and the sum {p.sum():g}."
        )
    y, p = y[p > 0], p[p > 0]
    size = math.sqrt((p @ y**2 + (count - 1) * (p @ y) ** 2) / count)
    if size == 0:
        return 0.0
    g = np.linspace(-18, 18, 73)[:, None] if count > 1 else np.zeros((1, 1))

    def excess(t: float) -> float:
        exponents = math.sqrt(2) * g * y / (count * t) if count > 1 else (y[None] / t) ** 2
        peak = exponents.max(axis=1)
        logs = count * (peak + np.log(np.exp(exponents - peak[:, None]) @ p))
        return (
            np.logaddexp.reduce(logs - g[:, 0] ** 2 / 2)
            - np.logaddexp.reduce(-(g[:, 0] ** 2) / 2)
            - math.log(2)
        )

    return scipy.optimize.brentq(excess, size, 2 * np.abs(y).max(), xtol=1e-12 * size)


def gradient_deviation(rule: Rule, target: Target, network: Network, other: Network | None = None) -> Floats:
    """|X_θ - X_ϑ| at each node, where X_θ = κ_θ ∇f_θ - E κ_θ ∇f_θ and κ_θ = f_θ - f; without `other`, |X_θ|.

    `other` differs from `network` in the trained layer alone.
    """
    if other and not all(map(np.array_equal, network.weights[:-2], other.weights[:-2])):
        raise InputError("The two networks may differ in the trained layer alone. Make `other` with `moved`.")
    features, wanted = network.features(rule.points), labels(target, rule.points)

    def factor(one: Network) -> Floats:
        outputs, derivatives = one.linearise(features)
        return (outputs - wanted)[:, None] * derivatives

    left = factor(network) - (factor(other) if other else 0)
    mean = (left.T * rule.weights) @ features
    squares = np.sum(left**2, axis=1) * np.sum(features**2, axis=1)
    return np.sqrt(np.maximum(squares - 2 * np.sum(left @ mean * features, axis=1) + np.sum(mean**2), 0))
