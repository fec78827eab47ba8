"""Theorem 4: convergence of gradient descent on Linear-NODE. As printed, its condition lacks a factor √N."""

import math

import numpy as np

from sims.flows import LinearControl, Problem, TimeGrid, descend
from sims.flows.linear import compress, exact_flow, least_loss
from sims.support.arrays import Floats
from sims.support.seeds import generator
from theory import Array, Conclusions, Integer, Mutant, Real, Seed, assume, at_least, at_most, claim
from theory.barboni.descent_runs import obeys_eq10
from theory.barboni.linear_node import extreme_gains, random_problem


@claim(
    "barboni.theorem4",
    place="Theorem 4",
    uses=["barboni.theorem1", "barboni.linear.pl"],
    expected="refuted",
    grade="false statement",
    why="The condition lacks a factor √N: Eq. 9 with the section's m and M gives √(8N), not √8. So enough "
    "samples satisfy it for any target, also one that reverses orientation, which no flow can reach: "
    "then the loss has no minimiser. It is a slip of normalisation, and no other result depends on it.",
    evaluations=3000,
    N=Integer(1, 10_000, log=True),
    A=Real(0.5, 2),
    B=Real(0.5, 2),
    x=Real(0.5, 2),
    y=Real(-2, 2),
    W0=Real(-0.5, 0.5),
    R=Real(0.01, 2),
)
def theorem4(N: int, A: float, B: float, x: float, y: float, W0: float, R: float) -> Conclusions:
    r"""Under the printed condition, gradient descent on Linear-NODE converges to a global minimiser.

    The condition, with $R_0 = \|W_0\|$, is
    $$\sqrt8\,\frac{\sigma_{\max}(B^\top)\sigma_{\max}(A)\sigma_{\max}(X)}
    {\sigma_{\min}(B^\top)^2\sigma_{\min}(A)^2\sigma_r(X)^2}\sqrt{L(W_0) - L^*} \le Re^{-3(R + R_0)}.$$

    The test is in one dimension, with $N$ samples $(x, y)$, and asks only that a minimiser exist. The loss
    is $(BU_1Ax - y)^2/2$, and $U_1 = \det U_1 = e^{\int W}$ takes every positive value and no other. If
    the best multiplier $y/BAx$ is negative, the loss falls toward $y^2/2$ as $\int W \to -\infty$ and
    never gets there, whatever the step size.
    """
    singular_value = math.sqrt(N) * x
    excess_loss = (B * math.exp(W0) * A * x - y) ** 2 / 2  # L* is 0
    gains = B * A * singular_value / (B**2 * A**2 * singular_value**2)
    lhs = math.sqrt(8) * gains * math.sqrt(excess_loss)
    assume(at_most(lhs, R * math.exp(-3 * (R + abs(W0)))), "the printed condition")
    return at_least(y / (B * A * x), 0, name="a minimiser exists: the best U₁ has a positive determinant")


@claim(
    "barboni.theorem4.corrected",
    place="Theorem 4",
    uses=["barboni.theorem1", "barboni.linear.pl"],
    evaluations=80,
    mutants=[
        Mutant("the printed condition", {"8 * N": "8"}),
        Mutant("three times the rate", {"eta * mu": "3 * eta * mu"}),
        Mutant("R / 3", {"mu, R": "mu, R / 3"}),
    ],
    q=Integer(1, 3),
    N=Integer(1, 3000, log=True),
    W0=Array(("q", "q"), -0.1, 0.1),
    R=Real(0.02, 1, log=True),
    skew=Real(1, 2, log=True),
    fill=Real(0.1, 0.999),
    seed=Seed(),
)
def corrected(q: int, N: int, W0: Floats, R: float, skew: float, fill: float, seed: int) -> Conclusions:
    r"""With $\sqrt{8N}$ for $\sqrt8$, gradient descent on Linear-NODE converges at a linear rate.

    As in Theorem 1, $\tilde L(W^k) \le (1 - \eta\mu)^k\tilde L(W_0)$ and $\|W^k - W_0\| \le R$, with
    $\mu = m(R + R_0)$. The step is $1/\beta$, for a bound $\beta$ on the second derivative of the loss in
    that ball.

    Each case is a run of 30 steps on random matrices and data of any rank. The targets have a part outside
    the span of the inputs, and the rest is scaled so that the left side is `fill` times the right.
    """
    rng = generator(seed, "theorem 4")
    drawn = random_problem(q, N, skew, rng)
    (least, greatest), rho = extreme_gains(drawn), R + float(np.linalg.norm(W0))
    factor, allowed = math.sqrt(8 * N) * greatest / least**2, R * math.exp(-3 * rho)

    inside = drawn.x @ np.linalg.lstsq(drawn.x, drawn.y)[0]
    scale = fill * allowed / factor * math.sqrt(2 * N) / np.linalg.norm(inside)
    y = exact_flow(drawn, W0).outputs + scale * (inside + rng.uniform() * (drawn.y - inside))
    problem = Problem(drawn.A, drawn.B, drawn.x, y)
    excess = exact_flow(problem, W0).loss - least_loss(problem)
    assume(at_most(factor * math.sqrt(excess), allowed), "the corrected condition")

    mu, root_M = least**2 / N * math.exp(-2 * rho), greatest / math.sqrt(N) * math.exp(rho)
    eta = 1 / (root_M**2 + root_M * (math.sqrt(2 * excess) + root_M * R))
    start = LinearControl(W0, TimeGrid(order=6))
    run = descend(compress(problem), start, eta, 30, stop_below=1e-9 * excess)
    return obeys_eq10(run, eta * mu, R)
