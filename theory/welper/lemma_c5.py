"""Lemma C.5: the gradient of the kernel loss against that of a loss equivalent to L2."""

import numpy as np

from sims.networks import Grid, Network
from sims.sphere import heat_eigenvalues, sobolev_weights
from sims.support.arrays import Floats
from theory import Conclusions, Integer, Mutant, Real, Seed, Sweep, big_o, big_theta, claim
from theory.welper.network_instances import (
    DEPTHS,
    NOISY,
    SMOOTH,
    SPHERES,
    WIDTHS,
    fine_grid_on,
    grid_on,
    moment_gap,
    over_widths,
)


def bias(degree: Floats, L: int, d: int) -> Floats:
    """λ² - λ̄² for the heat kernel whose eigenvalue at degree L is 1/e."""
    lam = heat_eigenvalues(degree, 1 / (L * (L + d - 2)), d)
    return lam**2 - np.where(degree <= L, lam, np.maximum(lam, 1)) ** 2


@claim(
    "welper.lemmaC5",
    place="Lemma C.5",
    uses=[
        "welper.lemmaC1.corrected",
        "welper.lemmaC2.corrected",
        "welper.lemmaC3.corrected",
        "welper.lemmaC4",
        "welper.lemmaC5.bias",
    ],
    evaluations=6,
    mutants=[Mutant("no bias term", {" - limit)": ")"}), Mutant("1/N", {"N**-0.5 + 1 / N": "1 / N"})],
    s=Real(0.01, 0.99),
    share=Real(0, 1),
    activation=SMOOTH,
    d=SPHERES,
    depth=DEPTHS,
    m=WIDTHS,
    N=Sweep(1e6, 1e16, points=8, integer=True),
    half=Sweep(1, 6, points=12, integer=True),
    seed=Seed(),
)
def lemma_c5(
    s: float,
    share: float,
    activation: str,
    d: int,
    depth: int,
    m: Floats,
    N: Floats,
    half: Floats,
    seed: int,
) -> Conclusions:
    r"""Against the loss $\bar\ell^\sharp$, the gradient gap of Lemma C.4 gains a bias of order $L^{-s}$.

    For a zonal kernel that meets Eqs. 16 and 17, and $0 \le S \le s < 1$, the gap is
    $\lesssim C_k^2 (\sqrt{t/N} + t/N) \|\kappa\|_0 \|\kappa\|_S + L^{-s} \|\kappa\|_0 \|\kappa\|_s$.
    The Hilbert-Schmidt norm of $(M - \bar M^\sharp) F^S$ from $H^S$ to $L_2$ bounds the best constant, even
    with $\|\kappa\|_S$ in the second term. It is followed along the width, and its distance from its limit
    along $N$. The limit is followed along the even levels $L$ up to 12. The centres are drawn from the nodes,
    and Lemma C.4 covers $C_k$ and $t$.
    """
    rng, grid, fine = np.random.default_rng(seed), grid_on(d), fine_grid_on(d)
    network, time = Network.random(d, [32] * depth, activation, rng), 1 / (2 * d)  # level L = 2
    mean_gap = np.diag(bias(grid.basis.degrees, 2, d))

    def F(network: Network, grid: Grid = grid) -> Floats:
        return grid.tangent_operator(network) * grid.sobolev ** (share * s)

    def gap(count: int) -> Floats:
        return mean_gap + moment_gap(grid, time, count, rng)

    coarse, resolved, sampled = F(network), F(network, fine), gap(1000)
    limit = np.linalg.norm(mean_gap @ coarse)
    by_samples = [[abs(np.linalg.norm(gap(n) @ coarse) - limit) for _ in range(8)] for n in N]
    by_level = [np.linalg.norm(bias(fine.basis.degrees, L, d)[:, None] * resolved) for L in 2 * half]
    by_width = over_widths(lambda f: np.linalg.norm(sampled @ F(f)), m, d, depth, activation, rng)
    return (
        big_o(by_samples, N**-0.5 + 1 / N, along=N, name="samples"),
        big_o(by_level, (2 * half) ** -s, along=2 * half, resolution=NOISY, name="level"),
        big_o(by_width, 1, along=m, resolution=NOISY, name="width"),
    )


@claim(
    "welper.lemmaC5.bias",
    place="Proof of Lemma C.5",
    uses=["welper.lemmaC2.corrected"],
    evaluations=20,
    mutants=[Mutant("L^(-2s)", {"level**-s": "level ** (-2 * s)"})],
    s=Real(0.01, 0.99),
    d=Integer(2, 10),
    level=Sweep(32, 4096, points=8, integer=True),
)
def bias_operator(s: float, d: int, level: Floats) -> Conclusions:
    r"""The bias $\lambda^2 - \bar\lambda^2$ has norm of order $L^{-s}$ from $H^s$ to $L_2$, and no less.

    A smooth network hides this rate, since its gradient has almost no weight at high degrees.
    """
    degree = np.arange(4 * level[-1])
    decay = sobolev_weights(degree, d) ** -s
    norms = [np.max(np.abs(bias(degree, L, d)) * decay) for L in level]
    return big_theta(norms, level**-s, along=level, name="level")
