"""Lemma D.4: a Bernstein inequality for rank-one operators."""

import math

import numpy as np
import scipy

from sims import sphere
from theory import Choice, Conclusions, Integer, Mutant, Real, Seed, at_most, claim, probability


def radius(mu: float, nu: float, t: float, n: int) -> float:
    return math.sqrt(8 * mu**2 * nu**2 * t / n) + 2 * mu * nu * t / (3 * n)


def bound(t: float) -> float:
    return 2 * t / (math.expm1(t) - t)


def upper_tail(n: int, p: float, excess: float) -> float:
    """P[B / n > p + excess] for a binomial B."""
    least = math.floor(n * (p + excess)) + 1
    return scipy.special.betainc(least, n - least + 1, p) if least <= n else 0.0


@claim(
    "welper.lemmaD4",
    place="Lemma D.4",
    evaluations=2000,
    mutants=[
        Mutant("1 for 8", {"8 * mu": "1 * mu"}),
        Mutant("1.8 for 8", {"8 * mu": "1.8 * mu"}),
        Mutant("μν for μ²ν²", {"mu ** 2 * nu ** 2": "mu * nu"}),
        Mutant(
            "2 for 8",
            {"8 * mu": "2 * mu"},
            survives="It is true of scalars: Hoeffding's inequality gives the smaller bound 2 exp(-t).",
        ),
    ],
    n=Integer(1, 10**8, log=True),
    t=Real(1, 300, log=True),
    p=Real(1e-3, 0.5),
    mu=Real(0.1, 10, log=True),
    nu=Real(0.1, 10, log=True),
)
def lemma_d4(n: int, t: float, p: float, mu: float, nu: float) -> Conclusions:
    r"""A mean of independent bounded rank-one operators concentrates.

    Let $X_i = v_i u_i^*$ be independent, with $\|u_i\| \le \mu$ and $\|v_i\| \le \nu$. For $t > 0$, the norm
    of $\frac1n \sum_i (X_i - E X_i)$ exceeds $\sqrt{8 \mu^2 \nu^2 t/n} + 2 \mu \nu t/(3n)$ with probability
    at most $2t/(e^t - t - 1)$.

    Here $X_i$ is $\mu\nu$ with probability $p$ and $-\mu\nu$ otherwise, which has the largest variance for
    its mean, and the tail is exact. The bound says nothing for $t < 1.9038$.
    """
    excess = radius(mu, nu, t, n) / (2 * mu * nu)
    return at_most(probability(exact=upper_tail(n, p, excess) + upper_tail(n, 1 - p, excess)), bound(t))


@claim(
    "welper.lemmaD4.operators",
    place="Lemma D.4",
    evaluations=40,
    mutants=[
        Mutant("1/n for 1/√n", {"t / n)": "t / n ** 2)"}),
        Mutant("a sixth of the radius", {"> radius(1, 1, t, n)": "> radius(1, 1, t, n) / 6"}),
    ],
    n=Integer(1, 1000, log=True),
    t=Real(2.5, 6),
    d=Choice(2, 3, 8),
    pairing=Choice("v = u", "independent"),
    seed=Seed(),
)
def lemma_d4_operators(n: int, t: float, d: int, pairing: str, seed: int) -> Conclusions:
    r"""The same tail bound, for operators that do not commute.

    The $u_i$ are uniform unit vectors of $R^d$, and $v_i$ is $u_i$ or an independent copy. The spectral norm
    is sampled 300 times, which can confirm the bound up to $t = 6$. The radius is so generous that no sample
    reaches it.
    """
    rng = np.random.default_rng(seed)
    u = sphere.uniform(300 * n, d, rng).reshape(300, n, d)
    v = u if pairing == "v = u" else sphere.uniform(300 * n, d, rng).reshape(u.shape)
    expectation = np.eye(d) / d if pairing == "v = u" else 0
    deviations = np.linalg.matrix_norm(v.mT @ u / n - expectation, ord=2)
    return at_most(probability(deviations > radius(1, 1, t, n)), bound(t))
