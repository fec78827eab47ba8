"""Theorem 4: convergence of gradient descent on Linear-NODE. As printed, its condition lacks a factor √N."""

import math

import numpy as np

from sims.flows import LinearControl, Problem, TimeGrid, descend
from sims.flows.linear import compress, exact_flow, least_loss
from sims.support.arrays import Floats
from sims.support.seeds import generator
from theory import Array, Conclusions, Integer, Mutant, Real, Seed, assume, at_least, at_most, claim, note
from theory.barboni.descent_runs import obeys_eq10
from theory.barboni.linear_node import extreme_gains, random_problem


@claim(
    "barboni.theorem4",
    place="Theorem 4",
    uses=["barboni.theorem1", "barboni.linear.pl"],
    expected="refuted",
    grade="false statement",
    why="The condition lacks a factor √N: Eq. 9 with the section's m and M gives √(8N), not √8. Repeating "
    "the samples leaves the loss as it is and divides the left side by √N, so every target comes to satisfy "
    "it, also one that reverses orientation. No flow reaches such a target, and the loss has no minimiser. "
    "It is a slip of normalisation, and no other result depends on it.",
    slips=[
        "The theorem is derived from Theorem 1, which needs a smooth loss. Property 3 does not cover linear "
        "fields, which are unbounded, but the loss is smooth on every ball."
    ],
    N=Integer(1, 999),
    A=Real(0.5, 2),
    B=Real(0.5, 2),
    x=Real(0.5, 2),
    y=Real(-1, 1),
    W0=Real(-0.2, 0.2),
    R=Real(0.05, 1),
)
def theorem4(N: int, A: float, B: float, x: float, y: float, W0: float, R: float) -> Conclusions:
    r"""Under the printed condition, gradient descent on Linear-NODE converges to a global minimiser.

    The condition, with $R_0 = \|W_0\|$, is
    $$\sqrt8\,\frac{\sigma_{\max}(B^\top)\sigma_{\max}(A)\sigma_{\max}(X)}
    {\sigma_{\min}(B^\top)^2\sigma_{\min}(A)^2\sigma_r(X)^2}\sqrt{L(W_0) - L^*} \le Re^{-3(R + R_0)}.$$

    The test asks only that a minimiser exist. It is in one dimension, with $N$ copies of one sample
    $(x, y)$, so that $\sigma(X) = \sqrt N x$, $L^* = 0$ and $L = (BU_1Ax - y)^2/2$. The flow
    $U_1 = e^{\int W}$ takes every positive value and no other. If the best multiplier $y/BAx$ is negative,
    the loss falls toward $y^2/2$ as $\int W \to -\infty$ and never gets there, whatever the step size.

    To check by hand, take $A = B = x = 1$, $y = -1/2$, $W_0 = 0$, $R = 1/3$ and $N = 625$. The condition
    reads $0.12 \le 1/3e = 0.1226$. With the missing $\sqrt N$ its left side would be 3.
    """
    singular_value = math.sqrt(N) * x
    excess_loss = (B * math.exp(W0) * A * x - y) ** 2 / 2
    gains = B * A * singular_value / (B**2 * A**2 * singular_value**2)
    lhs = math.sqrt(8) * gains * math.sqrt(excess_loss)
    assume(at_most(lhs, R * math.exp(-3 * (R + abs(W0)))), "the printed condition")
    note(left_side_with_root_N=math.sqrt(N) * lhs, initial_loss=excess_loss)
    note(infimum_of_the_loss=min(y, 0) ** 2 / 2)
    return at_least(y / (B * A * x), 0, name="a minimiser exists: the best U₁ has a positive determinant")


@claim(
    "barboni.theorem4.with_minimiser",
    place="Theorem 4",
    source="ours",
    expected="refuted",
    why="Assuming that a minimiser exists does not mend the printed condition. In the plane a half turn "
    "reaches the targets, but descent from zero never starts to turn.",
    N=Integer(3, 10_000, log=True),
    c=Real(-2, 2),
    R=Real(0.05, 1),
)
def with_minimiser(N: int, c: float, R: float) -> Conclusions:
    r"""Is the printed condition of Theorem 4 enough when the loss has a minimiser?

    The inputs are $N$ equally spaced unit vectors in the plane, $A = B = \mathrm{Id}$, $Y = cX$ with
    $c \ne 0$, and $W_0 = 0$. A dilation, with a half turn if $c < 0$, has zero loss. By symmetry every
    iterate is $w\,\mathrm{Id}$ for any step size, and there $L = (e^w - c)^2/2$. The test is that the
    infimum over $w$ is zero.
    """
    assume(abs(c) >= 0.01, "a minimiser exists")
    singular_value, excess_loss = math.sqrt(N / 2), (1 - c) ** 2 / 2
    lhs = math.sqrt(8) / singular_value * math.sqrt(excess_loss)
    assume(at_most(lhs, R * math.exp(-3 * R)), "the printed condition")
    return at_most(min(c, 0) ** 2 / 2, 0, name="descent can reach the least loss")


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
