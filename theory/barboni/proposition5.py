"""Propositions 2 and 5: how many random features inherit the kernel's constants κ and λ."""

import math

import numpy as np
from numpy.typing import ArrayLike

from sims.feature_errors import eigenvalue_deficits, features_needed, kappa_failures, sampled_kappas
from sims.kernels import Kernel, gaussian
from sims.support.arrays import Floats
from theory import (
    Choice,
    Conclusions,
    Mutant,
    Real,
    Seed,
    Sweep,
    at_most,
    big_o,
    claim,
    note,
    probability,
    suffices,
    untestable,
)

STEPS_OF_I = ["barboni.proposition5.chebyshev", "barboni.proposition5.directions", "barboni.property4"]
STEPS_OF_II = ["barboni.proposition5.radius", "barboni.proposition5.uniform", "barboni.proposition5.weyl"]
SIZES = Sweep(32, 4096, points=12, integer=True)
RADII = Real(0.1, 2)
GAPS, DRAWS = (2, 12), 32


def deficits(
    kernel: Kernel, q: int, N: int, r: int, R: float, rng: np.random.Generator
) -> tuple[Floats, float]:
    r"""Sampled values of the least $\epsilon$ that part (ii) holds with, and the one that it promises.

    The promise is its condition on $r$ solved for $\epsilon$, at $\tau = 1$, with $A = \mathrm{Id}$. The
    inputs lie on a diagonal, with overlapping kernels or far apart, and the worse of the two counts. Far
    apart, the eigenvalues coincide, and the least one takes the largest of their errors.
    """
    line, r0 = np.outer(np.arange(N), np.full(q, q**-0.5)), max(GAPS) * (N - 1)
    measured = np.max([eigenvalue_deficits(kernel, gap * line, R, r, DRAWS, rng) for gap in GAPS], axis=0)
    return measured, N * math.sqrt((q * math.log(r0 + R) + 1) / r)


def enough_features(claimed: Floats, needed: ArrayLike, along: Floats, name: str) -> Conclusions:
    if not np.isfinite(needed).all():
        return untestable("kappa-hat still fails too often with the most features that were tried")
    return suffices(claimed, needed, along=along, name=name, resolution=0.25)


def precision_is_cheap(kernel: Kernel, q: int, r: Floats, R: float, rng: np.random.Generator) -> Conclusions:
    """Part (ii) as ε falls."""
    measured, promised = zip(*(deficits(kernel, q, 3, size, R, rng) for size in r), strict=True)
    return big_o(measured, promised, along=r, name="(ii), epsilon falls", resolution=0.25)


@claim(
    "barboni.proposition5",
    place="Proposition 5",
    uses=["barboni.proposition5.i", "barboni.proposition5.ii"],
    evaluations=2,
    slips=["The probability of part (i), printed '1 τ⁻¹', is 1 − 1/τ."],
    mutants=[
        Mutant(
            "r independent of q in (i)",
            {"tau * q ** 8.0": "tau"},
            survives="The size does grow, but q from 2 to 7 is too short a range to contradict a rate.",
        ),
        Mutant("r independent of q in (ii)", {"promised, along": "promised[0], along"}),
    ],
    q=Sweep(2, 7, points=9, integer=True),
    seed=Seed(),
    high_q=Sweep(2, 128, points=12, integer=True),
    R=RADII,
)
def proposition5(R: float, q: Floats, high_q: Floats, seed: int) -> Conclusions:
    r"""Polynomially many random features keep both $\kappa$ and $\lambda$ close to the kernel's.

    (i) Under Assumption 4, $r \gtrsim \tau q^8$ gives $\hat\kappa \le \kappa + 1$ with probability
    $1 - 1/\tau$. (ii) $r \gtrsim \epsilon^{-2} N^2 (q \log(\|A\| r_0 + R) + \tau)$ gives
    $\lambda_{\min}(\hat{\mathbb K}) \ge \lambda_{\min}(\mathbb K) - \epsilon$ along every flow with
    $\|v\| \le R$, with probability $1 - e^{-\tau}$.

    This claim follows both parts as $q$ grows, for the Gaussian kernel; the claims for the parts vary the
    rest. The $r$ that (i) needs grows far more slowly than $q^8$. The factor $q$ of (ii) is needed: a control
    that is steered against the features loses an $\epsilon$ of the order of $R\sqrt{q/r}$.
    """
    kernel, rng, tau, sizes = gaussian(), np.random.default_rng(seed), 5, 4 * 3 ** np.arange(6)
    failures = [kappa_failures(kernel, n, kernel.kappa + 1, sizes, 120, rng) for n in q]
    needed = [
        [features_needed(sizes, part, np.array([1 / tau]))[0] for part in np.split(f, 3, 1)] for f in failures
    ]
    measured, promised = map(
        np.array, zip(*(deficits(kernel, n, 3, 768, R, rng) for n in high_q), strict=True)
    )
    note(q=q, features_needed=np.mean(needed, axis=1))
    return (
        enough_features(tau * q**8.0, needed, q, "(i), q grows"),
        big_o(measured, promised, along=high_q, name="(ii), q grows", resolution=0.25),
    )


