"""Lemma 1: the flow keeps points apart, and keeps the adjoint near its final size."""

import math
from typing import Any

import numpy as np

from sims.flows import Solution
from theory import Conclusions, Integer, Mutant, Real, at_least, at_most, claim
from theory.barboni.flow_instances import FLOWS, SEVERAL, build, lengths

NARROW: dict[str, Any] = SEVERAL | {"q": Integer(1, 2), "sigma": Real(0.1, 2, log=True)}


def points_stay_apart(flow: Solution, exponent: float) -> Conclusions:
    z, x, (i, j) = flow.z.stacked(), flow.problem.x, np.triu_indices(flow.problem.N, 1)
    bound = flow.problem.gains.a_min * math.exp(-exponent) * lengths(x[i] - x[j])
    return at_least(lengths(z[:, i] - z[:, j]).min(axis=0), bound, error=2 * flow.error.state, name="(i)")


def adjoint_keeps_its_size(flow: Solution, exponent: float) -> Conclusions:
    _, b_min, b_max = flow.problem.gains
    p, r = lengths(flow.p.stacked()), lengths(flow.residuals) / flow.problem.N
    error = flow.error.adjoint + b_max**2 * math.exp(exponent) * flow.error.state
    return (
        at_least(p.min(axis=0), b_min * math.exp(-exponent) * r, error=error, name="(ii), lower"),
        at_most(p.max(axis=0), b_max * math.exp(exponent) * r, error=error, name="(ii), upper"),
    )


@claim(
    "barboni.lemma1",
    place="Lemma 1, Eq. 22",
    uses=["barboni.proposition3", "barboni.lemma1.ii.corrected"],
    evaluations=300,
    mutants=[
        Mutant("σmax(A)", {"flow.problem.gains.a_min": "np.linalg.norm(flow.problem.A, 2)"}),
        Mutant("σmin and σmax swapped", {"_, b_min, b_max =": "_, b_max, b_min ="}),
        Mutant("κ / 6", {"instance.kernel.kappa": "instance.kernel.kappa / 6"}),
    ],
    slips=[
        "Eq. 22 leaves out the time t on both points.",
        "In the proof of (i) the integral from t to s needs absolute values when s < t, and the last term "
        "of the contradiction lacks its square.",
        "The proof of (ii) sets s = 0 where it means s = 1.",
    ],
    **SEVERAL,
)
def lemma1(**flow: Any) -> Conclusions:
    r"""The flow changes distances, and the adjoint's size, by at most a factor $e^{\kappa\|v\|}$.

    Under Assumption 1, at every time,
    (i) $\|z^i_t - z^j_t\| \ge \sigma_{\min}(A)e^{-\kappa\|v\|}\|x^i - x^j\|$
    and (ii) $N\|p^i_t\|/\|Bz^i_1 - y^i\|$ lies between $\sigma_{\min}(B^\top)e^{-\kappa\|v\|}$ and
    $\sigma_{\max}(B^\top)e^{\kappa\|v\|}$.

    $\|v\|$ is the $L^2$ norm, as in the proof, and $\kappa$ is the constant of Property 4.
    """
    instance = build(**flow)
    found, exponent = instance.solve(), instance.kernel.kappa * instance.v.norm()
    return points_stay_apart(found, exponent), adjoint_keeps_its_size(found, exponent)


@claim(
    "barboni.lemma1.sharp",
    place="Lemma 1",
    source="ours",
    evaluations=300,
    mutants=[Mutant("0.9 κ₁", {"instance.kernel.bounds.first": "0.9 * instance.kernel.bounds.first"})],
    **NARROW,
)
def sharp(**flow: Any) -> Conclusions:
    r"""Lemma 1 holds with $\kappa_1 = \sqrt{-k''(0)}$ in place of $\kappa$, and then it is attained.

    The proof only uses the bound on $Dv$. For a radial kernel $\kappa_1 \le \kappa/3$.
    """
    instance = build(**flow)
    found, exponent = instance.solve(), instance.kernel.bounds.first * instance.v.norm()
    return points_stay_apart(found, exponent), adjoint_keeps_its_size(found, exponent)


@claim(
    "barboni.lemma1.ii",
    place="Lemma 1 (ii)",
    expected="refuted",
    grade="misprint",
    why="The exponent is set as the square of a norm, which is too small for a weak control. The 2 belongs "
    "to the subscript L², as in the proof. The slip may come from the extraction of the text.",
    evaluations=500,
    c=Real(-1, 1),
)
def part_two(c: float) -> Conclusions:
    r"""The adjoint's size changes by at most a factor $e^{\kappa\|v\|^2}$.

    Take $A = B = N = y = 1$, $x = 0$ and the unit Gaussian kernel, with $\kappa = 2 + \sqrt3$. The field
    $v(z) = cze^{-z^2/2}$ has norm $|c|$ and leaves $z = 0$ in place, so $p_1 = 1$ and $p_0 = e^c$.
    """
    p0, exponent = math.exp(c), (2 + math.sqrt(3)) * c**2
    return (
        at_least(p0, math.exp(-exponent), name="(ii), lower"),
        at_most(p0, math.exp(exponent), name="(ii), upper"),
    )


@claim(
    "barboni.lemma1.ii.corrected",
    place="Lemma 1 (ii)",
    uses=["barboni.proposition3"],
    evaluations=200,
    mutants=[
        Mutant("the square of the norm", {"instance.v.norm()": "instance.v.norm() ** 2"}),
        Mutant("no 1/N", {" / flow.problem.N": ""}),
    ],
    **FLOWS,
)
def part_two_corrected(**flow: Any) -> Conclusions:
    r"""The adjoint's size changes by at most a factor $e^{\kappa\|v\|_{L^2}}$."""
    instance = build(**flow)
    return adjoint_keeps_its_size(instance.solve(), instance.kernel.kappa * instance.v.norm())
