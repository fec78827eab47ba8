"""Lemma B.1: the gradient of the network is bounded in H^s."""

import numpy as np

from sims.networks import Network
from sims.support.arrays import Floats
from theory import Choice, Conclusions, Mutant, Real, Seed, big_o, claim, note
from theory.welper.network_instances import (
    DEGREES,
    DEPTHS,
    KINK,
    NOISY,
    SMOOTH,
    SPHERES,
    WIDTHS,
    constants_by_degree,
    grid_on,
    over_widths,
)


@claim(
    "welper.lemmaB1",
    place="Lemma B.1",
    uses=["welper.lemmaD2", "welper.eq8"],
    evaluations=6,
    mutants=[Mutant("one m^(-1/2) less in the network", {"[-1]": "[-1] * network.width"})],
    s=Real(0, 0.99),
    activation=SMOOTH,
    d=SPHERES,
    depth=DEPTHS,
    m=WIDTHS,
    seed=Seed(),
)
def lemma_b1(s: float, activation: str, d: int, depth: int, m: Floats, seed: int) -> Conclusions:
    r"""The network's gradient, tested against $\kappa$ in $H^s$, is bounded whatever the width.

    For $0 \le s < 1$, an activation that meets Eq. 8 and weights that meet Eq. 35,
    $\sum_r \langle \kappa, \partial_r f_\theta \rangle_s^2 \lesssim \|\kappa\|_s^2$.
    The best constant over all $\kappa$ on the grid is an eigenvalue, followed along the width.
    """
    grid = grid_on(d)
    w = grid.sobolev**s

    def best_constant(network: Network) -> float:
        return np.linalg.eigvalsh(w[:, None] * grid.tangent_operator(network) * w)[-1]

    constants = over_widths(best_constant, m, d, depth, activation, np.random.default_rng(seed))
    return big_o(constants, 1, along=m, resolution=NOISY, name="width")


def bounded_in_degree(s: float, activation: str, degree: Floats, seed: int) -> Conclusions:
    constants = constants_by_degree(activation, s, degree, np.random.default_rng(seed))
    note(degree=degree, constant=constants)
    return big_o(constants, 1, along=degree, name="degree")


@claim(
    "welper.lemmaB1.as_listed",
    place="Lemma B.1",
    expected="refuted",
    grade="unstated condition",
    why=KINK + "With ReLU the gradient jumps, so it leaves H^s at s = 1/2.",
    evaluations=6,
    s=Real(0.75, 0.99),
    activation=Choice("relu"),
    degree=DEGREES,
    seed=Seed(),
)
def as_listed(s: float, activation: str, degree: Floats, seed: int) -> Conclusions:
    r"""Lemma B.1 with only the hypotheses that it lists, which admit ReLU.

    The best constant over $\kappa$ of degree at most $K$ on the circle must stay bounded as $K$ grows.
    """
    return bounded_in_degree(s, activation, degree, seed)


@claim(
    "welper.lemmaB1.as_listed.corrected",
    place="Lemma B.1",
    evaluations=6,
    mutants=[Mutant("ReLU", activation=Choice("relu"), s=Real(0.75, 0.99))],
    s=Real(0, 0.99),
    activation=SMOOTH,
    degree=DEGREES,
    seed=Seed(),
)
def as_listed_corrected(s: float, activation: str, degree: Floats, seed: int) -> Conclusions:
    r"""With a Lipschitz $\dot\sigma$, the constant of Lemma B.1 does not grow with the degree of $\kappa$."""
    return bounded_in_degree(s, activation, degree, seed)
