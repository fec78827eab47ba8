"""Lemma C.2: raising the small eigenvalues to 1 changes little for smooth functions."""

from typing import Any

import numpy as np

from sims.support.arrays import Floats
from theory import Array, Conclusions, Integer, Mutant, Real, assume, at_least, at_most, claim

FUNCTIONS: dict[str, Any] = {
    "J": Integer(1, 3),
    "lam": Array(4, -2, 3),
    "rises": Array(4, 1e-3, 10, log=True),
    "s": Real(0, 2),
    "u": Array(4, -1, 1),
    "v": Array(4, -1, 1),
}
NOT_NEGATIVE: dict[str, Any] = FUNCTIONS | {"lam": Array(4, 0, 3)}


def raised(lam: Floats, J: int) -> Floats:
    assume(at_least(lam[:J], 0.25), "the first J eigenvalues are of unit size")
    return np.concatenate([lam[:J], np.maximum(lam[J:], 1)])


def closeness(J: int, lam: Floats, rises: Floats, s: float, u: Floats, v: Floats, terms: int) -> Any:
    """The lemma's bound, with the H^s norm summed over the first `terms` eigenfunctions."""
    mu = 1 + np.cumsum(rises)
    gap = np.abs(np.sum((lam**2 - raised(lam, J) ** 2) * u * v))
    v_norm = np.sqrt(np.sum((mu ** (2 * s) * v**2)[:terms]))
    return at_most(gap, mu[J - 1] ** -s * np.sqrt(np.sum(u**2)) * v_norm, name="the products are close")


@claim(
    "welper.lemmaC2",
    place="Lemma C.2",
    uses=["welper.lemmaC1"],
    expected="refuted",
    grade="misprint",
    why="The H^s norm is summed up to J, so it misses the very terms in which the two products differ. "
    "The sum should run to infinity, as it does in the proof.",
    slips=[
        "Both cases in the definition of the raised eigenvalues include j = J; the proof takes the first."
    ],
    evaluations=500,
    **FUNCTIONS,
)
def lemma_c2(J: int, lam: Floats, rises: Floats, s: float, u: Floats, v: Floats) -> Conclusions:
    r"""The kernel's inner product is close to one whose norm is equivalent to that of $L_2$.

    Let $\lambda_j \sim 1$ for $j \le J$ and $\lambda_j \lesssim 1$ after. Raise the later ones to
    $\max(\lambda_j, 1)$ to define $\langle u, v \rangle_\sharp$. For increasing $\mu_j \ge 1$, let
    $\|v\|_s^2 = \sum_{j=1}^J \mu_j^{2s} v_j^2$. Then
    $|\langle u, v \rangle_k - \langle u, v \rangle_\sharp| \le \mu_J^{-s} \|u\| \|v\|_s$.

    Functions are their coefficients in the eigenbasis, and $\mu_j$ is 1 plus the first $j$ `rises`.
    """
    assume(at_least(lam, 0), "no eigenvalue is negative", ours=True)
    return closeness(J, lam, rises, s, u, v, J)


@claim(
    "welper.lemmaC2.corrected",
    place="Lemma C.2",
    uses=["welper.lemmaC1.corrected"],
    evaluations=2500,
    mutants=[
        Mutant("the sum to J", {"len(v)": "J"}),
        Mutant("μ^(-2s)", {"mu[J - 1] ** (-s)": "mu[J - 1] ** (-2 * s)"}),
        Mutant("constant 1/2", {"* v_norm": "* v_norm / 2"}),
        Mutant("constant 0.9", {"* v_norm": "* v_norm * 0.9"}),
        Mutant("the kernel's own norm is equivalent", {"(raised(lam, J) * u)": "(lam * u)"}),
    ],
    **NOT_NEGATIVE,
)
def lemma_c2_corrected(J: int, lam: Floats, rises: Floats, s: float, u: Floats, v: Floats) -> Conclusions:
    r"""The bound holds with $\|v\|_s$ summed over all $j$, for eigenvalues that are not negative.

    The $\sharp$ norm is equivalent to that of $L_2$, with constants that the later eigenvalues cannot spoil.
    """
    sharp, plain = np.sum((raised(lam, J) * u) ** 2), np.sum(u**2)
    return (
        closeness(J, lam, rises, s, u, v, len(v)),
        at_least(sharp, min(*lam[:J], 1) ** 2 * plain, name="the norms are equivalent, from below"),
        at_most(sharp, max(*lam, 1) ** 2 * plain, name="the norms are equivalent, from above"),
    )


@claim(
    "welper.lemmaC2.signs",
    place="Lemma C.2",
    expected="refuted",
    grade="unstated condition",
    why="An eigenvalue below -√2 is of size ≲ 1 and breaks the constant 1. Every kernel in the paper has "
    "positive eigenvalues, which is enough.",
    evaluations=1500,
    **FUNCTIONS,
)
def lemma_c2_signs(J: int, lam: Floats, rises: Floats, s: float, u: Floats, v: Floats) -> Conclusions:
    r"""With $\|v\|_s$ summed over all $j$, the bound holds whatever the signs of the later eigenvalues."""
    return closeness(J, lam, rises, s, u, v, len(v))


@claim(
    "welper.lemmaC2.signs.corrected",
    place="Lemma C.2",
    evaluations=2500,
    mutants=[Mutant("eigenvalues down to -2", {"-np.sqrt(2)": "-2"})],
    **FUNCTIONS,
)
def lemma_c2_signs_corrected(
    J: int, lam: Floats, rises: Floats, s: float, u: Floats, v: Floats
) -> Conclusions:
    r"""With $\|v\|_s$ summed over all $j$, the bound holds if no eigenvalue is below $-\sqrt2$."""
    assume(at_least(lam, -np.sqrt(2)), "no eigenvalue is below -√2", ours=True)
    return closeness(J, lam, rises, s, u, v, len(v))
