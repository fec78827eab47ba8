r"""Section D.3, the Gaussian kernel $k(r) = e^{-\sigma^2 r^2 / 2}$."""

import math
from typing import Any

import numpy as np

from sims.kernels import gaussian
from sims.kernels.spectral import plane_wave, radial_integral
from sims.support.arrays import Floats
from theory import Array, Conclusions, Integer, Mutant, Real, assume, at_most, claim, equal

FIELDS: dict[str, Any] = {"sigma": Real(0.1, 10, log=True), "c": Array(3, -1, 1), "t": Array(3, -2, 2)}
DISTANCES: dict[str, Any] = {
    "sigma": Real(0.1, 10, log=True),
    "N": Integer(1, 1000, log=True),
    "stretch": Real(1, 3),
}


def derivative_sizes(sigma: float, c: Floats, t: Floats) -> list[float]:
    r"""$|v|$, $|v'|$ and $|v''|$ at the three points $t / \sigma$, over $\|v\|_V$, on the line.

    $v$ combines $k$, $-k'/\sigma$ and $k''/\sigma^2$ with coefficients $c$; these are Hermite functions.
    """
    squared_norm = (c[0] - c[2]) ** 2 + c[1] ** 2 + 2 * c[2] ** 2
    assume(squared_norm > 1e-12, "v is not zero", ours=True)
    sizes = []
    for n in range(3):
        s = t[n]
        hermite = [1, s, s**2 - 1, s**3 - 3 * s, s**4 - 6 * s**2 + 3]
        polynomial = c[0] * hermite[n] + c[1] * hermite[n + 1] + c[2] * hermite[n + 2]
        sizes.append(sigma**n * abs(polynomial) * math.exp(-(s**2) / 2) / math.sqrt(squared_norm))
    return sizes


@claim(
    "barboni.gauss.kappa",
    place="Section D.3, Gaussian kernel",
    uses=["barboni.property4"],
    expected="refuted",
    grade="unstated condition",
    why="The paragraph allows any σ > 0, but 2 + √3 is Property 4's constant at σ = 1, valid for σ ≤ 1. "
    "In general κ = 1 + σ + √3 σ².",
    evaluations=1500,
    **FIELDS,
)
def kappa(sigma: float, c: Floats, t: Floats) -> Conclusions:
    r"""The Gaussian kernel is admissible with $\kappa = 2 + \sqrt 3$.

    For $\sigma > 0$, every $v$ in the RKHS has $\|D^2 v\|_\infty \le \kappa \|v\|_V$. This is the least that
    Assumption 1 asks for, whether it bounds three norms one by one or their sum.
    """
    return at_most(derivative_sizes(sigma, c, t)[2], 2 + math.sqrt(3))


@claim(
    "barboni.gauss.kappa.corrected",
    place="Section D.3, Gaussian kernel",
    uses=["barboni.property4"],
    evaluations=2000,
    mutants=[
        Mutant("the value at σ = 1", {"1 + sigma + math.sqrt(3) * sigma ** 2": "2 + math.sqrt(3)"}),
        Mutant("1.5 for √3", {"math.sqrt(3)": "1.5"}),
        Mutant("σ read as a variance", {"math.sqrt(3) * sigma ** 2": "math.sqrt(3) * sigma"}),
    ],
    **FIELDS,
)
def kappa_corrected(sigma: float, c: Floats, t: Floats) -> Conclusions:
    r"""The Gaussian kernel is admissible with $\kappa = 1 + \sigma + \sqrt 3 \sigma^2$.

    Every $v$ in the RKHS has $\|v\|_\infty + \|Dv\|_\infty + \|D^2 v\|_\infty \le \kappa \|v\|_V$. The fields
    tried are the combinations of the three that attain one bound each.
    """
    return at_most(sum(derivative_sizes(sigma, c, t)), 1 + sigma + math.sqrt(3) * sigma**2)


def decayed(sigma: float, N: int, x: float) -> Conclusions:
    return at_most(math.exp(-(sigma**2) * x**2 / 2), 1 / (2 * N))


@claim(
    "barboni.gauss.beta",
    place="Section D.3, Gaussian kernel",
    expected="refuted",
    grade="misprint",
    why="The root should also cover the factor 2/σ². The printed β is large enough exactly when σ ≤ √2; "
    "β = √(2 log 2N)/σ serves for every σ, so Assumption 3 holds.",
    evaluations=1000,
    **DISTANCES,
)
def beta(sigma: float, N: int, stretch: float) -> Conclusions:
    r"""The Gaussian kernel is at most $1/2N$ beyond $\beta = (2/\sigma^2) \sqrt{\log 2N}$.

    It is evaluated at $x$ = stretch $\cdot\, \beta$.
    """
    return decayed(sigma, N, stretch * 2 / sigma**2 * math.sqrt(math.log(2 * N)))


@claim(
    "barboni.gauss.beta.corrected",
    place="Section D.3, Gaussian kernel",
    evaluations=1000,
    mutants=[
        Mutant(
            "the printed β",
            {"math.sqrt(2 * math.log(2 * N)) / sigma": "2 / sigma**2 * math.sqrt(math.log(2 * N))"},
        ),
        Mutant("log N for log 2N", {"math.log(2 * N)": "math.log(N)"}),
        Mutant(
            "σ² for σ",
            {"math.sqrt(2 * math.log(2 * N)) / sigma": "math.sqrt(2 * math.log(2 * N)) / sigma**2"},
        ),
    ],
    **DISTANCES,
)
def beta_corrected(sigma: float, N: int, stretch: float) -> Conclusions:
    r"""The Gaussian kernel is at most $1/2N$ beyond $\beta = \sqrt{2 \log 2N} / \sigma$.

    It is evaluated at $x$ = stretch $\cdot\, \beta$, with equality at $\beta$ itself.
    """
    return decayed(sigma, N, stretch * (math.sqrt(2 * math.log(2 * N)) / sigma))


@claim(
    "barboni.gauss.spectrum",
    place="Section D.3, Gaussian kernel",
    uses=["barboni.bochner"],
    evaluations=60,
    slips=[
        "The frequencies are said to have variance σ; the printed density has variance σ², which is right."
    ],
    mutants=[Mutant("variance σ", {"variance = sigma ** 2": "variance = sigma"})],
    sigma=Real(0.5, 4, log=True),
    q=Integer(1, 6),
    r=Real(0, 3),
)
def spectrum(sigma: float, q: int, r: float) -> Conclusions:
    r"""The Gaussian kernel's frequencies are normal with covariance $\sigma^2\, \mathrm{Id}$.

    The Fourier transform of the printed density on $\mathbb R^q$, by quadrature, equals $k(r)$.
    """
    variance = sigma**2
    transform = radial_integral(
        lambda w: np.exp(-(w**2) / (2 * variance)) / (2 * math.pi * variance) ** (q / 2), q, plane_wave(r, q)
    )
    return equal(transform.value, gaussian(sigma)(r), error=transform.error)
