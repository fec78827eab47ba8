"""Propositions 1 and 4 and Remark 7: the lifting dimension from which on Eq. 15 is satisfied."""

import math
from typing import Any

import numpy as np

from sims.kernels import Kernel, gaussian
from sims.lifting import Gains, convergence_condition, threshold
from sims.support.arrays import Floats
from theory import (
    Choice,
    Conclusions,
    Integer,
    Mutant,
    Real,
    Sweep,
    at_least,
    big_o,
    big_theta,
    claim,
    equal,
    note,
    suffices,
)

PROBLEMS: dict[str, Any] = {
    "d": Integer(1, 3),
    "loss": Real(0.01, 2, log=True),
    "kappa_R": Real(0.1, 1, log=True),
}
"""Eq. 15 sees the data only through N, δ and the initial loss, which bounded data keep bounded."""

SWEEPS: dict[str, Any] = {"N": Sweep(1e8, 1e12, integer=True), "delta": Sweep(1e-6, 1e-10)}


def least_q(
    kernel: Kernel, d: int, N: int, delta: float, loss: float, R: float, R0: float = 0, widening: float = 0
) -> float:
    r"""The least $q$ that meets Eq. 15 when $\|v^0\| \le R_0$, for the kernel widened by $q^{widening}$."""

    def is_enough(size: float) -> bool:
        q = math.ceil(size)
        k_q = Kernel(kernel.nu, kernel.sigma / q**widening)
        return convergence_condition(k_q, Gains.lifted(q, d), N, delta, loss, R, R0, kappa=kernel.kappa).met

    return threshold(is_enough, d)


@claim(
    "barboni.proposition4",
    place="Proposition 4",
    uses=["barboni.proposition4.eq28", "barboni.proposition4.output", "barboni.lift.product.corrected"],
    mutants=[
        Mutant("N³", {"N ** 4.0": "N**3.0"}),
        Mutant("δ⁻³", {"(beta / delta) ** power": "(beta / delta) ** (0.75 * power)"}),
        Mutant("β taken at q = 1", {"4 / (1 - 4 * widening)": "4"}),
    ],
    nu=Choice(2.5, 4.0, math.inf),
    widening=Real(0, 0.1),
    kappa_R0=Real(0, 1),
    **PROBLEMS,
    **SWEEPS,
)
def proposition4(
    nu: float, widening: float, kappa_R0: float, d: int, loss: float, kappa_R: float, N: Floats, delta: Floats
) -> Conclusions:
    r"""Lifting to a high enough dimension enforces the convergence condition.

    Let $\kappa$ not depend on $q$, $\beta_{q,N} = o(q^{1/4})$, $\|v^0\| \le R_0 q^{-1/4}$, and the data be
    bounded. For each $R$ there is $C$ such that Eq. 15 holds with $A_q$ and $B_q$ once $q \ge C N^4$ and
    $q \ge C \delta^{-4} \beta_{q,N}^4$.

    The kernels widen like $q^w$, so that the second condition reads
    $q \gtrsim (\beta_{1,N} / \delta)^{4/(1-4w)}$. The least $q$ is found by bisection as $N$ grows with
    $\delta = 1$, and as $\delta$ falls with $N = 8$. Gershgorin's bound stands for $\lambda$, which can only
    raise that $q$. Eq. 15 itself is reconstructed from this proof. Bounded data cannot keep $\delta = 1$ as
    $N$ grows, so the first sweep asks more than the proposition does.
    """
    kernel = Kernel(nu)
    R, R0 = kappa_R / kernel.kappa, kappa_R0 / kernel.kappa
    power, beta = 4 / (1 - 4 * widening), kernel.beta(8)
    for_N = [least_q(kernel, d, size, 1, loss, R, R0, widening) for size in N]
    for_delta = [least_q(kernel, d, 8, gap, loss, R, R0, widening) for gap in delta]
    betas = np.array([kernel.beta(size) for size in N])
    note(N=N, least_q_for_N=for_N, delta=delta, least_q_for_delta=for_delta)
    return (
        suffices(np.maximum(N**4.0, betas**power), for_N, along=N, name="N grows"),
        suffices(np.maximum(8**4, (beta / delta) ** power), for_delta, along=delta, name="delta falls"),
    )


