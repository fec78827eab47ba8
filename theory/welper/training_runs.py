"""What the claims about Theorems 2.2 and 2.3 measure on real runs of gradient descent."""

import itertools

import numpy as np

from sims.networks import Loss, Network, Target, gradient_descent, iterates
from sims.support.arrays import Floats
from theory import Conclusions, at_most, big_o, note
from theory.welper.network_instances import drawn_loss, grid_on, over_widths, stable_rate, target


def constant_target(x: Floats) -> Floats:
    """f = 4."""
    return np.full(len(x), 4.0)


def one_step_ratio(network: Network, loss: Loss, gamma: float) -> float:
    """|κ^1|² / |κ^0|² in L2, for the constant target."""
    errors = gradient_descent(network, constant_target, loss, gamma, 1, grid_on(network.d), 0).l2_error
    return (errors[1] / errors[0]) ** 2


def stays_smooth(
    kind: str, few: int, s: float, activation: str, d: int, m: Floats, seed: int, speed: float
) -> Conclusions:
    """|κ^n|² / |κ^0|² in H^s at the learning rate speed / |H|: along the width, and along one long run.

    A residual of high degree is the hard case: descent removes little of it, and sampling adds low degrees.
    """
    rng = np.random.default_rng(seed)

    def ratios(network: Network, f: Target, loss: Loss, steps: int) -> Floats:
        run = gradient_descent(network, f, loss, speed * stable_rate(network), steps, grid_on(d), s)
        return (run.sobolev_error / run.sobolev_error[0]) ** 2

    def least_constant(network: Network) -> float:
        return ratios(network, lambda x: network(x) + ((x[:, 0] + 1j * x[:, 1]) ** 6).real, loss, 16).max()

    loss = drawn_loss(kind, d, few, rng)
    by_width = over_widths(least_constant, m, d, 2, activation, rng, 1)
    network = Network.random(d, [80, 80], activation, rng)
    long_run = ratios(network, target, drawn_loss(kind, d, 400, rng), 128)
    note(width=m, constant=by_width[:, 0])
    note(step=np.arange(0, 129, 4), sobolev_ratio=long_run[::4])
    return big_o(by_width, 1, along=m, name="width"), at_most(long_run[1:], 1, name="steps")


def gradient_gap(network: Network, loss: Loss, mean: Loss) -> float:
    """The largest |∇ℓ - ∇(mean ℓ)| / |κ| after 0, 6 and 12 steps on ℓ at the learning rate 1 / (4 |H|).

    By Lemma B.1, a constant times this is a Δ_sample for Eq. 30 at the iterates.
    """
    grid = grid_on(network.d)
    wanted, gaps = target(grid.points), []
    for iterate, _ in itertools.islice(iterates(network, target, loss, stable_rate(network) / 4), 0, 13, 6):
        gap = loss.gradient(iterate, target) - mean.gradient(iterate, target)
        gaps.append(np.linalg.norm(gap) / grid.norm(iterate(grid.points) - wanted))
    return float(max(gaps))
