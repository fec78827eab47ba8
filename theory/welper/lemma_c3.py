"""Lemma C.3: the mixed tangent operator is bounded from H^S to H^s."""

import numpy as np

from sims.networks import Network
from sims.support.arrays import Floats
from theory import Choice, Conclusions, Mutant, Real, Seed, at_most, big_o, claim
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
    pushed,
)


def operator_norm(network: Network, other: Network, S: float, s: float) -> float:
    """The norm of F^S from H^S to H^s, on the grid's degrees."""
    grid = grid_on(network.d)
    w = grid.sobolev
    return float(np.linalg.norm(w[:, None] ** s * grid.tangent_operator(network, other) * w**S, 2))


@claim(
    "welper.lemmaC3",
    place="Lemma C.3",
    uses=["welper.lemmaD2"],
    expected="refuted",
    grade="misprint",
    why="The lemma prints ≤ where its proof and Eq. 42 have ≲. The hypotheses fix no constant: a linear "
    "network already exceeds 1.",
    evaluations=20,
    s=Real(0, 0.99),
    activation=Choice("identity"),
    d=SPHERES,
    seed=Seed(),
)
def lemma_c3(s: float, activation: str, d: int, seed: int) -> Conclusions:
    r"""The operator $F^S \kappa = \sum_r \partial_r f_\theta \langle \partial_r f_{\bar\theta}, \kappa
    \rangle_S$ has norm at most 1.

    For $0 \le S \le s < 1$ and under Eqs. 32, 33 and 35, $\|F^S \kappa\|_s \le \|\kappa\|_s$. It is tested at
    $S = s$ and $\theta = \bar\theta$ for a linear network of width 128, on which the grid is exact.
    """
    network = Network.random(d, [128, 128], activation, np.random.default_rng(seed))
    return at_most(operator_norm(network, network, s, s), 1)


@claim(
    "welper.lemmaC3.corrected",
    place="Lemma C.3",
    uses=["welper.lemmaD2", "welper.eq8"],
    evaluations=6,
    mutants=[Mutant("a norm that falls like m^(-1/2)", {"norms, 1": "norms, m**-0.5"})],
    slips=[
        "Lemmas C.3 to C.5 write s for S in several places. The proofs need the H^S norm of κ on the right."
    ],
    s=Real(0, 0.99),
    share=Real(0, 1),
    activation=SMOOTH,
    d=SPHERES,
    depth=DEPTHS,
    m=WIDTHS,
    seed=Seed(),
)
def lemma_c3_corrected(
    s: float, share: float, activation: str, d: int, depth: int, m: Floats, seed: int
) -> Conclusions:
    r"""$\|F^S \kappa\|_s \lesssim \|\kappa\|_S$ for $0 \le S \le s < 1$, whatever the width.

    Here $S$ is a share of $s$, the activation meets Eq. 8, and $\|\theta - \bar\theta\|_* = 1/2$.
    """
    rng = np.random.default_rng(seed)
    norms = over_widths(
        lambda f: operator_norm(f, pushed(f, 0.5), share * s, s), m, d, depth, activation, rng
    )
    return big_o(norms, 1, along=m, resolution=NOISY, name="width")


def bounded_in_degree(s: float, activation: str, degree: Floats, seed: int) -> Conclusions:
    norms = constants_by_degree(activation, s, degree, np.random.default_rng(seed))
    return big_o(norms, 1, along=degree, name="degree")


@claim(
    "welper.lemmaC3.as_listed",
    place="Lemma C.3",
    expected="refuted",
    grade="unstated condition",
    why=KINK + "With ReLU, F^s κ jumps, so it leaves H^s at s = 1/2.",
    evaluations=6,
    s=Real(0.75, 0.99),
    activation=Choice("relu"),
    degree=DEGREES,
    seed=Seed(),
)
def as_listed(s: float, activation: str, degree: Floats, seed: int) -> Conclusions:
    r"""Lemma C.3, read with $\lesssim$ but with only the hypotheses that it lists, which admit ReLU.

    At $S = s$ and $\theta = \bar\theta$ the norm is the constant of Lemma B.1, followed along the degree.
    """
    return bounded_in_degree(s, activation, degree, seed)


@claim(
    "welper.lemmaC3.as_listed.corrected",
    place="Lemma C.3",
    evaluations=6,
    mutants=[Mutant("ReLU", activation=Choice("relu"), s=Real(0.75, 0.99))],
    s=Real(0, 0.99),
    activation=SMOOTH,
    degree=DEGREES,
    seed=Seed(),
)
def as_listed_corrected(s: float, activation: str, degree: Floats, seed: int) -> Conclusions:
    r"""With a Lipschitz $\dot\sigma$, the norm of $F^s$ does not grow with the degree of $\kappa$."""
    return bounded_in_degree(s, activation, degree, seed)
