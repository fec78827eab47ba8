"""The Monte Carlo kernel loss of Section 3."""

from sims.experiments.rates.problem import DRAWS, Cell, diverged, draw_trial
from theory import Choice, Conclusions, Mutant, at_most, claim

STEPS = 30
TRIALS = 3


def divergences(factor: float, depth: int, m: int, N: int, spread: float) -> int:
    """How many trials diverge on `factor` times the loss with two means."""
    from sims.experiments.rates.fused import descend

    cell = Cell(3, depth, "kernel", m, N, STEPS, learning_rate=0.05, spread=spread, seed=0)
    trials = [draw_trial(cell, number) for number in range(TRIALS)]
    return sum(diverged(descend(trial, STEPS, factor * cell.learning_rate), trial) for trial in trials)


@claim(
    "welper.mc_loss",
    place="Section 3, kernel loss",
    kind="experiment",
    evaluations=16,
    expected="refuted",
    grade="misprint",
    why="The displayed sums lack their factors 1/N and 1/N_k, so the loss is 2 N N_k² times Eq. 15 and"
    " gradient descent at rate 0.05 blows up. With means it trains, so this casts no doubt on the tables.",
    depth=Choice(2, 5),
    m=Choice(40, 64),
    N=Choice(100, 250),
    spread=Choice(0.1, 0.01),
)
def mc_loss(depth: int, m: int, N: int, spread: float) -> Conclusions:
    r"""Gradient descent at rate 0.05 lowers $\sum_i [\sum_j f_\theta(x_{ij}) - f(x_{ij})]^2$.

    There are $N$ centres with $N_k = 10$ points each. No trial may end 30 steps with a loss above its first
    or with an overflow. The 0.01 of the points' distribution is read both as a variance and as a deviation.
    """
    return at_most(divergences(N * DRAWS**2, depth, m, N, spread), 0)


@claim(
    "welper.mc_loss.corrected",
    place="Section 3, kernel loss",
    kind="experiment",
    evaluations=16,
    mutants=[
        Mutant("a sum over the centres", {"divergences(1,": "divergences(N,"}),
        Mutant("a sum over each centre's points", {"divergences(1,": "divergences(DRAWS**2,"}),
    ],
    depth=Choice(2, 5),
    m=Choice(40, 64),
    N=Choice(100, 250),
    spread=Choice(0.1, 0.01),
)
def mc_loss_corrected(depth: int, m: int, N: int, spread: float) -> Conclusions:
    r"""Gradient descent at rate 0.05 lowers the Monte Carlo loss when both of its sums are means.

    The loss is $\frac1N \sum_i [\frac1{N_k} \sum_j f_\theta(x_{ij}) - f(x_{ij})]^2$, which our tables are
    trained with. The test is that of the printed loss.
    """
    return at_most(divergences(1, depth, m, N, spread), 0)
