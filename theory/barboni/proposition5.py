"""Propositions 2 and 5: how many random features inherit the kernel's constants κ and λ."""

import math

import numpy as np

from sims.feature_errors import eigenvalue_deficits, features_needed, sampled_kappas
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
)

STEPS_OF_I = ["barboni.proposition5.chebyshev", "barboni.proposition5.directions", "barboni.property4"]
STEPS_OF_II = ["barboni.proposition5.radius", "barboni.proposition5.uniform", "barboni.proposition5.weyl"]
SIZES = Sweep(32, 4096, points=8, integer=True)


def deficits(
    kernel: Kernel, q: int, N: int, r: int, R: float, rng: np.random.Generator
) -> tuple[Floats, float]:
    r"""Sampled values of the least $\epsilon$ that part (ii) holds with, and the one that it promises.

    The promise is its condition on $r$ solved for $\epsilon$, at $\tau = 1$. The inputs are 3 apart along a
    diagonal and $A = \mathrm{Id}$, which keeps $\|A\| r_0 + R$ above $e$ and the logarithm above 1.
    """
    r0 = 3 * (N - 1)
    inputs = np.outer(np.linspace(0, r0, N), np.full(q, q**-0.5))
    return eigenvalue_deficits(kernel, inputs, R, r, 64, rng), N * math.sqrt((q * math.log(r0 + R) + 1) / r)


def confidence_is_cheap(kernel: Kernel, q: int, tau: Floats, rng: np.random.Generator) -> Conclusions:
    """Part (i) as τ grows."""
    needed = [features_needed(kernel, q, kernel.kappa + 1, 1 / tau, 1500, 2048, rng) for _ in range(2)]
    note(tau=tau, features_needed=np.mean(needed, axis=0))
    return suffices(tau * q**8, np.transpose(needed), along=tau, name="(i), tau grows", resolution=0.25)


def precision_is_cheap(kernel: Kernel, q: int, r: Floats, R: float, rng: np.random.Generator) -> Conclusions:
    """Part (ii) as ε falls."""
    measured, promised = zip(*(deficits(kernel, q, 3, size, R, rng) for size in r), strict=True)
    return big_o(measured, promised, along=r, name="(ii), epsilon falls", resolution=0.15)


@claim(
    "barboni.proposition5",
    place="Proposition 5",
    uses=["barboni.proposition5.i", "barboni.proposition5.ii"],
    evaluations=2,
    slips=["The probability of part (i), printed '1 τ⁻¹', is 1 − 1/τ."],
    mutants=[
        Mutant("r of the order of √q", {"tau * q ** 8.0": "tau * q**0.5"}),
        Mutant("r that falls with q", {"promised, along=q": "promised / q, along=q"}),
    ],
    R=Real(0.1, 2),
    q=Sweep(1, 8, points=7, integer=True),
    seed=Seed(),
)
def proposition5(R: float, q: Floats, seed: int) -> Conclusions:
    r"""Polynomially many random features keep both $\kappa$ and $\lambda$ close to the kernel's.

    (i) Under Assumption 4, $r \gtrsim \tau q^8$ gives $\hat\kappa \le \kappa + 1$ with probability
    $1 - 1/\tau$. (ii) $r \gtrsim \epsilon^{-2} N^2 (q \log(\|A\| r_0 + R) + \tau)$ gives
    $\lambda_{\min}(\hat{\mathbb K}) \ge \lambda_{\min}(\mathbb K) - \epsilon$ along every flow with
    $\|v\| \le R$, with probability $1 - e^{-\tau}$.

    This claim follows both parts as $q$ grows, for the Gaussian kernel; the claims for the parts vary the
    rest. The $r$ that (i) needs grows far more slowly than $q^8$.
    """
    kernel, rng, tau = gaussian(), np.random.default_rng(seed), 8
    chance = np.array([1 / tau])
    needed = [
        [features_needed(kernel, n, kernel.kappa + 1, chance, 40, 4096, rng)[0] for _ in range(3)] for n in q
    ]
    measured, promised = map(np.array, zip(*(deficits(kernel, n, 3, 128, R, rng) for n in q), strict=True))
    note(q=q, features_needed=np.mean(needed, axis=1))
    return (
        suffices(tau * q**8.0, needed, along=q, name="(i), q grows"),
        big_o(measured, promised, along=q, name="(ii), q grows", resolution=0.25),
    )


@claim(
    "barboni.proposition5.i",
    place="Proposition 5(i)",
    uses=STEPS_OF_I,
    evaluations=3,
    mutants=[Mutant("r independent of τ", {"tau * q ** 8": "q**8"})],
    sigma=Real(1, 2),
    q=Choice(1, 2),
    tau=Sweep(8, 200),
    seed=Seed(),
)
def part_i(sigma: float, q: int, tau: Floats, seed: int) -> Conclusions:
    r"""$r \gtrsim \tau q^8$ features have $\hat\kappa \le \kappa + 1$ with probability $1 - 1/\tau$.

    For Gaussian kernels, the least $r$ beyond which the failure frequency stays under $1/\tau$ is measured
    as $\tau$ grows. $\hat\kappa$ is a guaranteed upper value for the features' three constants together.
    """
    return confidence_is_cheap(gaussian(sigma), q, tau, np.random.default_rng(seed))


