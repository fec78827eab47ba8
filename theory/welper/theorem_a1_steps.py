"""The steps of the proof of Theorem A.1 (appendix A.3). Throughout, b stands for h^α + Δ."""

import numpy as np

from sims import sphere
from sims.support.arrays import Floats
from theory import (
    Array,
    Conclusions,
    Integer,
    Mutant,
    Real,
    Sweep,
    assume,
    at_least,
    at_most,
    big_o,
    claim,
    equal,
)

PLACE = "Proof of Theorem A.1"


@claim(
    "welper.theoremA1.interpolation",
    place=PLACE,
    uses=["welper.eq24.corrected"],
    evaluations=1000,
    mutants=[
        Mutant("β/s for 2β/s", {"(2 * beta / s)": "(beta / s)"}),
        Mutant("1.9 β/s for 2β/s", {"(2 * beta / s)": "(1.9 * beta / s)"}),
    ],
    d=Integer(2, 10),
    s=Real(0.05, 0.5),
    rho=Real(2, 10),
    degrees=Array(5, 0.5, 1000, log=True),
    kappa=Array(5, 1e-4, 1, log=True),
)
def interpolation(d: int, s: float, rho: float, degrees: Floats, kappa: Floats) -> Conclusions:
    r"""Interpolation removes the negative norms from the recursion.

    For $\beta = \rho s \ge 2s$ and $S \in \{0, s\}$,
    $\|\kappa\|_{S-\beta}^2 \ge \|\kappa\|_S^2 (\|\kappa\|_0 / \|\kappa\|_s)^{2\beta/s}$. Degrees are rounded
    down.
    """
    beta = rho * s
    norm = {r: sphere.sobolev_norm(kappa, degrees.astype(int), d, r) for r in (-beta, s - beta, 0, s)}
    factor = (norm[0] / norm[s]) ** (2 * beta / s)
    return (
        at_least(norm[-beta] ** 2, norm[0] ** 2 * factor, name="S = 0"),
        at_least(norm[s - beta] ** 2, norm[s] ** 2 * factor, name="S = s"),
    )


@claim(
    "welper.theoremA1.thresholds",
    place=PLACE,
    evaluations=1000,
    mutants=[Mutant("without Eq. 31", {"share >= (2 * b) ** (1 / rho)": "share > 0"})],
    slips=[
        "Comparing the two thresholds needs h^α + Δ ≲ 1. The proof does not say so, but Eq. 31 implies it."
    ],
    b=Real(1e-6, 1e3, log=True),
    rho=Real(2, 20, log=True),
    share=Real(0.01, 1),
)
def thresholds(b: float, rho: float, share: float) -> Conclusions:
    r"""Of the two thresholds of Lemma D.5, $(2b)^{1/\rho}$ is at least $b^{2/(2\rho-1)}$.

    That fails for large $b$, but those are excluded: Eq. 31 puts the first threshold below `share`, which is
    $\|\kappa^0\|_0^2 / \|\kappa^0\|_s^2 \le 1$.
    """
    assume(share >= (2 * b) ** (1 / rho), "Eq. 31 at k = 0")
    return at_least((2 * b) ** (1 / rho), b ** (2 / (2 * rho - 1)))


@claim(
    "welper.theoremA1.decay",
    place=PLACE,
    evaluations=500,
    mutants=[
        Mutant("1.9 for 2", {"2 / gamma_b": "1.9 / gamma_b"}),
        Mutant("constant 2 for the printed sum", {"(1 + np.exp(gamma_b / 2))": "2"}),
    ],
    slips=[
        "The induction hypothesis bounds the squared norm, so the norm decays like exp(-γbk/2), not "
        "exp(-γbk). That costs the sum a constant while γb ≲ 1, and the final bound a factor 2."
    ],
    gamma_b=Real(1e-3, 40, log=True),
    faster=Real(1, 10, log=True),
    n=Integer(1, 10**4, log=True),
)
def decay(gamma_b: float, faster: float, n: int) -> Conclusions:
    r"""From $\|\kappa^k\|^2 \le e^{-\gamma b k}$ follows $\sum_{k=1}^n \|\kappa^k\| \lesssim 1/(\gamma b)$.

    The constant is 2. The proof passes through $\sum_{k=1}^n e^{-\gamma b k}$, which bounds the sum with the
    constant $1 + e^{\gamma b/2}$. The squared norms decay `faster` times as fast as they must.
    """
    k = np.arange(1, n + 1)
    total = np.exp(-faster * gamma_b * k / 2).sum()
    return (
        at_most(total, (1 + np.exp(gamma_b / 2)) * np.exp(-gamma_b * k).sum(), name="the printed sum"),
        at_most(total, 2 / gamma_b, name="the final bound"),
    )


@claim(
    "welper.theoremA1.sum",
    place=PLACE,
    evaluations=500,
    mutants=[Mutant("the sum from k = 0", {"np.arange(1, n + 1)": "np.arange(n + 1)"})],
    slips=[
        "The sum starts at k = 1, and that of Eq. 26 at k = 0. The extra term is γ‖κ⁰‖/√m ≲ h, for γ ≲ h√m."
    ],
    gamma_b=Real(1e-3, 40, log=True),
    n=Integer(1, 10**4, log=True),
)
def geometric_sum(gamma_b: float, n: int) -> Conclusions:
    r"""The sum $\sum_{k=1}^n e^{-\gamma b k}$ is at most $1/(\gamma b)$."""
    return at_most(np.exp(-gamma_b * np.arange(1, n + 1)).sum(), 1 / gamma_b)


def radii(
    c_h: Floats | float, c: float, error: Floats | float, m: float, alpha: float
) -> tuple[Floats | float, ...]:
    """The bound on how far the weights move, and the radius h that the induction allows."""
    h = c_h * m ** (-1 / (2 * (1 + alpha)))
    return c / np.sqrt(m) * h**-alpha * error, h


@claim(
    "welper.theoremA1.radius",
    place=PLACE,
    expected="refuted",
    grade="proof step",
    why="The factor h^(-α) carries c_h^(-α), which the last line drops. The induction closes with "
    "c_h = (c‖κ⁰‖)^(1/(1+α)), a choice that the theorem allows.",
    evaluations=4,
    error=Sweep(1, 1e-6),
    c=Real(1, 10),
    m=Real(10, 1e6, log=True),
    alpha=Real(0.25, 1),
)
def radius(error: Floats, c: float, m: float, alpha: float) -> Conclusions:
    r"""With $c_h = c \|\kappa^0\|$, the distance $c m^{-1/2} h^{-\alpha} \|\kappa^0\|$ is $\lesssim h$.

    The theorem's constants are free of $\kappa^0$, so the initial `error` is swept toward 0.
    """
    distance, h = radii(c * error, c, error, m, alpha)
    return big_o(distance, h, along=error)


@claim(
    "welper.theoremA1.radius.corrected",
    place=PLACE,
    evaluations=500,
    mutants=[Mutant("the printed c_h", {"(c * error) ** (1 / (1 + alpha))": "c * error"})],
    error=Real(1e-6, 100, log=True),
    c=Real(1, 10),
    m=Real(10, 1e6, log=True),
    alpha=Real(0.01, 1),
)
def radius_corrected(error: float, c: float, m: float, alpha: float) -> Conclusions:
    r"""With $c_h = (c \|\kappa^0\|)^{1/(1+\alpha)}$, the bound on the distance equals $h$."""
    return equal(*radii((c * error) ** (1 / (1 + alpha)), c, error, m, alpha))
