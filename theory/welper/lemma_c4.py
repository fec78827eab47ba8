"""Lemma C.4: the gradient of the kernel loss concentrates about its mean."""

import math

import numpy as np

from sims.networks import Grid, Network, kernel_loss, spectral_loss
from sims.sphere import heat_norm, uniform
from sims.support.arrays import Floats
from theory import (
    Choice,
    Conclusions,
    Integer,
    Mutant,
    Real,
    Seed,
    Sweep,
    at_most,
    big_o,
    claim,
    equal,
    probability,
)
from theory.welper.network_instances import (
    DEGREES,
    DEPTHS,
    NOISY,
    SMOOTH,
    SPHERES,
    WIDTHS,
    fine_grid_on,
    grid_on,
    heat_spectrum,
    moment_gap,
    over_widths,
    pushed,
    sobolev_jacobian,
    target,
)


def tangent(grid: Grid, network: Network, s: float) -> Floats:
    """F^s in the harmonics, acting on w^s κ: its norm is that from H^s to L2."""
    return grid.tangent_operator(network) * grid.sobolev**s


@claim(
    "welper.lemmaC4",
    place="Lemma C.4",
    uses=["welper.lemmaC3.corrected", "welper.lemmaD4", "welper.lemmaC4.eq41", "welper.lemmaC4.tail"],
    evaluations=6,
    mutants=[
        Mutant("1/N", {"N**-0.5 + 1 / N": "1 / N"}),
        Mutant("no dependence on the kernel", {"by_kernel, C_k**2": "by_kernel, 1"}),
    ],
    s=Real(0, 0.99),
    activation=SMOOTH,
    d=SPHERES,
    depth=DEPTHS,
    m=WIDTHS,
    N=Sweep(100, 10**10, points=9, integer=True),
    blur=Sweep(40, 3, points=6),
    seed=Seed(),
)
def lemma_c4(
    s: float, activation: str, d: int, depth: int, m: Floats, N: Floats, blur: Floats, seed: int
) -> Conclusions:
    r"""The gradient of the kernel loss is close to its mean, for all residuals at once.

    Let Eqs. 8 and 35 hold, $0 \le s < 1$ and $\|k(x, \cdot)\|_s \le C_k$. With probability
    $1 - 2t/(e^t - t - 1)$, for all $\kappa$, $\sum_r \langle \kappa, \partial_r f_{\bar\theta} \rangle_s
    [\partial_r \ell^k - \partial_r \bar\ell^k] \lesssim C_k^2 (\sqrt{t/N} + t/N) \|\kappa\|_0 \|\kappa\|_s$.
    By Eq. 41 the Hilbert-Schmidt norm of $(M - \bar M) F^s$ bounds the best constant. Its mean is followed
    along $N$, the heat kernel's time and the width, with centres drawn from the nodes. The part `tail` covers
    $t$. The time is `blur` over the square of the grid's degree.
    """
    rng, grid, fine = np.random.default_rng(seed), grid_on(d), fine_grid_on(d)
    network = Network.random(d, [32] * depth, activation, rng)

    def constant(gap: Floats, F: Floats) -> float:
        return float(np.linalg.norm(gap @ F))

    F, gap = tangent(grid, network, s), moment_gap(grid, 0.05, 1000, rng)
    by_samples = [[constant(moment_gap(grid, 0.05, n, rng), F) for _ in range(4)] for n in N]
    by_width = over_widths(lambda f: constant(gap, tangent(grid, f, s)), m, d, depth, activation, rng)
    F, times = tangent(fine, network, s), blur / fine.basis.max_degree**2
    by_kernel = [[constant(moment_gap(fine, time, 1000, rng), F) for _ in range(6)] for time in times]
    C_k = np.array([heat_norm(time, d, s) for time in times])
    return (
        big_o(by_samples, N**-0.5 + 1 / N, along=N, resolution=NOISY, name="samples"),
        big_o(by_kernel, C_k**2, along=C_k, resolution=NOISY, name="kernel"),
        big_o(by_width, 1, along=m, resolution=NOISY, name="width"),
    )


