"""Lemma C.3: the mixed tangent operator is bounded from H^S to H^s."""

import numpy as np

from sims.networks import Network
from sims.support.arrays import Floats
from theory import Choice, Conclusions, Mutant, Real, Seed, at_most, big_o, claim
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
    pushed,
)


def operator(network: Network, other: Network, S: float, s: float) -> Floats:
    """F^S in orthonormal bases of H^S and H^s, on the grid's degrees."""
    grid = grid_on(network.d)
    w = grid.sobolev
    return w[:, None] ** s * grid.tangent_operator(network, other) * w**S


@claim(
    "welper.lemmaC3",
    place="Lemma C.3",
    uses=["welper.lemmaD2", "welper.lemmaD2.use"],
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
    return at_most(np.linalg.norm(operator(network, network, s, s), 2), 1)


@claim(
    "welper.lemmaC3.corrected",
    place="Lemma C.3",
    uses=["welper.lemmaD2.use.corrected", "welper.eq8"],
    evaluations=6,
    mutants=[
        Mutant("a norm that falls like m^(-1/2)", {"norms, 1": "norms, m**-0.5"}),
        Mutant("ReLU", activation=Choice("relu"), s=Real(0.75, 0.99)),
    ],
    slips=["In the extracted text, Lemmas C.3 to C.5 have s for S in several places."],
    s=Real(0, 0.99),
    share=Real(0, 1),
    activation=SMOOTH,
    d=SPHERES,
    depth=DEPTHS,
    m=WIDTHS,
    degree=DEGREES,
    seed=Seed(),
)
def lemma_c3_corrected(
    s: float, share: float, activation: str, d: int, depth: int, m: Floats, degree: Floats, seed: int
) -> Conclusions:
    r"""$\|F^S \kappa\|_s \lesssim \|\kappa\|_S$ for $0 \le S \le s < 1$, whatever the width.

    The proof gives this norm of $\kappa$ before it passes to the larger $\|\kappa\|_s$. The activation meets
    Eq. 8. Along the width, $S$ is a share of $s$, $\|\theta - \bar\theta\|_* = 1/2$, and the Hilbert-Schmidt
    norm bounds the constant. Along the degree of $\kappa$ on the circle, $S = s$ and $\theta = \bar\theta$.
    """
    rng = np.random.default_rng(seed)
    norms = over_widths(
        lambda f: np.linalg.norm(operator(f, pushed(f, 0.5), share * s, s)), m, d, depth, activation, rng
    )
    return (
        big_o(norms, 1, along=m, resolution=NOISY, name="width"),
        big_o(constants_by_degree(activation, s, degree, rng), 1, along=degree, name="degree"),
    )
