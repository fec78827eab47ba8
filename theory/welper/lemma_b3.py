"""Lemma B.3: the gap between the sample and the continuous gradient has sub-Gaussian increments."""

import numpy as np

from sims.networks import Network, Target
from sims.networks.sampling import subgaussian_norm
from sims.sphere import Rule, quadrature
from sims.support.arrays import Floats
from theory import Choice, Conclusions, Mutant, Real, Seed, Sweep, big_o, claim
from theory.welper.network_instances import (
    DEPTHS,
    DISTANCES,
    NOISY,
    SMOOTH,
    SPHERES,
    WIDTHS,
    grid_on,
    over_widths,
    pushed,
    target,
)


def probe(network: Network, s: float) -> Floats:
    """u_r = ⟨κ, ∂_r f⟩_s for the network's own residual, scaled to H^s norm 1."""
    grid = grid_on(network.d)
    kappa = network(grid.points) - target(grid.points)
    return grid.probe(network, kappa, s) / grid.norm(kappa, s)


def summand(rule: Rule, f: Target, network: Network, u: Floats) -> Floats:
    """Y_θ for a single sample at each node."""
    one_sample = (network(rule.points) - f(rule.points)) * network.slope(rule.points, u)
    return one_sample - rule.weights @ one_sample


@claim(
    "welper.lemmaB3",
    place="Lemma B.3",
    uses=["welper.lemmaB1", "welper.lemmaB2"],
    evaluations=6,
    mutants=[
        Mutant("1/N", {"sizes, N ** (-0.5)": "sizes, 1 / N"}),
        Mutant(
            "surface measure in the continuous loss", {"- rule.weights @": "- 4 * np.pi * rule.weights @"}
        ),
        Mutant(
            "increments free of the width",
            {"wide_increments, m**0.5": "wide_increments, 1"},
            growth=Choice(0),
        ),
        Mutant("ReLU", activation=Choice("relu")),
    ],
    s=Real(0.01, 0.99),
    growth=Choice(0, 0.5),
    activation=SMOOTH,
    d=SPHERES,
    depth=DEPTHS,
    m=WIDTHS,
    N=Sweep(100, 100_000, points=6, integer=True),
    distance=DISTANCES,
    seed=Seed(),
)
def lemma_b3(
    s: float,
    growth: float,
    activation: str,
    d: int,
    depth: int,
    m: Floats,
    N: Floats,
    distance: Floats,
    seed: int,
) -> Conclusions:
    r"""The gradient gap of the sample loss is sub-Gaussian, and so are its increments in the weights.

    Under the hypotheses of Lemma B.2 let $Y_\theta = \sum_r \langle \kappa, \partial_r f_{\bar\theta}
    \rangle_s [\partial_r \ell(\theta) - \partial_r \ell_0(\theta)]$. Then
    $\|Y_\theta - Y_\vartheta\|_{\psi_2} \lesssim (m/N)^{1/2} \|\kappa\|_s \|\theta - \vartheta\|_*$ and
    $\|Y_\theta\|_{\psi_2} \lesssim (m/N)^{1/2} \|\kappa\|_s$. The norm of a mean of $N$ samples is computed
    from the moment generating function of one, by quadrature. Along the width the target is of size
    $m^{\mathrm{growth}}$. Along the distance $N = 1$, on nodes fine enough to see a kink.
    """
    rng, rule = np.random.default_rng(seed), Rule(grid_on(d).points, grid_on(d).weights)

    def norms(network: Network) -> list[float]:
        def f(x: Floats) -> Floats:
            return network.width**growth * target(x)

        u = probe(network, s)
        here, there = (summand(rule, f, one, u) for one in (network, pushed(network, 0.01)))
        return [subgaussian_norm(y, rule.weights, 16) for y in (here, there - here)]

    wide_sizes, wide_increments = over_widths(norms, m, d, depth, activation, rng)
    network, fine = Network.random(d, [8] * depth, activation, rng), quadrature(d, 4095 if d == 2 else 40)
    u = probe(network, s)
    y = summand(fine, target, network, u)
    changes = [summand(fine, target, pushed(network, step), u) - y for step in distance]
    by_distance = [subgaussian_norm(change, fine.weights) for change in changes]
    here, there = (summand(rule, target, one, u) for one in (network, pushed(network, 0.01)))
    sizes, increments = ([subgaussian_norm(y, rule.weights, n) for n in N] for y in (here, there - here))
    return (
        big_o(increments, N**-0.5, along=N, name="increments, samples"),
        big_o(wide_increments, m**0.5, along=m, resolution=NOISY, name="increments, width"),
        big_o(by_distance, distance, along=distance, name="increments, distance"),
        big_o(sizes, N**-0.5, along=N, name="size, samples"),
        big_o(wide_sizes, m**0.5, along=m, resolution=NOISY, name="size, width"),
    )
