"""Property 3: the gradient of the loss is Lipschitz on bounded sets of controls."""

import math
from typing import Any

import numpy as np

from sims.flows import Control, Problem
from sims.kernels import Kernel
from theory import Choice, Conclusions, Mutant, Real, at_most, claim
from theory.barboni.flow_instances import FLOWS, PAIRS, Pair, build, lengths, two_flows


def term_bounds(problem: Problem, kappa: float, R: float, loss: float) -> tuple[float, float]:
    """sqrt(Lambda) C_3 and C_4, with Lambda = N, where `loss` stands for L*(R)."""
    b, N, growth = problem.gains.b_max, problem.N, math.exp(kappa * R)
    C3 = kappa * growth**2 * b * math.sqrt((2 * b**2 + 4 * (1 + R * growth) ** 2 * loss) / N)
    C4 = kappa**2 * growth**2 * b * math.sqrt(2 * loss)
    return math.sqrt(N) * C3, C4


def loss_ceiling(problem: Problem, kappa: float, R: float) -> float:
    """A bound on L*(R), the greatest loss among the controls of norm at most R."""
    worst = lengths(problem.residuals(problem.starts)) + problem.gains.b_max * kappa * R
    return float(np.mean(worst**2)) / 2


def bounds_for(pair: Pair) -> tuple[float, float]:
    """The bounds on T_1 and T_2, with the second control's loss: it is what the proof uses of L*(R)."""
    first, second = term_bounds(pair.flow.problem, pair.kernel.kappa, pair.R, pair.other.loss)
    return first * pair.distance, second * pair.distance


def terms(pair: Pair) -> tuple[Control, Control]:
    """The two fields whose sum is the difference of the gradients, and whose norms are T_1 and T_2."""
    between = pair.flow.control.representer(pair.flow.z.inside, -pair.other.p.inside)
    return pair.flow.gradient - between, between - pair.other.gradient


def error_of_terms(pair: Pair) -> float:
    """A bound on the error of the norm of either term, or of their sum."""
    flow, other = pair.flow, pair.other
    moved = pair.kernel.bounds.first * flow.error.state * lengths(other.p.inside).max()
    between = flow.problem.N * (moved + other.error.adjoint) + other.gradient.norm_rounding()
    return flow.error.gradient + other.error.gradient + between


@claim(
    "barboni.property3",
    place="Property 3",
    uses=["barboni.property3.terms", "barboni.property3.sum.corrected", "barboni.property3.loss_bound"],
    evaluations=200,
    mutants=[
        Mutant("C / 2", {"math.hypot(*bounds_for(pair))": "math.hypot(*bounds_for(pair)) / 2"}),
        Mutant("C without the loss", {"pair.R, pair.other.loss": "pair.R, 0.0"}),
    ],
    slips=[
        "The proof uses Λ from Assumption 2, which the property does not assume. Assumption 1 gives Λ ≤ Nκ².",
        "The difference of the two gradients is written with the opposite sign, which changes no norm.",
    ],
    **PAIRS,
)
def property3(**flows: Any) -> Conclusions:
    r"""For controls of norm at most $R$, $\|\nabla L(v) - \nabla L(\bar v)\| \le C(R)\|v - \bar v\|$.

    The property only says that some $C$ exists. The test uses the one that the proof names,
    $C^2 = \Lambda C_3^2 + C_4^2$, with $\Lambda = N$ and with $L(\bar v)$ in place of the larger $L^*(R)$.
    """
    pair = two_flows(**flows)
    apart = (pair.flow.gradient - pair.other.gradient).norm()
    return at_most(apart, math.hypot(*bounds_for(pair)), error=error_of_terms(pair))


@claim(
    "barboni.property3.terms",
    place="Proof of Property 3",
    uses=["barboni.property1", "barboni.lemma1", "barboni.lemma2", "barboni.property3.kernel_lipschitz"],
    evaluations=450,
    mutants=[
        Mutant("C₃ / 2", {"math.sqrt(N) * C3": "math.sqrt(N) * C3 / 2"}),
        Mutant("C₄ / 10", {"math.sqrt(2 * loss)": "math.sqrt(2 * loss) / 10"}),
    ],
    **PAIRS,
)
def two_terms(**flows: Any) -> Conclusions:
    r"""At each time, $T_1 \le \sqrt\Lambda\,C_3\|v - \bar v\|$ and $T_2 \le C_4\|v - \bar v\|$.

    $T_1 = \|\sum_i K(\cdot, z^i)(p^i - \bar p^i)\|$ is what the adjoints contribute to the difference of
    the gradients, and $T_2 = \|\sum_i (K(\cdot, z^i) - K(\cdot, \bar z^i))\bar p^i\|$ what the points do.
    """
    pair = two_flows(**flows)
    return [
        at_most(term.pointwise_norms().max(), bound, error=error_of_terms(pair), name=name)
        for name, term, bound in zip(("T₁", "T₂"), terms(pair), bounds_for(pair), strict=True)
    ]