@claim(
    "welper.lemmaC4.tail",
    place="Proof of Lemma C.4",
    uses=["welper.lemmaD4"],
    evaluations=16,
    mutants=[Mutant("no dependence on the kernel", {"C_k**2 * ": ""})],
    t=Real(2.5, 5),
    N=Integer(1, 30, log=True),
    time=Real(0.005, 0.3, log=True),
    d=SPHERES,
    seed=Seed(),
)
def tail(t: float, N: int, time: float, d: int, seed: int) -> Conclusions:
    r"""The probability in Lemma C.4, with the constants that Lemma D.4 gives it.

    $P[\|M - \bar M\| > C_k^2 (\sqrt{8t/N} + 2t/(3N))] \le 2t/(e^t - t - 1)$. It is tested at $s = 0$, where
    $C_k$ is least and the norm largest, for the heat kernel cut off at degree 4, in 120 trials.
    """
    grid = grid_on(d)
    kept = grid.basis.degrees <= 4
    lam = heat_spectrum(d, time)[grid.basis.degrees[kept]]
    centres = uniform(120 * N, d, np.random.default_rng(seed))
    sections, C_k = (grid.basis(centres)[:, kept] * lam).reshape(120, N, -1), np.linalg.norm(lam)
    norms = np.abs(np.linalg.eigvalsh(sections.mT @ sections / N - np.diag(lam**2))).max(axis=1)
    exceeded = norms > C_k**2 * (math.sqrt(8 * t / N) + 2 * t / (3 * N))
    return at_most(probability(exceeded), 2 * t / (math.exp(t) - t - 1))


@claim(
    "welper.lemmaC4.eq41",
    place="Proof of Lemma C.4, Eq. 41",
    evaluations=30,
    mutants=[Mutant("λ for λ² in the mean", {"np.diag(lam**2)": "np.diag(lam)"})],
    s=Real(0, 0.99),
    time=Real(0.01, 1, log=True),
    N=Integer(1, 40),
    activation=SMOOTH,
    d=SPHERES,
    seed=Seed(),
)
def eq41(s: float, time: float, N: int, activation: str, d: int, seed: int) -> Conclusions:
    r"""The gradient gap of the kernel loss equals $\langle \kappa, (M - \bar M) F^s \kappa \rangle$.

    One side comes from the gradients of the two losses, the other from the operators in the harmonics.
    """
    rng, grid, spectrum = np.random.default_rng(seed), grid_on(d), heat_spectrum(d, time)
    network, centres = Network.random(d, [12, 16], activation, rng), uniform(N, d, rng)
    other, residual = pushed(network, 0.5), network(grid.points) - target(grid.points)
    sampled, mean = kernel_loss(centres, spectrum, grid), spectral_loss(spectrum, grid)
    gap = sampled.gradient(network, target) - mean.gradient(network, target)

    kappa, lam = grid.coefficients(residual), spectrum[grid.basis.degrees]
    sections = grid.basis(centres) * lam
    F_kappa = grid.tangent_operator(network, other) @ (grid.sobolev ** (2 * s) * kappa)
    M, M_bar = sections.T @ sections / N, np.diag(lam**2)
    return equal(np.sum(grid.probe(other, residual, s) * gap) + kappa @ M_bar @ F_kappa, kappa @ M @ F_kappa)


@claim(
    "welper.lemmaC4.degree",
    place="Lemma C.4",
    uses=["welper.lemmaC3.corrected"],
    evaluations=6,
    mutants=[Mutant("ReLU", activation=Choice("relu"), s=Real(0.85, 0.99))],
    s=Real(0, 0.99),
    activation=SMOOTH,
    degree=DEGREES,
    seed=Seed(),
)
def bounded_in_degree(s: float, activation: str, degree: Floats, seed: int) -> Conclusions:
    r"""Lemma C.4 holds for rough residuals too.

    For one sample on the circle, the left side stays bounded on $\kappa = 1 + b$ as $K$ grows, where $b$ is
    the worst function of $H^s$ norm 1 in the degrees from 17 to $K$.
    """
    rng, w = np.random.default_rng(seed), grid_on(2).sobolev
    jacobian = sobolev_jacobian(activation, s, degree[-1], rng)
    gradient_gap = (moment_gap(grid_on(2), 0.2, 50, rng)[0] / w**s) @ jacobian[: len(w)]
    moved = jacobian @ gradient_gap
    sides = [abs(moved[0]) + np.linalg.norm(moved[len(w) : 2 * top + 1]) for top in degree]
    return big_o(sides, 1, along=degree, name="degree")
