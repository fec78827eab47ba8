"""Lemma D.2: the empirical NTK is a bounded form on H^-s."""

import numpy as np

from sims.networks import Network, as_activation
from sims.support.arrays import Floats
from theory import Choice, Conclusions, Mutant, Real, Seed, Sweep, big_o, claim
from theory.welper.network_instances import (
    DEGREES,
    DEPTHS,
    NOISY,
    SMOOTH,
    SPHERES,
    WIDTHS,
    constants_by_degree,
    grid_on,
    over_widths,
)

TOWARD_ZERO = Sweep(1e-3, 1e-7, points=7)


def bounded_form(
    s: float, activation: str, d: int, depth: int, m: Floats, degree: Floats, seed: int
) -> Conclusions:
    rng, grid = np.random.default_rng(seed), grid_on(d)
    unit_ball = grid.analysis.T * grid.sobolev**s  # functions of H^-s norm 1, times the quadrature weights

    def trace(network: Network) -> float:
        return np.trace(unit_ball.T @ network.tangent_kernel(grid.points) @ unit_ball)

    by_width = over_widths(trace, m, d, depth, activation, rng, 4)
    return (
        big_o(by_width, 1, along=m, resolution=NOISY, name="width"),
        big_o(constants_by_degree(activation, s, degree, rng), 1, along=degree, name="degree"),
    )


@claim(
    "welper.lemmaD2",
    place="Lemma D.2",
    evaluations=6,
    mutants=[
        Mutant("one m^(-1/2) less in the network", {"np.trace(": "network.width * np.trace("}),
        Mutant("ReLU", activation=Choice("relu"), s=Real(0.75, 0.99)),
    ],
    s=Real(0.01, 0.99),
    activation=Choice("quintic"),
    d=SPHERES,
    m=WIDTHS,
    degree=DEGREES,
    seed=Seed(),
)
def lemma_d2(s: float, activation: str, d: int, m: Floats, degree: Floats, seed: int) -> Conclusions:
    r"""The empirical NTK is a bounded form on $H^{-s}$, whatever the width.

    If $\sigma$ and $\dot\sigma$ meet Eqs. 32 and 33, the weights meet Eq. 35 and $0 < s < 1$, then
    $\iint f(x) \sum_r \partial_r f_\theta(x) \partial_r f_\theta(y) g(y) \lesssim \|f\|_{-s} \|g\|_{-s}$.
    Eq. 32 makes $\dot\sigma(0) = 0$, as for $3 x_+^5 / (1 + x^2)^2$, which is used here at depth 2. The best
    constant is followed along the degree of $f$ and $g$ on the circle, and the form's trace, which bounds it,
    along the width.
    """
    return bounded_form(s, activation, d, 2, m, degree, seed)


@claim(
    "welper.lemmaD2.use",
    place="Lemma D.2, as used for Lemmas B.1 and C.3",
    expected="refuted",
    grade="proof step",
    why="Lemma D.2 asks |σ'(x)| ≲ |x|, which excludes tanh and GELU although Eq. 8 admits them. A bounded σ' "
    "is meant, and suffices.",
    activation=SMOOTH,
    x=TOWARD_ZERO,
)
def use(activation: str, x: Floats) -> Conclusions:
    r"""An activation that meets Eq. 8 meets the hypothesis $|\dot\sigma(x)| \lesssim |x|$ of Lemma D.2."""
    return big_o(np.abs(as_activation(activation).derivative(x)), x, along=x)


@claim(
    "welper.lemmaD2.use.corrected",
    place="Lemma D.2, as used for Lemmas B.1 and C.3",
    uses=["welper.eq8"],
    evaluations=6,
    mutants=[Mutant("ReLU", activation=Choice("relu"), s=Real(0.75, 0.99))],
    s=Real(0.01, 0.99),
    activation=SMOOTH,
    d=SPHERES,
    depth=DEPTHS,
    m=WIDTHS,
    degree=DEGREES,
    seed=Seed(),
)
def use_corrected(
    s: float, activation: str, d: int, depth: int, m: Floats, degree: Floats, seed: int
) -> Conclusions:
    r"""The conclusion of Lemma D.2 holds when $\dot\sigma$ is bounded and Lipschitz."""
    return bounded_form(s, activation, d, depth, m, degree, seed)