@claim(
    "barboni.proposition1",
    place="Proposition 1, proved in section D.1.1",
    source="reconstructed",
    uses=["barboni.proposition4", "barboni.matern.decay", "barboni.matern.derivatives.corrected"],
    mutants=[
        Mutant("N³", {"N ** 4.0": "N**3.0"}),
        Mutant("δ⁻³", {"(np.log(N) / delta) ** 4": "np.log(N) ** 4 / delta**3"}),
    ],
    nu=Real(2.1, 20, log=True),
    crowding=Choice(0.0, 0.5, 2.0, 3.0),
    N=SWEEPS["N"],
    **PROBLEMS,
)
def proposition1(nu: float, crowding: float, d: int, loss: float, kappa_R: float, N: Floats) -> Conclusions:
    r"""For a Matérn kernel with $\nu > 2$, $q \gtrsim N^4 + \delta^{-4} \log^4 N$ satisfies Eq. 15.

    The least $q$ is found by bisection as $N$ grows with $\delta = N^{-crowding}$, so that either term can
    be the larger. Gershgorin's bound stands for $\lambda$.
    """
    kernel, delta = Kernel(nu), N**-crowding
    needed = [least_q(kernel, d, *data, loss, kappa_R / kernel.kappa) for data in zip(N, delta, strict=True)]
    return suffices(N**4.0 + (np.log(N) / delta) ** 4, needed, along=N)


@claim(
    "barboni.proposition4.two_points",
    place="Proposition 4",
    source="ours",
    mutants=[Mutant("δ⁻⁴", {"-8 / 3": "-4"}), Mutant("δ⁻²", {"-8 / 3": "-2"})],
    nu=Choice(2.5, 4.0, math.inf),
    delta=SWEEPS["delta"],
    **PROBLEMS,
)
def two_points(nu: float, d: int, loss: float, kappa_R: float, delta: Floats) -> Conclusions:
    r"""The factor $\delta^{-4}$ is not sharp: for two points Eq. 15 needs only $q \simeq \delta^{-8/3}$.

    The proof asks for $\lambda \ge 1/2$, but a large $q$ also pays for a small $\lambda$. With $N = 2$ it is
    exactly $1 - k(s) \simeq s^2$ at the lifted separation $s \simeq q^{1/4} \delta$, and Eq. 15 asks for
    $q^{1/4} \lambda \gtrsim 1$.
    """
    kernel = Kernel(nu)
    needed = [least_q(kernel, d, 2, gap, loss, kappa_R / kernel.kappa) for gap in delta]
    return big_theta(needed, delta ** (-8 / 3), along=delta)


@claim(
    "barboni.remark7",
    place="Remark 7",
    uses=["barboni.proposition4"],
    evaluations=4,
    mutants=[Mutant("a radius that shrinks with N", {"R = kappa_R": "R = size**-0.1 * kappa_R"})],
    crowding=Choice(0.5, 3.0),
    N=SWEEPS["N"],
    **PROBLEMS,
)
def remark7(crowding: float, d: int, loss: float, kappa_R: float, N: Floats) -> Conclusions:
    r"""Optimising the radius $R$ gains only a constant factor in $q$.

    For the Gaussian kernel and $\delta = N^{-crowding}$, the least $q$ at a fixed $R$ is divided by the least
    over radii from $10^{-3}/\kappa$ to $1/\kappa$. The ratio stays bounded as $N$ grows, whether $N$ or
    $\delta$ is what binds.
    """
    kernel, gains = gaussian(), []
    for size in N:
        R = kappa_R / kernel.kappa
        radii = [R, *np.geomspace(1e-3, 1, 7) / kernel.kappa]
        needed = [least_q(kernel, d, size, size**-crowding, loss, radius) for radius in radii]
        gains.append(needed[0] / min(needed))
    return big_o(gains, 1, along=N)


@claim(
    "barboni.remark7.radius",
    place="Remark 7",
    evaluations=300,
    mutants=[
        Mutant("R = 1/κ", {"1 / (3 * kernel.kappa)": "1 / kernel.kappa"}),
        Mutant("R = 1/4κ", {"1 / (3 *": "1 / (4 *"}),
    ],
    nu=Choice(2.5, 4.0, math.inf),
    sigma=Real(0.3, 3, log=True),
    R=Real(1e-3, 1, log=True),
)
def radius(nu: float, sigma: float, R: float) -> Conclusions:
    r"""The factor $e^{3\kappa R} / R$ that the remark would minimise is least at $R = 1/3\kappa$.

    Its value there is $3e\kappa$. It is read off Eq. 15 for one point, unit matrices and a loss of $1/8$.
    """
    kernel = Kernel(nu, sigma)
    best, other = (
        convergence_condition(kernel, Gains(1, 1, 1), 1, math.inf, 1 / 8, radius).lhs / radius
        for radius in (1 / (3 * kernel.kappa), R)
    )
    return at_least(other, best, name="least"), equal(best, 3 * math.e * kernel.kappa, name="value")