@claim(
    "barboni.proposition5.i",
    place="Proposition 5(i)",
    uses=STEPS_OF_I,
    evaluations=3,
    mutants=[
        Mutant("κ for κ + 1", {"kernel.kappa + 1": "kernel.kappa"}),
        Mutant("fourth moments only", {"gaussian(sigma)": "Kernel(2.5, sigma)"}),
    ],
    sigma=Real(1.3, 1.6),
    r=Sweep(32, 1024, points=11, integer=True),
    q=Choice(1, 2),
    tau=Sweep(8, 100),
    seed=Seed(),
)
def part_i(sigma: float, r: Floats, q: int, tau: Floats, seed: int) -> Conclusions:
    r"""$r \gtrsim \tau q^8$ features have $\hat\kappa \le \kappa + 1$ with probability $1 - 1/\tau$.

    For Gaussian kernels, the least $r$ beyond which the failure frequency stays under $1/\tau$ is measured
    as $\tau$ grows. $\hat\kappa$ is a guaranteed upper value for the features' three constants together.
    Read the other way round, the statement bounds the chance of failure by a multiple of $1/r$. At this
    $\sigma$ failures are frequent enough to count over the whole sweep.
    """
    kernel, draws = gaussian(sigma), 1000
    failures = kappa_failures(kernel, q, kernel.kappa + 1, r, draws, np.random.default_rng(seed))
    needed = features_needed(r, failures, 1 / tau)
    note(r=r, failure_frequency=failures.mean(axis=1))
    return (
        enough_features(tau * q**8, needed, tau, "size needed"),
        big_o(failures * 1.0, q**8 / r, along=r, error=3 / draws, name="chance of failure", resolution=0.25),
    )


