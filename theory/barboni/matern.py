"""Section D.3, the Matérn kernel: moments of its frequencies, derivatives at zero and decay."""

import math
from typing import Any

import numpy as np

from sims.kernels import Kernel, matern
from sims.kernels.spectral import truncated_moments
from sims.support.arrays import Floats
from theory import Choice, Conclusions, Integer, Mutant, Real, Sweep, assume, at_most, big_o, claim, equal

PLACE = "Section D.3, Matérn kernel"
MOMENTS: dict[str, Any] = {
    "nu": Choice(1.0, 2.0, 2.5, 4.0, 4.25, 8.0),
    "l": Choice(2, 4, 5, 8),
    "q": Choice(1, 5),
    "log_cut_off": Sweep(1e2, 1e5),
}


@claim(
    "barboni.matern.moments",
    place=PLACE,
    expected="refuted",
    grade="misprint",
    why="At ν = l/2 the moment diverges logarithmically. The inequality should be strict, and the paper uses "
    "only the strict form.",
    evaluations=48,
    **MOMENTS,
)
def moments(nu: float, l: int, q: int, log_cut_off: Floats) -> Conclusions:
    r"""The Matérn frequencies have moments of order $l$ as soon as $\nu \ge l/2$.

    The mean of $|\omega_1|^l$ over $\|\omega\| \le T$, by quadrature, stays bounded as $\log T$ grows.
    """
    assume(nu >= l / 2)
    return big_o(truncated_moments(nu, q, l, log_cut_off)[0], np.ones_like(log_cut_off), along=log_cut_off)


@claim(
    "barboni.matern.moments.corrected",
    place=PLACE,
    evaluations=48,
    slips=[
        "Section D.3 opens with ν > 8, where section D.2 asks for ν > 4. The latter is the exact threshold."
    ],
    mutants=[
        Mutant("ν ≥ l/2", {"nu > l / 2": "nu >= l / 2"}),
        Mutant("a moment that grows with q", {"on_the_line[-1]": "on_the_line[-1] * q**0.01"}),
    ],
    **MOMENTS,
)
def moments_corrected(nu: float, l: int, q: int, log_cut_off: Floats) -> Conclusions:
    r"""The Matérn frequencies have moments of order $l$ when $\nu > l/2$, the same for every $q$.

    The mean of $|\omega_1|^l$ over $\|\omega\| \le T$ stays bounded as $\log T$ grows, and settles at its
    value for $q = 1$. So Assumption 4 holds for $\nu > 4$.
    """
    assume(nu > l / 2)
    moment, error = truncated_moments(nu, q, l, log_cut_off)
    on_the_line, line_error = truncated_moments(nu, 1, l, log_cut_off)
    return (
        big_o(moment, np.ones_like(log_cut_off), along=log_cut_off, name="finite"),
        equal(moment[-1], on_the_line[-1], error=error + line_error, name="independent of q"),
    )


def derivatives_at_zero(nu: float) -> tuple[float, float]:
    """k''(0) and k''''(0), by central differences of the Bessel form with digits to spare."""
    import mpmath

    with mpmath.workdps(200):
        order, h = mpmath.mpf(nu), mpmath.mpf(10) ** -40
        k1, k2 = (
            2 ** (1 - order) / mpmath.gamma(order) * x**order * mpmath.besselk(order, x)
            for x in (mpmath.sqrt(2 * order) * h, mpmath.sqrt(2 * order) * 2 * h)
        )
        return float((2 * k1 - 2) / h**2), float((2 * k2 - 8 * k1 + 6) / h**4)


@claim(
    "barboni.matern.derivatives",
    place=PLACE,
    expected="refuted",
    grade="misprint",
    why="A kernel is greatest at 0, so k''(0) is negative: it is −ν/(ν−1). "
    "The printed k''''(0) and κ are right.",
    evaluations=30,
    p=Integer(2, 20),
)
def derivatives(p: int) -> Conclusions:
    r"""For $\nu > 2$ the Matérn kernel has $k''(0) = \nu / (\nu - 1)$.

    At $\nu = p + 1/2$ the kernel is $e^{-x} \sum_j c_j x^j$ with $x = \sqrt{2\nu}\, r$ and
    $c_j = 2^j \binom pj (2p - j)! / (2p)!$, so that $k''(0) = 2\nu (c_0 - 2c_1 + 2c_2)$.
    """
    nu = p + 1 / 2
    c = [2**j * math.comb(p, j) / math.perm(2 * p, j) for j in range(3)]
    return equal(2 * nu * (c[0] - 2 * c[1] + 2 * c[2]), nu / (nu - 1))


@claim(
    "barboni.matern.derivatives.corrected",
    place=PLACE,
    uses=["barboni.property4"],
    evaluations=20,
    mutants=[
        Mutant("the printed sign", {"-nu / (nu - 1)": "nu / (nu - 1)"}),
        Mutant(
            "ν − 1 for ν − 2", {"k4 = 3 * nu ** 2 / ((nu - 1) * (nu - 2))": "k4 = 3 * nu**2 / (nu - 1) ** 2"}
        ),
    ],
    nu=Real(2.25, 40, log=True),
)
def derivatives_corrected(nu: float) -> Conclusions:
    r"""For $\nu > 2$, $k''(0) = -\nu/(\nu-1)$ and $k^{(4)}(0) = 3\nu^2 / ((\nu-1)(\nu-2))$.

    So Property 4 gives the printed $\kappa$. The other route is finite differences at 200 digits.
    """
    second, fourth = derivatives_at_zero(nu)
    k4 = 3 * nu**2 / ((nu - 1) * (nu - 2))
    return (
        equal(second, -nu / (nu - 1), name="second"),
        equal(fourth, k4, name="fourth"),
        equal(Kernel(nu).kappa, 1 + math.sqrt(nu / (nu - 1)) + math.sqrt(k4), name="kappa"),
    )


@claim(
    "barboni.matern.decay",
    place=PLACE,
    evaluations=1000,
    mutants=[
        Mutant("the exact rate, H = 1/√(2ν)", {"H = 1": "H = 1 / math.sqrt(2 * nu)"}),
        Mutant(
            "G smaller by 5%", {"G = (1 - 1 / (2 * nu)) ** (-nu)": "G = 0.95 * (1 - 1 / (2 * nu)) ** (-nu)"}
        ),
        Mutant("β without G", {"math.log(2 * G * N)": "math.log(2 * N)"}),
    ],
    nu=Real(0.6, 200, log=True),
    r=Real(1e-2, 100, log=True),
    N=Integer(1, 10**6, log=True),
)
def decay(nu: float, r: float, N: int) -> Conclusions:
    r"""The Matérn kernel decays exponentially, and so satisfies Assumption 3.

    There are $G$ and $H$ with $|k(r)| \le G e^{-r/H}$, and then $k \le 1/2N$ beyond $\beta = H \log 2GN$. The
    paper names no constants. Ours are $H = 1$ and $G = (1 - 1/2\nu)^{-\nu}$, which need $\nu > 1/2$.
    """
    H = 1
    G = (1 - 1 / (2 * nu)) ** (-nu)
    return (
        at_most(matern(r, nu), G * math.exp(-r / H), name="decay"),
        at_most(matern(H * math.log(2 * G * N), nu), 1 / (2 * N), name="beta"),
    )
