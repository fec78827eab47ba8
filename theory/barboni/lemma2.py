"""Lemma 2: the flow and the adjoint are Lipschitz in the control."""

import math
from typing import Any

from sims.support.arrays import Floats
from theory import Conclusions, Mutant, Real, at_most, claim, equal
from theory.barboni.flow_instances import PAIRS, Pair, lengths, two_flows

SQUARE: dict[str, Any] = PAIRS | {"offset": Real(1, 1e4, log=True)}


def flows_stay_close(pair: Pair) -> Conclusions:
    kernel, flow, other, R, distance = pair
    apart = lengths(flow.z.stacked() - other.z.stacked()).max()
    bound = kernel.kappa * math.exp(kernel.kappa * R) * distance
    return at_most(apart, bound, error=flow.error.state + other.error.state, name="(i)")


def adjoints_stay_close(pair: Pair, residuals: Floats, kappa: float, extra: float) -> Conclusions:
    """Part (ii), with 1 + `extra` as the weight of the residual."""
    _, flow, other, R, distance = pair
    b, N = flow.problem.gains.b_max, flow.problem.N
    factor = kappa * math.exp(2 * kappa * R) * b / N * distance
    error = flow.error.adjoint + other.error.adjoint + factor * (1 + extra) * b * other.error.state
    bound = factor * (b + lengths(residuals) * (1 + extra))
    return at_most(lengths(flow.p.stacked() - other.p.stacked()).max(axis=0), bound, error=error, name="(ii)")


def with_printed_constant(pair: Pair, residuals: Floats) -> Conclusions:
    kappa = pair.kernel.kappa
    return adjoints_stay_close(pair, residuals, kappa, pair.R * math.exp(kappa * pair.R))


@claim(
    "barboni.lemma2",
    place="Lemma 2",
    uses=["barboni.proposition3", "barboni.lemma2.ii.corrected"],
    evaluations=250,
    mutants=[
        Mutant("0.9 times the bound of (i)", {"at_most(apart, bound": "at_most(apart, 0.9 * bound"}),
        Mutant("the squared distance in (i)", {"R) * distance": "R) * distance ** 2"}),
        Mutant("1/N² in (ii)", {"b / N": "b / N ** 2"}),
    ],
    slips=[
        "The final value of the adjoint has the opposite sign to that of Eq. 11, which changes no norm.",
        "The bound on the second adjoint has z₁ where it means the second flow's end point.",
    ],
    **PAIRS,
)
def lemma2(**flows: Any) -> Conclusions:
    r"""Two controls of norm at most $R$ give close flows and close adjoints.

    At every time, (i) $\|z_t - \bar z_t\| \le \kappa e^{\kappa R}\|v - \bar v\|$ and (ii)
    $\|p_t - \bar p_t\| \le \kappa e^{2\kappa R}\frac{\|B\|}{N}\|v - \bar v\|
    [\|B\| + \|\bar r\|(1 + Re^{\kappa R})]$.

    Here $\bar r = B\bar z_1 - y$, as in Lemma 1. $R$ is the larger of the two norms.
    """
    pair = two_flows(**flows)
    return flows_stay_close(pair), with_printed_constant(pair, pair.other.residuals)


@claim(
    "barboni.lemma2.ii",
    place="Lemma 2 (ii)",
    expected="refuted",
    grade="misprint",
    why="A bracket is misplaced: B(z̄₁ − y) should be the residual Bz̄₁ − y. As printed it is defined only "
    "for a square B, and it can vanish where the adjoint is large.",
    evaluations=1000,
    B=Real(0.1, 2),
    x=Real(-100, 100),
    y=Real(-100, 100),
    c=Real(0.01, 1, log=True),
)
def part_two(B: float, x: float, y: float, c: float) -> Conclusions:
    r"""Part (ii) of Lemma 2, with $\|B(\bar z_1 - y)\|$ in the bound.

    Take $q = A = N = 1$, so that this is defined, and the unit Gaussian kernel. The controls are $\bar v = 0$
    and $v(z) = c(z - x)e^{-(z - x)^2/2}$, of norm $R = c$. Both leave $x$ in place, so
    $\bar p_0 = B(Bx - y)$ and $p_0 = e^c\bar p_0$.
    """
    kappa, R = 2 + math.sqrt(3), c
    apart = math.expm1(c) * abs(B * (B * x - y))
    bracket = B + abs(B * (x - y)) * (1 + R * math.exp(kappa * R))
    return at_most(apart, kappa * math.exp(2 * kappa * R) * B * c * bracket, name="(ii)")


