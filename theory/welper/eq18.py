"""Eq. 18, the best sample size for Theorem 2.3, and its form for the heat kernel in section 2.4."""

from typing import Any

import numpy as np

from sims import sphere
from sims.support.arrays import Floats
from theory import Conclusions, Integer, Mutant, Real, Sweep, at_least, at_most, big_o, claim

KERNELS: dict[str, Any] = {
    "c": Real(1, 100, log=True),
    "C_k": Real(1, 100, log=True),
    "L": Integer(1, 10**6, log=True),
    "s": Real(0.01, 0.49),
}
HEAT: dict[str, Any] = {"t": Sweep(1e-4, 1e-8), "d": Integer(2, 10), "s": Real(0.01, 0.49)}


def sample_error(c: float, C_k: Any, L: Any, s: float, ratio: Any) -> Any:
    """Δ of Theorem 2.3, at N / τ = ratio."""
    return c * (C_k**2 / np.sqrt(ratio) + np.sqrt(ratio) / C_k**2 * L**-s + L**-s)


@claim(
    "welper.eq18",
    place="Eq. 18",
    expected="refuted",
    grade="misprint",
    why="The error is exactly c(2 L^(-s/2) + L^(-s)), which exceeds the bound for every c ≥ 1. The constant "
    "should be 3c, here and for the heat kernel in section 2.4. The rate is right.",
    evaluations=300,
    **KERNELS,
)
def eq18(c: float, C_k: float, L: int, s: float) -> Conclusions:
    r"""At $N/\tau_N = C_k^4 L^s$ the sample error is $\Delta \le (1 + c) L^{-s/2}$.

    Theorem 2.3 defines $\Delta = c [C_k^2 (\tau_N/N)^{1/2} + C_k^{-2} (N/\tau_N)^{1/2} L^{-s} + L^{-s}]$ for
    a large enough constant $c$.
    """
    return at_most(sample_error(c, C_k, L, s, C_k**4 * L**s), (1 + c) * L ** (-s / 2))


@claim(
    "welper.eq18.corrected",
    place="Eq. 18",
    evaluations=1500,
    mutants=[
        Mutant("the printed constant", {"3 * c": "(1 + c)"}),
        Mutant("2.99 for 3", {"3 * c": "2.99 * c"}),
        Mutant("C_k² for C_k⁴", {"C_k ** 4": "C_k ** 2"}),
    ],
    **KERNELS,
)
def eq18_corrected(c: float, C_k: float, L: int, s: float) -> Conclusions:
    r"""At $N/\tau_N = C_k^4 L^s$ the sample error is $\Delta \le 3 c L^{-s/2}$, with equality at $L = 1$."""
    return at_most(sample_error(c, C_k, L, s, C_k**4 * L**s), 3 * c * L ** (-s / 2))


@claim(
    "welper.eq18.optimal",
    place="Eq. 18",
    evaluations=1500,
    mutants=[Mutant("L^(0.9 s) for L^s", {"C_k ** 4 * L ** s": "C_k ** 4 * L ** (0.9 * s)"})],
    factor=Real(1e-3, 1e3, log=True),
    **KERNELS,
)
def eq18_optimal(c: float, C_k: float, L: int, s: float, factor: float) -> Conclusions:
    r"""No ratio $N/\tau_N$ gives a smaller sample error than $C_k^4 L^s$."""
    best = C_k**4 * L**s
    return at_least(sample_error(c, C_k, L, s, factor * best), sample_error(c, C_k, L, s, best))


def heat_error(t: Floats, s: float, C_k: Floats, ratio: Floats, name: str = "") -> Any:
    return big_o(sample_error(1, C_k, t ** (-1 / 2), s, ratio), t ** (s / 4), along=t, name=name)


@claim(
    "welper.eq18.heat_samples",
    place="Section 2.4",
    uses=["welper.eq18", "welper.eq16.cutoff", "welper.lemmaD1"],
    expected="refuted",
    grade="misprint",
    why="The printed exponent is that of C_k⁸ L^s. That of C_k⁴ L^s is -5s/2 - 2d + 3. The conclusion "
    "survives: a larger C_k is also valid in Eq. 17, and with it the printed sample size suffices.",
    evaluations=4,
    **HEAT,
)
def heat_samples(t: Floats, d: int, s: float) -> Conclusions:
    r"""For the heat kernel, $N/\tau_N \sim t^{-9s/2-4d+6}$ gives $\Delta \lesssim t^{s/4}$.

    Here $L = t^{-1/2}$ and $C_k^2 = t^{-s-d+3/2}$, as the section defines them.
    """
    return heat_error(t, s, np.sqrt(t ** (-s - d + 3 / 2)), t ** (-9 * s / 2 - 4 * d + 6))


@claim(
    "welper.eq18.heat_samples.corrected",
    place="Section 2.4",
    uses=["welper.eq18.corrected", "welper.eq16.cutoff", "welper.lemmaD1"],
    mutants=[
        Mutant("the printed exponent", {"-5 * s / 2 - 2 * d + 3": "-9 * s / 2 - 4 * d + 6"}),
        Mutant("no factor L^s", {"-5 * s / 2 - 2 * d + 3": "-2 * s - 2 * d + 3"}),
    ],
    **HEAT,
)
def heat_samples_corrected(t: Floats, d: int, s: float) -> Conclusions:
    r"""For the heat kernel, $N/\tau_N \sim t^{-5s/2-2d+3}$ gives $\Delta \lesssim t^{s/4}$.

    The printed ratio does too once $C_k$ is raised to $t^{-s-d+3/2}$. With the kernel's true norm as $C_k$,
    the much smaller $t^{-5s/2-d+1}$ is enough.
    """
    square = t ** (-s - d + 3 / 2)
    norm = np.array([sphere.heat_norm(each, d, s) for each in t])
    return (
        heat_error(t, s, np.sqrt(square), t ** (-5 * s / 2 - 2 * d + 3), "corrected ratio"),
        heat_error(t, s, square, t ** (-9 * s / 2 - 4 * d + 6), "printed ratio, larger C_k"),
        heat_error(t, s, norm, t ** (-5 * s / 2 - d + 1), "true norm"),
    )