@claim(
    "barboni.property3.sum",
    place="Proof of Property 3, last line",
    expected="refuted",
    grade="proof step",
    why="The proof bounds the difference by T₁ + T₂ and then adds the two constants in squares, which drops "
    "the cross term. The paper does not print this inequality, but its last line needs it. The proof "
    "supports C = √Λ C₃ + C₄. No counterexample to the printed C was found, and the property needs "
    "only some C.",
    evaluations=300,
    c=Real(0.1, 2),
    y=Real(-2, 2),
)
def sum_of_terms(c: float, y: float) -> Conclusions:
    r"""The step that gives $C(R)$: $\|\nabla L(v) - \nabla L(\bar v)\|^2 \le \int T_1^2 + T_2^2\,dt$.

    Take $q = A = B = 1$, one sample $(0, y)$, the unit Gaussian kernel and $\bar v = 0$. The control
    $v_t = c\,k(\cdot, ct)$ carries the point along $z_t = ct$, where $Dv_t = 0$. So both adjoints are
    constant: $p = y - c$ and $\bar p = y$.
    """
    p, p_bar = y - c, y
    overlap = math.sqrt(math.pi / 2) * math.erf(c / math.sqrt(2)) / c  # the integral of k(ct)
    apart = p**2 + p_bar**2 - 2 * p * p_bar * overlap
    return at_most(apart, (p - p_bar) ** 2 + p_bar**2 * (2 - 2 * overlap))


@claim(
    "barboni.property3.sum.corrected",
    place="Proof of Property 3, last line",
    evaluations=150,
    mutants=[
        Mutant("no cross term", {"T1 + T2": "np.hypot(T1, T2)"}),
        Mutant("a tenth of the cross term", {"T1 + T2": "np.sqrt(T1**2 + 0.2 * T1 * T2 + T2**2)"}),
    ],
    **PAIRS,
)
def sum_of_terms_corrected(**flows: Any) -> Conclusions:
    r"""The triangle inequality gives $\|\nabla L(v) - \nabla L(\bar v)\|^2 \le \int (T_1 + T_2)^2\,dt$."""
    pair = two_flows(**flows)
    T1, T2 = (term.pointwise_norms() for term in terms(pair))
    bound = math.sqrt(pair.flow.control.grid.weights @ np.square(T1 + T2))
    apart = (pair.flow.gradient - pair.other.gradient).norm()
    return at_most(apart, bound, error=3 * error_of_terms(pair))


@claim(
    "barboni.property3.kernel_lipschitz",
    place="Proof of Property 3",
    evaluations=600,
    mutants=[Mutant("0.9 κ₁", {"kernel.bounds.first": "0.9 * kernel.bounds.first"})],
    nu=Choice(math.inf, 2.5, 4.5),
    sigma=Real(0.1, 3, log=True),
    r=Real(1e-6, 10, log=True),
)
def kernel_lipschitz(nu: float, sigma: float, r: float) -> Conclusions:
    r"""Moving a centre: $\|(K(\cdot, z) - K(\cdot, \bar z))p\|_V \le \kappa\|z - \bar z\|\|p\|$.

    For a unit $p$ and centres $r$ apart the left side is $\sqrt{2 - 2k(r)}$. It is tested with the bound
    $\kappa_1 \le \kappa$ on the first derivative, which is what the proof uses.
    """
    kernel = Kernel(nu, sigma)
    return at_most(math.sqrt(2 * kernel.complement(r)), kernel.bounds.first * r)


@claim(
    "barboni.property3.loss_bound",
    place="Proof of Property 3",
    source="ours",
    evaluations=400,
    mutants=[Mutant("0.9 κR", {"b_max * kappa * R": "b_max * 0.9 * kappa * R"})],
    **FLOWS,
)
def loss_bound(**flow: Any) -> Conclusions:
    r"""The loss is bounded on balls: $L^*(R) \le \frac1{2N}\sum_i(\|BAx^i - y^i\| + \|B\|\kappa R)^2$.

    The proof gets a finite $L^*(R)$ from continuity, which is not enough in infinite dimension. This bound
    closes the gap.
    """
    instance = build(**flow)
    found = instance.solve()
    ceiling = loss_ceiling(instance.problem, instance.kernel.kappa, instance.v.norm())
    return at_most(found.loss, ceiling, error=found.error.loss)
