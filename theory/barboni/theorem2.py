"""Theorem 2: under Eq. 15, gradient descent on RKHS-NODE converges at a linear rate.

Random instances almost never satisfy Eq. 15, so three families are built to.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from sims.flows import KernelControl, Problem, Solution, TimeGrid, descend
from sims.kernels import Kernel
from sims.lifting import Condition, convergence_condition, reduced_lifting_matrices, scaling_matrices
from sims.support.seeds import generator
from theory import Choice, Conclusions, Integer, Mutant, Real, Seed, assume, at_most, claim, least_size
from theory.barboni.descent_runs import obeys_eq10
from theory.barboni.flow_instances import PAIRS, separated_inputs, two_flows
from theory.barboni.property3 import loss_ceiling, term_bounds

GRID = TimeGrid(order=4)  # Eq. 15 keeps the flows weak

FAMILIES: dict[str, Any] = {
    "family": Choice("scaled", "lifted", "near"),
    "N": Integer(2, 6),
    "d": Integer(1, 2),
    "nu": Choice(math.inf, 2.5),
    "delta": Real(1e-4, 1, log=True),
    "kappa_R": Real(0.05, 1, log=True),
    "room": Real(1.001, 3, log=True),
    "seed": Seed(),
}


class Start(NamedTuple):
    problem: Problem
    v: KernelControl
    R: float

    def condition(self) -> Condition:
        """Eq. 15."""
        problem, v = self.problem, self.v
        loss = Solution.on_grid(problem, v).loss
        return convergence_condition(
            v.kernel, problem.gains, problem.N, problem.delta, loss, self.R, v.norm()
        )


def built_start(
    family: str, N: int, d: int, nu: float, delta: float, kappa_R: float, room: float, seed: int
) -> Start:
    """An instance that is `room` times inside Eq. 15."""
    rng, kernel = generator(seed, "theorem 2"), Kernel(nu)
    R, y = kappa_R / kernel.kappa, rng.uniform(-1, 1, (N, d))
    if family == "near":
        gap = kernel.beta(N) * math.exp(2 * kappa_R) * rng.uniform(0.9, 1.5)
        x, A, B = separated_inputs(N, d, gap, rng), np.eye(d + 1, d), rng.standard_normal((d, d + 1))
        v = KernelControl(
            kernel, x @ A.T + rng.standard_normal((N, d + 1)), rng.normal(size=(N, d + 1)), GRID
        )
        v = R * rng.uniform() / v.norm() * v
        outputs = Solution.on_grid(Problem(A, B, x, y), v).z.end @ B.T
        too_far = Start(Problem(A, B, x, outputs + y), v, R).condition().lhs / R
        return Start(Problem(A, B, x, outputs + y / (room * too_far)), v, R)

    x, zero = separated_inputs(N, d, delta, rng), KernelControl.zero(kernel, 2 * d, GRID)

    def at(size: float) -> Start:
        lifted = family == "lifted"
        A, B = reduced_lifting_matrices(d * int(size**4), d, d) if lifted else scaling_matrices(size, d, d)
        return Start(Problem(A, B, x, y), zero, R)

    return at(room * least_size(lambda size: at(size).condition().met))


def descent_keeps_its_promise(start: Start, condition: Condition, eta: float) -> Conclusions:
    assume(at_most(condition.lhs, start.R), "Eq. 15")
    run = descend(start.problem, start.v, eta, 30, stop_below=1e-9 * Solution.on_grid(*start[:2]).loss)
    return obeys_eq10(run, eta * condition.m, start.R)


@claim(
    "barboni.theorem2",
    place="Theorem 2, Eq. 15",
    source="reconstructed",
    uses=["barboni.theorem1", "barboni.property2", "barboni.theorem2.smooth"],
    evaluations=30,
    mutants=[
        Mutant("m without 1/N", {"eta * condition.m": "eta * condition.m * start.problem.N"}),
        Mutant("R / 30", {"condition.m, start.R": "condition.m, start.R / 30"}),
        Mutant("three times the rate", {"eta * condition.m": "3 * eta * condition.m"}),
    ],
    **FAMILIES,
)
def theorem2(**instance: Any) -> Conclusions:
    r"""Under Eq. 15, gradient descent has $L(v^k) \le (1 - \eta\mu)^kL(v^0)$ and stays within $R$ of $v^0$.

    Eq. 15 is $\sqrt{8M(\rho)L(v^0)}/m(\rho) \le R$, with $\rho = \|v^0\| + R$ and the $m$, $M$ of Property 2,
    and $\mu = m(\rho)$. The step is the largest that the proof allows, $1/(\sqrt\Lambda\,C_3 + C_4)$.

    Each case is a run of 30 steps with the exact kernel. `scaled` and `lifted` start at zero, with the
    matrices of section D.1 at `room` times the least size that meets Eq. 15. `near` has matrices of
    ordinary size, overlapping kernels, a random start, and targets close to the start's outputs.
    """
    start = built_start(**instance)
    kappa, rho = start.v.kernel.kappa, start.v.norm() + start.R
    C = sum(term_bounds(start.problem, kappa, rho, loss_ceiling(start.problem, kappa, rho)))
    return descent_keeps_its_promise(start, start.condition(), 1 / C)


@claim(
    "barboni.theorem2.long_step",
    place="Theorem 2",
    source="ours",
    evaluations=30,
    mutants=[
        Mutant("R / 6", {"condition.m, start.R": "condition.m, start.R / 6"}),
        Mutant(
            "Eq. 15 with 10 R", {"condition.lhs, start.R": "condition.lhs, 10 * start.R"}, room=Real(0.1, 0.2)
        ),
    ],
    **FAMILIES,
)
def long_step(**instance: Any) -> Conclusions:
    r"""The conclusions of Theorem 2 also hold for the step $1/M(\rho)$, which is larger than the proof's.

    With it a short run goes far enough to test the radius near its limit.
    """
    start = built_start(**instance)
    condition = start.condition()
    return descent_keeps_its_promise(start, condition, 1 / condition.M)


@claim(
    "barboni.theorem2.smooth",
    place="Proof of Theorem 2",
    uses=["barboni.property3"],
    evaluations=200,
    mutants=[Mutant("C / 2", {"C / 2": "C / 4"})],
    **PAIRS,
)
def smooth(**flows: Any) -> Conclusions:
    r"""For controls of norm at most $R$, the loss exceeds its tangent by at most $\frac C2\|\bar v - v\|^2$.

    $C = \sqrt\Lambda\,C_3 + C_4$, with $L(v)$ in place of the larger $L^*(R)$.
    """
    kernel, flow, other, R, distance = two_flows(**flows)
    C = sum(term_bounds(flow.problem, kernel.kappa, R, flow.loss))
    remainder = other.loss - flow.loss - flow.gradient.inner(other.control - flow.control)
    error = flow.error.loss + other.error.loss + flow.error.gradient * distance
    return at_most(remainder, C / 2 * distance**2, error=error)
