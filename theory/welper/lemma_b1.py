"""Lemma B.1: the gradient of the network is bounded in H^s."""

import numpy as np

from sims import ntk
from sims.networks import Network
from sims.sphere import sobolev_weights
from sims.support.arrays import Floats
from theory import Choice, Conclusions, Mutant, Real, Seed, Sweep, big_o, claim, note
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
    uses=["welper.lemmaD2", "welper.lemmaD2.use", "welper.eq8"],
    evaluations=6,
    mutants=[Mutant("one m^(-1/2) less in the network", {"@ w**2": "@ w**2 * network.width"})],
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
    What is followed along the width is $\sum_r \|\partial_r f_\theta\|_s^2$, which bounds the best constant.
    """
    grid = grid_on(d)
    w = grid.sobolev**s

    def constant(network: Network) -> float:
        return np.diag(grid.tangent_operator(network)) @ w**2

    constants = over_widths(constant, m, d, depth, activation, np.random.default_rng(seed), 4)
    return big_o(constants, 1, along=m, resolution=NOISY, name="width")


@claim(
    "welper.lemmaB1.dimension",
    place="Lemma B.1 and section 2.1",
    evaluations=16,
    mutants=[Mutant("s beyond 1", s=Real(1.1, 1.3))],
    s=Real(0, 0.99),
    activation=SMOOTH,
    depth=DEPTHS,
    d=Sweep(64, 8192, points=8, integer=True),
)
def dimension(s: float, activation: str, depth: int, d: Floats) -> Conclusions:
    r"""The constant of Lemma B.1 is free of the dimension, as section 2.1 says of all generic constants.

    At infinite width the best constant is $\max_l \mu_l w_l^{2s}$. Degree 0 gives at most $\Gamma(x, x)$, so
    the degrees 1 to 8 are followed. As $\mu_1$ is of order $1/d$ and $w_1^2$ of order $d$, $s > 1$ fails.
    """
    degree = np.arange(1, 9)
    mu = np.array([ntk.eigenvalues(activation, depth, n, 8)[degree] for n in d])
    w = np.array([sobolev_weights(degree, n) for n in d])
    constants = np.max(mu * w ** (2 * s), axis=1)
    return big_o(constants, 1, along=d, name="dimension")


def bounded_in_degree(s: float, activation: str, degree: Floats, seed: int) -> Conclusions:
    constants = constants_by_degree(activation, s, degree, np.random.default_rng(seed))
    note(degree=degree, constant=constants)
    return big_o(constants, 1, along=degree, name="degree")


@claim(
    "welper.lemmaB1.as_listed",
    place="Lemma B.1",
    expected="refuted",
    grade="unstated condition",
    why=KINK + "With ReLU the gradient jumps, so it leaves H^s at s = 1/2. Lemmas C.3 to C.5 "
    "need the condition for the same reason.",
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
