"""Theorem 2.3: gradient descent on the kernel loss."""

import math

import numpy as np

from sims import ntk
from sims.networks import Network, spectral_loss
from sims.sphere import angle_between, heat_norm
from sims.support.arrays import Floats
from theory import (
    Array,
    Choice,
    Conclusions,
    Mutant,
    Real,
    Seed,
    Sweep,
    big_o,
    claim,
    equal,
    note,
    untestable,
)
from theory.welper.network_instances import NOISY, SPHERES, drawn_loss, grid_on, heat_spectrum, over_widths
from theory.welper.training_runs import gradient_gap, stays_smooth


def needed_sizes(s: float, d: int) -> tuple[float, float, float]:
    """With all constants 1: the heat kernel's time for Δ < 1, and N/τ for the printed and least C_k."""
    L = (1 + math.sqrt(2)) ** (2 / s)  # solves 2 L^(-s/2) + L^(-s) = 1, which is Δ at the best N/τ
    t = L**-2
    return t, t ** (2 * (-s - d + 1.5)) * L**s, heat_norm(t, d, s) ** 4 * L**s


@claim(
    "welper.theorem2_3",
    place="Theorem 2.3",
    uses=[
        "welper.theoremA1",
        "welper.lemmaC5",
        "welper.theorem2_3.sharp_form",
        "welper.eq26",
        "welper.eq28",
        "welper.eq29",
    ],
    expected="inconclusive",
    kind="rate",
    why="No run of a feasible size is known to meet the condition on the error. The learning rates are those "
    "of Theorem 2.2. The argument against the largest of them (docs/networks.md) may carry over, but no "
    "instance has been worked out.",
    slips=[
        "The proof lacks a square on one norm of κ^k.",
        "The probability lacks the depth and the term e^(-m) that Theorem 2.2 has.",
        "L is both the depth and the kernel's level.",
    ],
)
def theorem2_3() -> Conclusions:
    r"""Descent on the kernel loss converges exponentially, to a floor whose Δ is free of the width.

    The conclusion is that of Theorem 2.2, under Eqs. 16 and 17 and with
    $\Delta \sim C_k^2 (\tau_N/N)^{1/2} + C_k^{-2} (N/\tau_N)^{1/2} L^{-s} + L^{-s}$.
    The sizes are computed for the heat kernel on $S^2$, at $s = 1/4$ and at the end $s = 1/2$ of its range.
    """
    (t, printed, least), (_, _, best) = needed_sizes(0.25, 3), needed_sizes(0.5, 3)
    note(time=t, samples_printed=printed, samples_least=least, samples_at_half=best)
    return untestable(
        f"with all constants 1 and s = 1/4, Δ < 1 takes t < {t:.1e} and N/τ > {printed:.1e} ({least:.1e} "
        f"with the least C_k, and {best:.1e} as s tends to 1/2); the width must grow as for Theorem 2.2"
    )


@claim(
    "welper.theorem2_3.smoothness",
    place="Theorem 2.3",
    source="ours",
    evaluations=6,
    mutants=[Mutant("γ = 3/|H|", {"speed=0.25": "speed=3"})],
    s=Real(0.01, 0.49),
    activation=Choice("quintic", "gelu", "tanh"),
    d=SPHERES,
    m=Sweep(24, 192, points=7, integer=True),
    seed=Seed(),
)
def smoothness(s: float, activation: str, d: int, m: Floats, seed: int) -> Conclusions:
    r"""On real runs with the kernel loss, the $H^s$ error stays bounded, also when over-parametrised.

    At $\gamma = 1/(4\|H\|)$ and for an initial residual of degree 6, the least $C$ with
    $\|\kappa^n\|_s^2 \le C \|\kappa^0\|_s^2$ over 16 steps with 20 centres does not grow with the width.
    For a smooth target, over 128 steps with 400 centres, it is 1, as section 2.3 has it.
    """
    return stays_smooth("kernel", 20, s, activation, d, m, seed, speed=0.25)


