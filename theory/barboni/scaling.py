"""Section D.1.2: scaling the data enforces Eq. 15 in the fixed dimension d + d'."""

import math
from typing import Any

import numpy as np

from sims.kernels import Kernel
from sims.lifting import Gains, convergence_condition, scaling_matrices, separation, threshold
from sims.support.arrays import Floats
from theory import (
    Array,
    Choice,
    Conclusions,
    Integer,
    Mutant,
    Real,
    Sweep,
    assume,
    at_least,
    at_most,
    big_theta,
    claim,
    equal,
    suffices,
)

PLACE = "Section D.1.2"
KERNELS: dict[str, Any] = {"nu": Choice(2.5, 4.0, math.inf), "kappa_R": Real(0.1, 2, log=True)}


@claim(
    "barboni.scaling",
    place=PLACE,
    uses=["barboni.proposition4.eq26", "barboni.proposition4.largest"],
    evaluations=600,
    mutants=[
        Mutant("1.9 for 4", {"4 * math.sqrt(2 * C)": "1.9 * math.sqrt(2 * C)"}),
        Mutant("√N for N", {"* N / alpha": "* math.sqrt(N) / alpha"}),
        Mutant("α without e^(κR)", {"math.exp(kappa_R) * kernel.beta(N)": "kernel.beta(N)"}),
    ],
    N=Integer(2, 6),
    d=Integer(1, 2),
    d_out=Integer(1, 2),
    x=Array(("N", "d"), -1, 1),
    y=Array(("N", "d_out"), -1, 1),
    stretch=Real(1, 10, log=True),
    **KERNELS,
)
def scaling(
    nu: float, kappa_R: float, N: int, d: int, d_out: int, x: Floats, y: Floats, stretch: float
) -> Conclusions:
    r"""With the scaling matrices, the left side of Eq. 15 is at most $4 \sqrt{2C} e^{3\kappa R} N / \alpha$.

    Let $A = \alpha (\mathrm{Id}, 0)^\top$, $B = \alpha (0, \mathrm{Id})$, $v^0 = 0$, $L(0) \le C$ and
    $\alpha \ge \delta^{-1} e^{\kappa R} \beta$. Then $BA = 0$, Eq. 26 holds, and so does this bound.
    """
    delta = separation(x)
    assume(delta > 1e-6, "distinct inputs")
    kernel = Kernel(nu)
    alpha = stretch * math.exp(kappa_R) * kernel.beta(N) / delta
    A, B = scaling_matrices(alpha, d, d_out)
    loss, C = np.square(x @ (B @ A).T - y).sum() / (2 * N), np.square(y).sum() / (2 * N)
    assume(C > 1e-12, "something to learn", ours=True)
    condition = convergence_condition(kernel, Gains.of(A, B), N, delta, loss, kappa_R / kernel.kappa)
    return (
        equal(loss, C, name="BA = 0"),
        at_least(condition.floor, 1 / 2, name="Eq. 26"),
        at_most(condition.lhs, 4 * math.sqrt(2 * C) * math.exp(3 * kappa_R) * N / alpha, name="Eq. 15"),
    )


@claim(
    "barboni.scaling.threshold",
    place=PLACE,
    uses=["barboni.scaling"],
    mutants=[
        Mutant("a left side of order α⁻²", {"1 / alpha": "1 / alpha**2"}),
        Mutant("√N for N", {"betas / delta + N": "betas / delta + N**0.5"}),
        Mutant("δ^(−3/4)", {"betas / delta": "betas / delta**0.75"}),
    ],
    loss=Real(0.01, 2, log=True),
    crowding=Choice(0.0, 0.5, 2.0, 3.0),
    N=Sweep(1e8, 1e12, integer=True),
    alpha=Sweep(1e2, 1e6),
    **KERNELS,
)
def least_scale(
    nu: float, kappa_R: float, loss: float, crowding: float, N: Floats, alpha: Floats
) -> Conclusions:
    r"""The left side of Eq. 15 falls like $1/\alpha$, and $\alpha \gtrsim \beta / \delta + N$ satisfies it.

    The least $\alpha$ is found by bisection as $N$ grows with $\delta = N^{-crowding}$, so that either term
    can be the larger. Gershgorin's bound stands for $\lambda$.
    """
    kernel, delta = Kernel(nu), N**-crowding
    R = kappa_R / kernel.kappa

    def left_side(scale: float, size: int, gap: float) -> float:
        return convergence_condition(kernel, Gains(scale, scale, scale), size, gap, loss, R).lhs

    def least(size: int, gap: float) -> float:
        return threshold(lambda scale: left_side(scale, size, gap) <= R)

    betas = np.array([kernel.beta(size) for size in N])
    return (
        big_theta([left_side(scale, 8, 1) for scale in alpha], 1 / alpha, along=alpha, name="left side"),
        suffices(betas / delta + N, list(map(least, N, delta)), along=N, name="least scale"),
    )