@claim(
    "barboni.proposition5.i.explicit",
    place="Proposition 5(i), the proof's constants",
    source="ours",
    uses=STEPS_OF_I,
    evaluations=8,
    mutants=[
        Mutant("κ for κ + 1", {"kernel.kappa + 1": "kernel.kappa"}),
        Mutant("r independent of τ", {"tau * (q ** 4": "0.01 * (q**4"}, sigma=Choice(2), tau=Choice(50)),
    ],
    nu=Choice(4.5, 6.0, 10.0, math.inf),
    sigma=Real(0.5, 1.2),
    tau=Real(2, 12),
    seed=Seed(),
)
def part_i_explicit(nu: float, sigma: float, tau: float, seed: int) -> Conclusions:
    r"""The number of features that the proof's own constants give is enough for $\hat\kappa \le \kappa + 1$.

    Let $m_l$ be the moments of one coordinate of $\omega$, and $\alpha$ so small that adding it to $m_2$ and
    $m_4$ adds at most $1/2$ to each root. Chebyshev's inequality and a union bound then ask for
    $r = \tau (q^4 m_4 + q^8 m_8) / \alpha^2$. That is within reach only for $q = 1$, which is tested.
    """
    kernel, q = Kernel(nu, sigma), 1
    m2, m4, m8 = map(kernel.moment, (2, 4, 8))
    alpha = math.sqrt(min(m2, m4)) + 1 / 4
    r = math.ceil(tau * (q**4 * m4 + q**8 * m8) / alpha**2)
    kappas = sampled_kappas(kernel, min(1000, 100 + 400_000 // r), r, q, np.random.default_rng(seed))
    return at_most(probability(kappas > kernel.kappa + 1), 1 / tau)


@claim(
    "barboni.proposition5.ii",
    place="Proposition 5(ii)",
    uses=STEPS_OF_II,
    evaluations=4,
    mutants=[
        Mutant("r independent of N", {"N * math.sqrt((q * math.log(r0 + R) + 1) / r)": "math.sqrt(q / r)"}),
        Mutant("1/ε for 1/ε²", {"+ 1) / r)": "+ 1) / r**2)"}),
        Mutant("ε^(−4/3) for 1/ε²", {"+ 1) / r)": "+ 1) / r**1.5)"}),
    ],
    q=Choice(1, 2, 3),
    r=SIZES,
    N=Sweep(3, 48, points=9, integer=True),
    seed=Seed(),
    R=RADII,
)
def part_ii(q: int, R: float, r: Floats, N: Floats, seed: int) -> Conclusions:
    r"""Enough features lose at most $\epsilon$ of the least Gram eigenvalue, along every flow.

    The condition is $r \gtrsim \epsilon^{-2} N^2 (q \log(\|A\| r_0 + R) + \tau)$. Solved for $\epsilon$, it
    bounds the mean shortfall of $\lambda_{\min}(\hat{\mathbb K})$, which is measured for the Gaussian kernel
    as $r$ and as $N$ grow, along Euler flows of norm $R$ that are steered to make it large. The claims for
    the proof's steps cover all points of a ball at once, and the tail in $\tau$. No sweep resolves the
    logarithm. On a domain so small that it is negative the statement says nothing, and none is tried.
    """
    kernel, rng = gaussian(), np.random.default_rng(seed)
    measured, promised = zip(*(deficits(kernel, q, size, 512, R, rng) for size in N), strict=True)
    return precision_is_cheap(kernel, q, r, R, rng), big_o(
        measured, promised, along=N, name="(ii), N grows", resolution=0.25
    )


@claim(
    "barboni.proposition2",
    place="Proposition 2, proved in section D.2",
    source="reconstructed",
    uses=["barboni.proposition5", "barboni.matern.moments.corrected"],
    evaluations=3,
    mutants=[
        Mutant("1/ε for 1/ε²", {"+ 1) / r)": "+ 1) / r**2)"}),
        Mutant(
            "r independent of τ",
            {"enough_features(tau,": "enough_features(tau**0,"},
            survives="The size does grow, but one decade of τ cannot tell a small power from a transient. "
            "The explicit form of Proposition 5(i) refutes this variant.",
        ),
    ],
    nu=Real(6, 20, log=True),
    tau=Sweep(8, 100),
    r=SIZES,
    seed=Seed(),
    R=RADII,
)
def proposition2(nu: float, R: float, tau: Floats, r: Floats, seed: int) -> Conclusions:
    r"""Both parts of Proposition 5 hold for a Matérn kernel with $\nu > 4$.

    They are followed as $\tau$ grows and as $\epsilon$ falls, for $\nu \ge 6$. Nearer to 4 the size that (i)
    needs grows almost linearly in $\tau$, and no affordable sample resolves the difference; there the
    explicit form of Proposition 5(i) is checked.
    """
    kernel, rng = Kernel(nu), np.random.default_rng(seed)
    sizes = 2 ** np.arange(2, 11)
    failures = kappa_failures(kernel, 1, kernel.kappa + 1, sizes, 2000, rng)
    needed = np.transpose([features_needed(sizes, half, 1 / tau) for half in np.split(failures, 2, 1)])
    return enough_features(tau, needed, tau, "(i), tau grows"), precision_is_cheap(kernel, 2, r, R, rng)