@claim(
    "welper.theorem2_3.gradient_gap",
    place="Theorem 2.3",
    source="ours",
    evaluations=4,
    mutants=[
        Mutant("a gap that grows like √m", {"big_o(by_width": "big_o(by_width * m[:, None] ** 0.5"}),
        Mutant("1/N", {"N**-0.5": "1 / N"}),
    ],
    activation=Choice("gelu", "tanh"),
    d=SPHERES,
    m=Sweep(64, 512, points=6, integer=True),
    N=Sweep(32, 4096, points=8, integer=True),
    seed=Seed(),
)
def kernel_gap(activation: str, d: int, m: Floats, N: Floats, seed: int) -> Conclusions:
    r"""On real runs, the gradient gap of the kernel loss falls like $N^{-1/2}$ and is free of the width.

    The gap is to the gradient of the expected kernel loss. It is the largest at three iterates of a run of 12
    steps, relative to the $L_2$ error. Along the width the same 10 centres serve every network. Narrower
    networks than these saturate, which lowers their gap.
    """
    rng, mean = np.random.default_rng(seed), spectral_loss(heat_spectrum(d, 0.05), grid_on(d))
    network, loss = Network.random(d, [16, 16], activation, rng), drawn_loss("kernel", d, 10, rng)
    by_samples = [[gradient_gap(network, drawn_loss("kernel", d, n, rng), mean) for _ in range(8)] for n in N]
    by_width = over_widths(lambda f: gradient_gap(f, loss, mean), m, d, 2, activation, rng, 4)
    note(samples=N, gap=np.mean(by_samples, axis=1), width=m, gap_by_width=by_width.mean(axis=1))
    return (
        big_o(by_samples, N**-0.5, along=N, resolution=NOISY, name="samples"),
        big_o(by_width, 1, along=m, resolution=NOISY, name="width"),
    )


@claim(
    "welper.theorem2_3.sharp_form",
    place="Proof of Theorem 2.3, coercivity",
    evaluations=20,
    mutants=[
        Mutant("λ̄ for λ̄²", {"lam_bar**2 * mu": "lam_bar * mu"}),
        Mutant("λ̄² for λ̄⁴", {"lam_bar**4": "lam_bar**2"}),
    ],
    slips=[
        "Theorem A.1 builds H from the adjoint of its own inner product, which multiplies μ by λ̄² in the ♯ "
        "product. The proof writes H for both operators; either is coercive if the other is."
    ],
    v=Array(7, -1, 1),
    time=Real(0.01, 0.3, log=True),
)
def sharp_form(v: Floats, time: float) -> Conclusions:
    r"""In the $\sharp$ product, $\langle v, Hv \rangle_\sharp = \sum \bar\lambda_l^2 \mu_l v_{lj}^2$.

    Here $H$ is the integral operator of Eq. 11. The form that Theorem A.1 needs,
    $\sum_r \langle v, \partial_r f \rangle_\sharp^2$, has $\bar\lambda_l^4$ instead. The left sides are
    integrated on the circle at infinite width, for GELU at depth 2 and the heat kernel.
    """
    grid = grid_on(2)
    degrees, analysis = grid.basis.degrees[: len(v)], grid.analysis[: len(v)]
    lam, spectrum = heat_spectrum(2, time)[degrees], ntk.eigenvalues("gelu", 2, 2, len(grid.points))
    lam_bar, mu = np.where(lam >= math.exp(-1), lam, 1), spectrum[degrees]
    plain, sharp = v @ analysis, (lam_bar**2 * v) @ analysis
    kernel = ntk.kernel("gelu", 2, angle_between(grid.points[:, None], grid.points))
    aliased = np.abs(spectrum[-len(v) :]).max() * (v @ v)
    return (
        equal(sharp @ kernel @ plain, np.sum(lam_bar**2 * mu * v**2), error=aliased, name="Eq. 11"),
        equal(sharp @ kernel @ sharp, np.sum(lam_bar**4 * mu * v**2), error=aliased, name="Theorem A.1"),
    )