@claim(
    "barboni.lemma2.ii.corrected",
    place="Lemma 2 (ii)",
    uses=["barboni.lemma1", "barboni.lemma2.final_adjoint", "barboni.lemma2.last_step.corrected"],
    evaluations=200,
    mutants=[
        Mutant("no residual term", {"pair.other.residuals": "0 * pair.other.residuals"}),
        Mutant(
            "the printed bracket",
            {"pair.other.residuals": "(pair.other.z.end - pair.other.problem.y) @ pair.other.problem.B.T"},
        ),
    ],
    **SQUARE,
)
def part_two_corrected(**flows: Any) -> Conclusions:
    r"""Part (ii) of Lemma 2, with $\|B\bar z_1 - y\|$ in the bound.

    $B$ is square and the targets lie near the inputs, far from the origin: there the printed bound fails.
    """
    pair = two_flows(**flows)
    return with_printed_constant(pair, pair.other.residuals)


@claim(
    "barboni.lemma2.sharp",
    place="Lemma 2 (ii)",
    source="ours",
    evaluations=500,
    mutants=[
        Mutant("0.9 κ", {"max(pair.kernel.bounds)": "0.9 * max(pair.kernel.bounds)"}),
        Mutant("a quarter of the residual", {"pair.other.residuals": "pair.other.residuals / 4"}),
    ],
    **PAIRS,
)
def sharp(**flows: Any) -> Conclusions:
    r"""Part (ii) of Lemma 2 holds without its term $Re^{\kappa R}$, so the lost $\kappa$ does no harm.

    It also holds with the largest of the three constants of Property 4 in place of their sum. The two
    source terms of the adjoints' difference share one Grönwall factor, which the proof counts twice.
    """
    pair = two_flows(**flows)
    return adjoints_stay_close(pair, pair.other.residuals, max(pair.kernel.bounds), 0.0)


@claim(
    "barboni.lemma2.final_adjoint",
    place="Proof of Lemma 2 (ii)",
    evaluations=150,
    mutants=[
        Mutant("‖B‖ for ‖B‖²", {"b ** 2": "b"}),
        Mutant("1/N²", {"/ flow.problem.N": "/ flow.problem.N ** 2"}),
    ],
    **PAIRS,
)
def final_adjoint(**flows: Any) -> Conclusions:
    r"""At time 1, $\|p_1 - \bar p_1\| \le \|B\|^2\kappa e^{\kappa R}\|v - \bar v\|/N$."""
    kernel, flow, other, R, distance = two_flows(**flows)
    b, kappa = flow.problem.gains.b_max, kernel.kappa
    bound = b**2 * kappa * math.exp(kappa * R) * distance / flow.problem.N
    error = flow.error.adjoint + other.error.adjoint
    return at_most(lengths(flow.p.end - other.p.end).max(), bound, error=error)


def proved_constant(kappa: float, R: float, b: float, r: float) -> float:
    """N times the three terms with which the proof of (ii) ends."""
    twice = kappa * math.exp(2 * kappa * R)
    return b**2 * twice + b * twice * r + R * b * kappa**2 * math.exp(3 * kappa * R) * r


CONSTANTS: dict[str, Any] = {"kappa": Real(1, 10), "R": Real(0, 1), "b": Real(0.1, 10), "r": Real(0, 10)}


@claim(
    "barboni.lemma2.last_step",
    place="Proof of Lemma 2 (ii)",
    expected="refuted",
    grade="proof step",
    why="The proof ends with 1 + κR exp(κR) where the lemma has 1 + R exp(κR), and κ ≥ 1 whenever k(0) = 1. "
    "The lemma is true all the same, even without that term.",
    evaluations=500,
    **CONSTANTS,
)
def last_step(kappa: float, R: float, b: float, r: float) -> Conclusions:
    r"""The bound with which the proof of Lemma 2 (ii) ends implies the lemma's.

    Here $b = \|B\|$ and $r$ is the size of the residual.
    """
    stated = kappa * math.exp(2 * kappa * R) * b * (b + r * (1 + R * math.exp(kappa * R)))
    return at_most(proved_constant(kappa, R, b, r), stated)


@claim(
    "barboni.lemma2.last_step.corrected",
    place="Proof of Lemma 2 (ii)",
    evaluations=500,
    mutants=[Mutant("the lost κ", {"1 + kappa * R": "1 + R"})],
    **CONSTANTS,
)
def last_step_corrected(kappa: float, R: float, b: float, r: float) -> Conclusions:
    r"""The proof of Lemma 2 (ii) gives the lemma's bound with $1 + \kappa Re^{\kappa R}$."""
    stated = kappa * math.exp(2 * kappa * R) * b * (b + r * (1 + kappa * R * math.exp(kappa * R)))
    return equal(proved_constant(kappa, R, b, r), stated)