@claim(
    "barboni.proposition5.i.explicit",
    place="Proposition 5(i), the proof's constants",
    uses=STEPS_OF_I,
    evaluations=8,
    mutants=[
        Mutant("κ for κ + 1", {"kernel.kappa + 1": "kernel.kappa"}),
        Mutant(
            "r = τ",
            {"tau * (q ** 4 * m4 + q ** 8 * m8) / alpha ** 2": "tau"},
            sigma=Choice(3),
            tau=Choice(30),
        ),
    ],
    nu=Choice(4.5, 6.0, 10.0, math.inf),
    sigma=Real(0.5, 1.2),
    tau=Real(2, 6),
    seed=Seed(),
)
def part_i_explicit(nu: float, sigma: float, tau: float, seed: int) -> Conclusions:
    r"""The number of features that the proof's own constants give is enough for $\hat\kappa \le \kappa + 1$.

    Let $m_l$ be the moments of one coordinate of $\omega$, and $\alpha$ so small that adding it to $m_2$ and
    $m_4$ adds at most $1/2$ to each root. Chebyshev's inequality and a union bound then ask for
    $r = \tau (q^4 m_4 + q^8 m_8) / \alpha^2$. Only $q = 1$ is within reach when $\nu$ is near 4.
    """
    kernel, q = Kernel(nu, sigma), 1
    m2, m4, m8 = map(kernel.moment, (2, 4, 8))
    alpha = math.sqrt(min(m2, m4)) + 1 / 4
    r = math.ceil(tau * (q**4 * m4 + q**8 * m8) / alpha**2)
    kappas = sampled_kappas(kernel, min(1000, 100 + 10**5 // r), r, q, np.random.default_rng(seed))
    return at_most(probability(kappas > kernel.kappa + 1), 1 / tau)


@claim(
    "barboni.proposition5.ii",
    place="Proposition 5(ii)",
    uses=STEPS_OF_II,
    evaluations=3,
    mutants=[
        Mutant("r independent of N", {"N * math.sqrt((q * math.log(r0 + R) + 1) / r)": "math.sqrt(q / r)"}),
        Mutant("1/ε for 1/ε²", {"+ 1) / r)": "+ 1) / r**2)"}),
    ],
    q=Choice(1, 2, 3),
    R=Real(0.1, 2),
    r=SIZES,
    N=Sweep(2, 16, points=7, integer=True),
    seed=Seed(),
)
def part_ii(q: int, R: float, r: Floats, N: Floats, seed: int) -> Conclusions:
    r"""Enough features lose at most $\epsilon$ of the least Gram eigenvalue, along every flow.

    The condition is $r \gtrsim \epsilon^{-2} N^2 (q \log(\|A\| r_0 + R) + \tau)$. Solved for $\epsilon$, it
    bounds the mean shortfall of $\lambda_{\min}(\hat{\mathbb K})$, which is measured for the Gaussian kernel
    along Euler flows of random controls of norm $R$, as $r$ and as $N$ grow. The claims for the proof's steps
    cover all points of a ball at once, and the tail in $\tau$. On a domain so small that the logarithm is
    negative the statement says nothing, and none is tried.
    """
    kernel, rng = gaussian(), np.random.default_rng(seed)
    measured, promised = zip(*(deficits(kernel, q, size, 256, R, rng) for size in N), strict=True)
    return precision_is_cheap(kernel, q, r, R, rng), big_o(measured, promised, along=N, name="(ii), N grows")


@claim(
    "barboni.proposition2",
    place="Proposition 2, proved in section D.2",
    source="reconstructed",
    uses=["barboni.proposition5", "barboni.matern.moments.corrected"],
    evaluations=2,
    mutants=[
        Mutant("r independent of τ", {"tau * q ** 8": "q**8"}),
        Mutant("1/ε for 1/ε²", {"+ 1) / r)": "+ 1) / r**2)"}),
    ],
    nu=Real(6, 20, log=True),
    R=Real(0.1, 2),
    tau=Sweep(8, 200),
    r=SIZES,
    seed=Seed(),
)
def proposition2(nu: float, R: float, tau: Floats, r: Floats, seed: int) -> Conclusions:
    r"""Both parts of Proposition 5 hold for a Matérn kernel with $\nu > 4$.

    They are followed as $\tau$ grows and as $\epsilon$ falls, for $\nu \ge 6$. Nearer to 4 the size that (i)
    needs grows almost linearly in $\tau$, and no affordable sample resolves the difference; there the
    explicit form of Proposition 5(i) is checked.
    """
    kernel, rng = Kernel(nu), np.random.default_rng(seed)
    return confidence_is_cheap(kernel, 1, tau, rng), precision_is_cheap(kernel, 2, r, R, rng)
