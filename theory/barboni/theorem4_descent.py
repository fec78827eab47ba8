"""What gradient descent does on the counterexample to Theorem 4."""

import math

import numpy as np

from sims.flows import LinearControl, Problem, TimeGrid, descend
from sims.flows.linear import compress
from theory import Choice, Conclusions, Integer, Mutant, Real, at_least, at_most, claim, note
from theory.barboni.theorem4 import theorem4


@claim(
    "barboni.theorem4.descent",
    place="Theorem 4",
    source="ours",
    evaluations=6,
    mutants=[
        Mutant("a floor 10% higher", {"y**2 / 2": "1.1 * y**2 / 2"}),
        Mutant("a target that keeps orientation", y=Choice(0.5)),
    ],
    N=Integer(2000, 10_000, log=True),
    y=Real(-1.2, -0.8),
    R=Real(0.25, 0.45),
    eta=Real(0.05, 0.15),
)
def descent(N: int, y: float, R: float, eta: float) -> Conclusions:
    r"""Under the printed condition, descent toward a negative target stalls above the rate's bound.

    The instance is that of Theorem 4 with $A = B = x = 1$ and $W_0 = 0$, run for 200 steps. The loss stays
    above $y^2/2$, while the bound $(1 - \eta\mu)^k L(W_0)$ that the proof takes from Theorem 1, with
    $\mu = m(R) = e^{-2R}$, falls below it. $W$ stays constant in time and only falls, so its distance from
    $W_0$ gives $U_1 = e^W$.
    """
    theorem4(N, A=1, B=1, x=1, y=y, W0=0, R=R)  # assumes the printed condition
    one = np.ones((1, 1))
    problem = compress(Problem(one, one, np.ones((N, 1)), np.full((N, 1), y)))
    run = descend(problem, LinearControl(0 * one, TimeGrid(order=8)), eta, 200)
    k, floor = np.arange(len(run.losses)), y**2 / 2
    promised = (1 - eta * math.exp(-2 * R)) ** k * run.losses[0]
    note(step=k, loss=run.losses, floor=floor, promised=promised, determinant=np.exp(-run.distances))
    return (
        at_least(run.losses, floor, error=run.error.losses, name="the loss stays above the floor"),
        at_most(promised[-1], floor, name="the bound falls below it"),
    )
