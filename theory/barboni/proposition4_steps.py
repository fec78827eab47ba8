"""The proof of Proposition 4: Eq. 25 to Eq. 28."""

import math
from typing import Any

import numpy as np

from sims.flows import KernelControl, Problem, solve
from sims.kernels import Kernel
from sims.lifting import Gains, convergence_condition, lifting_matrices, reduced_lifting_matrices, separation
from sims.support.arrays import Floats
from theory import Array, Choice, Conclusions, Integer, Mutant, Real, assume, at_least, at_most, claim

KERNELS: dict[str, Any] = {"nu": Choice(2.5, 4.0, math.inf), "sigma": Real(0.1, 3, log=True)}
POINTS: dict[str, Any] = {"N": Integer(2, 8), "q": Integer(1, 4), "z": Array(("N", "q"), -1, 1)}


@claim(
    "barboni.proposition4.floor",
    place="Proposition 4, first line of the proof",
    evaluations=2000,
    mutants=[Mutant("d for 2d", {"q - 2 * d": "q - d"}), Mutant("1.8 d for 2d", {"2 * d": "1.8 * d"})],
    q=Integer(1, 3000, log=True),
    d=Integer(1, 100, log=True),
)
def floor(q: int, d: int) -> Conclusions:
    r"""$d^2 \lfloor q/d \rfloor^2 \ge q (q - 2d)$."""
    return at_least(d**2 * (q // d) ** 2, q * (q - 2 * d))


@claim(
    "barboni.proposition4.eq25",
    place="Eq. 25",
    uses=["barboni.proposition4.floor", "barboni.lift.singular"],
    evaluations=4000,
    mutants=[
        Mutant("d for 2d", {"2 * d +": "d +"}),
        Mutant("no 2d", {"2 * d +": ""}),
        Mutant("3κ for 4κ", {"-4 * kappa_rho": "-3 * kappa_rho"}),
    ],
    d=Integer(1, 8),
    beta=Real(0.1, 3, log=True),
    delta=Real(0.3, 1, log=True),
    kappa_rho=Real(0, 1),
    q=Integer(1, 3000, log=True),
)
def eq25(d: int, beta: float, delta: float, kappa_rho: float, q: int) -> Conclusions:
    r"""A high enough lift keeps the points $\beta$ apart along the flow.

    With $\rho = R + R_0$, if $q \ge 2d + d^2 \beta^4 / (\delta^4 e^{-4\kappa\rho})$ then
    $\sigma_{\min}(A_q)\, \delta e^{-\kappa\rho} \ge \beta$.
    """
    assume(q >= 2 * d + d**2 * beta**4 / (delta**4 * math.exp(-4 * kappa_rho)))
    return at_least(q**-0.25 * math.sqrt(q // d) * delta * math.exp(-kappa_rho), beta)


@claim(
    "barboni.proposition4.eq26",
    place="Eq. 26",
    evaluations=600,
    mutants=[
        Mutant(
            "the printed Gaussian β",
            {"kernel.beta(N)": "2 / sigma**2 * math.sqrt(math.log(2 * N))"},
            nu=Choice(math.inf),
        ),
        Mutant("3N for 2N", {"(2 * N)": "(3 * N)"}),
    ],
    stretch=Real(1, 2),
    **KERNELS,
    **POINTS,
)
def eq26(nu: float, sigma: float, N: int, q: int, z: Floats, stretch: float) -> Conclusions:
    r"""Points that are $\beta_{q,N}$ apart have $\lambda_{\min}(\mathbb K) \ge 1 - (N-1)/2N \ge 1/2$.

    The points are scaled until their separation is `stretch` times the least admissible $\beta$.
    """
    assume(separation(z) > 1e-6, "distinct points")
    kernel = Kernel(nu, sigma)
    apart = z * (stretch * kernel.beta(N) / separation(z))
    return at_least(kernel.spectrum(apart)[0], 1 - (N - 1) / (2 * N))


@claim(
    "barboni.proposition4.largest",
    place="Proposition 4, after Eq. 26",
    evaluations=600,
    mutants=[
        Mutant("√N", {"[-1], N": "[-1], math.sqrt(N)"}),
        Mutant("0.99 N", {"[-1], N": "[-1], 0.99 * N"}),
    ],
    **KERNELS,
    **POINTS,
)
def largest(nu: float, sigma: float, N: int, q: int, z: Floats) -> Conclusions:
    r"""A kernel with $k(0) = 1$ has $\Lambda \le N$, with equality when the points coincide."""
    return at_most(Kernel(nu, sigma).spectrum(z)[-1], N)


@claim(
    "barboni.proposition4.output",
    place="Proposition 4, the initial loss",
    uses=["barboni.lift.singular", "barboni.lift.product.corrected"],
    evaluations=200,
    mutants=[
        Mutant("a control of norm R₀", {"R0 * q ** (-0.25)": "R0"}),
        Mutant("half the drift", {"kernel.kappa * v.norm()": "kernel.kappa * v.norm() / 2"}),
        Mutant("half the term in R₀", {"kernel.kappa * R0": "kernel.kappa * R0 / 2"}),
    ],
    q=Integer(2, 64, log=True),
    R0=Real(0.01, 1, log=True),
    x=Array(2, -1, 1),
    offsets=Array((2, 2), -1, 1),
    angles=Array(2, -1, 1),
    **KERNELS,
)
def output(
    nu: float, sigma: float, q: int, R0: float, x: Floats, offsets: Floats, angles: Floats
) -> Conclusions:
    r"""A control of norm $R_0 q^{-1/4}$ keeps the output bounded for every $q$.

    $\|z_1 - A_q x\| \le \kappa \|v^0\|$, and so $\|F(v^0, x)\| \le \|B_q A_q\| \|x\| + \kappa R_0$. The flow
    is solved for $d = 2$, $d' = 1$ and a sum of two representers near $A_q x$.
    """
    kernel, (A, B), plane = Kernel(nu, sigma), lifting_matrices(q, 2, 1), np.eye(2, q)
    shape = KernelControl(
        kernel, A @ x + offsets @ plane, np.stack([np.cos(angles), np.sin(angles)], 1) @ plane
    )
    v = R0 * q**-0.25 / shape.norm() * shape
    flow = solve(Problem(A, B, [x], [[0]]), v)
    z1, error = flow.z.end[0], flow.error.state
    bound = np.linalg.norm(B @ A, 2) * np.linalg.norm(x) + kernel.kappa * R0
    return (
        at_most(np.linalg.norm(z1 - A @ x), kernel.kappa * v.norm(), error=error, name="drift"),
        at_most(np.linalg.norm(B @ z1), bound, error=q**0.25 * error, name="output"),
    )


@claim(
    "barboni.proposition4.eq28",
    place="Eq. 28",
    uses=["barboni.proposition4.eq25", "barboni.proposition4.eq26", "barboni.proposition4.largest"],
    evaluations=600,
    slips=[
        "The display before Eq. 28, and the one in section D.1.2, have e^(−κR) inside λ where Eq. 26 has "
        "e^(+κR). The former also has L(0) for L(v⁰)."
    ],
    mutants=[
        Mutant("2⁵ for 2¹⁰", {"2 ** 10": "2**5"}),
        Mutant("11κ for 12κ", {"12 * kappa_rho": "11 * kappa_rho"}),
        Mutant("without Eq. 25", {"max(separated, contracting)": "max(d, contracting)"}),
    ],
    d=Integer(1, 4),
    N=Integer(2, 1000, log=True),
    delta=Real(1e-6, 1, log=True),
    C=Real(0.01, 10, log=True),
    kappa_rho=Real(0.01, 4),
    share=Real(0.1, 1),
    **KERNELS,
)
def eq28(
    nu: float, sigma: float, d: int, N: int, delta: float, C: float, kappa_rho: float, share: float
) -> Conclusions:
    r"""Eq. 25 and $q \ge 2^{10} C^2 e^{12\kappa(R + R_0)} R^{-4} N^4$ give Eq. 15 when $L(v^0) \le C$.

    Eq. 15 is evaluated at the least such $q$, with $L(v^0) = C$, $R$ = `share` $\cdot (R + R_0)$ and
    Gershgorin's bound for $\lambda$.
    """
    kernel = Kernel(nu, sigma)
    rho = kappa_rho / kernel.kappa
    R = share * rho
    separated = 2 * d + d**2 * (kernel.beta(N) / delta) ** 4 * math.exp(4 * kappa_rho)
    contracting = 2**10 * C**2 * math.exp(12 * kappa_rho) * N**4 / R**4
    gains = Gains.of(*reduced_lifting_matrices(math.ceil(max(separated, contracting)), d, 1))
    return at_most(convergence_condition(kernel, gains, N, delta, C, R, rho - R).lhs, R)
