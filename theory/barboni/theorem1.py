"""Section B: gradient descent under a local Polyak-Łojasiewicz inequality."""

import math
from typing import Any

import numpy as np

from sims.flows.descent import Curves
from sims.landscapes import Landscape
from sims.support.arrays import Floats
from theory import Array, Choice, Conclusions, Integer, Mutant, Real, assume, at_most, claim
from theory.barboni.descent_runs import eq10

STEPS = 60
LARGEST_RADIUS = {"quadratic": 10, "wavy": 3000, "exponential": 3}
"""The wavy loss needs a large R before Eq. 9 admits starts beyond its convex part."""

LOSSES: dict[str, Any] = {
    "well": Choice(*LARGEST_RADIUS),
    "n": Integer(1, 4),
    "weights": Array("n", 0.3, 3, log=True),
    "direction": Array("n", -1, 1),
}


@claim(
    "barboni.theorem1",
    place="Theorem 1, proved in section B",
    source="reconstructed",
    uses=["barboni.theorem1.descent", "barboni.theorem1.series.corrected"],
    evaluations=600,
    slips=["The proof takes m to be non-increasing and M non-decreasing; Definition 2 may well say so."],
    mutants=[
        Mutant("twice the rate", {"eta * m": "2 * eta * m"}),
        Mutant("a third of the radius", {"eta * m, R": "eta * m, R / 3"}),
        Mutant("1 for 2√2 in Eq. 9", {"2 * math.sqrt(2)": "1"}),
        Mutant("steps up to 1.5/β", step=Real(0.01, 1.5)),
    ],
    radius=Real(0.01, 1, log=True),
    share=Real(0.1, 3, log=True),
    step=Real(0.01, 1),
    **LOSSES,
)
def theorem1(
    well: str, n: int, weights: Floats, direction: Floats, radius: float, share: float, step: float
) -> Conclusions:
    r"""A small enough initial loss makes gradient descent converge linearly, inside a ball.

    Let $2 m(\|v\|) L \le \|\nabla L\|^2 \le 2 M(\|v\|) L$, put $\rho = \|v^0\| + R$, and assume Eq. 9,
    $2\sqrt 2 \sqrt{M(\rho) L(v^0)} / m(\rho) \le R$. If $L$ is $\beta$-smooth on $B(v^0, R)$ and
    $\eta \le 1/\beta$, then $L(v^k) \le (1 - \eta\, m(\rho))^k L(v^0)$ and $\|v^k - v^0\| \le R$.

    Descent runs for 60 steps on sums of quadratic wells, of the non-convex $u^2 + 3 \sin^2 u$, or of
    $(e^u - 1)^2 / 2$, whose constants are only local. The start is scaled until the left side of Eq. 9 is
    `share` times $R$, and $\eta$ is `step` over $\beta$.
    """
    assume(np.linalg.norm(direction) > 1e-6, "a direction for the start", ours=True)
    landscape, R = Landscape(well, weights), radius * LARGEST_RADIUS[well]
    v0 = landscape.start(direction, R, share)
    m, M, beta = landscape.constants(float(np.linalg.norm(v0)) + R)
    assume(at_most(2 * math.sqrt(2) * math.sqrt(M * landscape.loss(v0)) / m, R), "Eq. 9")
    eta = step / beta
    v = landscape.descend(v0, eta, STEPS)
    return eq10(Curves(landscape.loss(v), np.linalg.norm(v - v0, axis=1)), eta * m, R)


@claim(
    "barboni.theorem1.descent",
    place="Section B, the descent step",
    evaluations=1200,
    slips=["The smoothness bound has ∇L(v) for ∇L(v^k)."],
    mutants=[
        Mutant("steps up to 1.5/β", step=Real(0.01, 1.5)),
        Mutant("0.6 η for η/2", {"eta / 2 * squared": "0.6 * eta * squared"}),
    ],
    size=Real(0.01, 5, log=True),
    step=Real(0.01, 1),
    **LOSSES,
)
def descent(well: str, n: int, weights: Floats, direction: Floats, size: float, step: float) -> Conclusions:
    r"""A step of at most $1/\beta$ lowers the loss by at least $\eta \|\nabla L\|^2 / 2$.

    Here $L$ is $\beta$-smooth on a ball that holds both ends of the step.
    """
    landscape, v = Landscape(well, weights), size * direction
    rho = float(np.linalg.norm(v))
    assume(rho > 1e-6, "not at the minimum", ours=True)
    eta = step / landscape.constants(rho)[2]
    after = landscape.descend(v, eta, 1)[1]
    assume(at_most(np.linalg.norm(after), rho), "the step stays in the ball")
    squared = (landscape.gradient(v) ** 2).sum()
    return at_most(landscape.loss(after) + eta / 2 * squared, landscape.loss(v))


@claim(
    "barboni.theorem1.series",
    place="Section B, the bound on the distance travelled",
    expected="refuted",
    grade="misprint",
    why="The exponent −l/2 makes the terms grow. The induction hypothesis gives +l/2, and the rest of the "
    "proof then stands.",
    evaluations=500,
    x=Real(1e-3, 0.9, log=True),
    k=Integer(0, 50),
)
def series(x: float, k: int) -> Conclusions:
    r"""With $x = \eta\mu$, $\sum_{l=0}^k (1 - x)^{-l/2} \le (1 - \sqrt{1 - x})^{-1}$."""
    return at_most(sum((1 - x) ** (-l / 2) for l in range(k + 1)), 1 / (1 - math.sqrt(1 - x)))


@claim(
    "barboni.theorem1.series.corrected",
    place="Section B, the bound on the distance travelled",
    evaluations=1000,
    mutants=[
        Mutant("the printed exponent", {"** l": "** -l"}, x=Real(1e-3, 0.9, log=True)),
        Mutant("1/x for 2/x", {"2 / x": "1 / x"}),
        Mutant("1.99/x for 2/x", {"2 / x": "1.99 / x"}),
        Mutant("the limit without its root", {"1 / (1 - math.sqrt(1 - x))": "1 / x"}),
    ],
    x=Real(1e-3, 1, log=True),
    k=Integer(0, 100),
)
def series_corrected(x: float, k: int) -> Conclusions:
    r"""With $x = \eta\mu \le 1$, $\sum_{l=0}^k (1 - x)^{l/2} \le (1 - \sqrt{1 - x})^{-1} \le 2/x$."""
    limit = 1 / (1 - math.sqrt(1 - x))
    return (
        at_most(sum(math.sqrt(1 - x) ** l for l in range(k + 1)), limit, name="sum"),
        at_most(limit, 2 / x, name="limit"),
    )
