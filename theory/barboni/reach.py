"""How far Theorem 2 reaches: the sizes that Eq. 15 asks for, beside those at which descent converges."""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from sims.flows import (
    Control,
    FeatureControl,
    KernelControl,
    Problem,
    TimeGrid,
    UnresolvedFlowError,
    descend,
    solve,
)
from sims.kernels import Kernel
from sims.lifting import convergence_condition, reduced_lifting_matrices, scaling_matrices
from sims.random_features import RandomFeatures
from sims.support.arrays import Floats
from sims.support.seeds import generator
from theory import Conclusions, Mutant, Seed, at_most, claim, least_size, note

KERNEL = Kernel(4.5)
GRID = TimeGrid(order=4)
STEPS, REDUCTION = 40, 1e-3
SAMPLES, FIXED_DELTA = (2, 3, 4, 6, 8, 12), 0.1
DELTAS, FIXED_N = (1, 1e-1, 1e-2, 1e-3, 1e-4), 4
DRAWS, COUNTS = 5, (1, 2, 3, 4, 6, 8, 11, 16, 23, 32, 45, 64, 128, 256)

Matrices = tuple[Floats, Floats]


def zigzag(matrices: Matrices, N: int, delta: float) -> Problem:
    """N inputs delta apart on a line, with targets that alternate between 1 and -1."""
    index = np.arange(N)[:, None]
    return Problem(*matrices, delta * index, (-1.0) ** index)


def natural_step(problem: Problem, start: Control) -> float:
    """The inverse of the largest curvature of the loss, linearised at the zero control."""
    space = start.features if isinstance(start, FeatureControl) else KERNEL
    return problem.N / (problem.gains.b_max**2 * space.spectrum(problem.starts)[-1])


def converges(problem: Problem, v: Control, rounds: int = 1) -> bool:
    """Whether descent finds a control whose true loss is below the target.

    It may take further `rounds` of steps for as long as each halves the loss.
    """
    target, eta = REDUCTION * problem.loss(problem.starts), natural_step(problem, v)
    with suppress(UnresolvedFlowError):
        for _ in range(rounds):
            run = descend(problem, v, eta, STEPS, stop_below=target)
            if run.losses[-1] < target:
                return solve(problem, run.end, 1e-3).loss < target
            if run.losses[-1] > run.losses[0] / 2:
                break
            v = run.end
    return False


def meets_eq15(problem: Problem, features: RandomFeatures | None = None) -> bool:
    """Eq. 15 from the zero control, at R = 1 / 3 kappa."""
    kappa, floor = (features or KERNEL).kappa, None
    R = 1 / (3 * kappa)
    if features:  # no point moves by more than R, which bounds the change in the matrix of features
        drift = math.sqrt(problem.N) * features.bounds.first * R
        floor = max(math.sqrt(features.least_eigenvalue(problem.starts)) - drift, 0) ** 2
    loss = problem.loss(problem.starts)
    condition = convergence_condition(
        KERNEL, problem.gains, problem.N, problem.delta, loss, R, kappa=kappa, floor=floor
    )
    return condition.met


def least_rung(is_enough: Callable[[float], bool], ratio: float) -> float:
    """The least of 1, ratio, ratio², ... that is enough."""
    return ratio ** (least_size(lambda k: is_enough(ratio ** (k - 1)), limit=1024) - 1)


def scaled(alpha: float) -> Matrices:
    return scaling_matrices(alpha, 1, 1)


def lifted(q: float) -> Matrices:
    return reduced_lifting_matrices(round(q), 1, 1)


@cache
def observed_size(matrices: Callable[[float], Matrices], ratio: float, N: int, delta: float) -> float:
    """The least power of `ratio` at which descent converges with the exact kernel."""
    zero = KernelControl.zero(KERNEL, 2, GRID)
    return least_rung(lambda size: converges(zigzag(matrices(size), N, delta), zero), ratio)


def asked_size(matrices: Callable[[float], Matrices], N: int, delta: float) -> float:
    """The least size, to within 10%, that meets Eq. 15 with the exact kernel."""
    return least_rung(lambda size: meets_eq15(zigzag(matrices(size), N, delta)), 1.1)


def first_count(is_enough: Callable[[RandomFeatures], bool], seed: int, draw: int) -> float:
    """The fewest of one draw's frequencies that are enough. More are not always better, so each is tried."""
    frequencies = KERNEL.frequencies(COUNTS[-1], 2, generator(seed, "reach", draw))
    return next((r for r in COUNTS if is_enough(RandomFeatures(frequencies[:r]))), math.inf)


@cache
def observed_count(alpha: float, N: int, delta: float, seed: int, draw: int) -> float:
    problem = zigzag(scaled(alpha), N, delta)
    return first_count(lambda phi: converges(problem, FeatureControl.zero(phi, GRID), 10), seed, draw)


def feature_counts(N: int, delta: float, seed: int) -> Floats:
    """The least number of features with which descent converges, and that meets Eq. 15: two medians."""
    alpha = 8 * asked_size(scaled, N, delta)
    problem = zigzag(scaled(alpha), N, delta)
    observed = [observed_count(alpha, N, delta, seed, draw) for draw in range(DRAWS)]
    asked = [first_count(lambda phi: meets_eq15(problem, phi), seed, draw) for draw in range(DRAWS)]
    return np.median([observed, asked], axis=1)


def asked_is_enough(measure: Callable[[int, float], ArrayLike]) -> Conclusions:
    cases = [(N, FIXED_DELTA) for N in SAMPLES] + [(FIXED_N, delta) for delta in DELTAS]
    found = {case: measure(*case) for case in dict.fromkeys(cases)}
    observed, asked = np.array([found[case] for case in cases]).T
    split = len(SAMPLES)
    note(N=SAMPLES, observed_by_N=observed[:split], asked_by_N=asked[:split], fixed_delta=FIXED_DELTA)
    note(delta=DELTAS, observed_by_delta=observed[split:], asked_by_delta=asked[split:], fixed_N=FIXED_N)
    return at_most(observed, asked)


IGNORES_DELTA = Mutant("Eq. 15 with λ = 1", {"floor=floor": "floor=1.0"})


@claim(
    "barboni.theorem2.reach.scale",
    place="Theorem 2, section D.1.2",
    source="ours",
    kind="experiment",
    mutants=[IGNORES_DELTA],
)
def scale() -> Conclusions:
    r"""Descent converges at a smaller scale $\alpha$ than Eq. 15 asks for.

    The kernel is Matérn with $\nu = 4.5$, and the $N$ inputs lie $\delta$ apart on a line with targets
    $\pm1$ in turn. A run converges if 40 steps, of the size that suits the linearised loss, divide the loss
    by 1000. A longer run may need less. Bisection tries the powers of $\sqrt2$ from 1, and $R = 1/3\kappa$.
    """
    return asked_is_enough(
        lambda N, delta: (observed_size(scaled, 2**0.5, N, delta), asked_size(scaled, N, delta))
    )


@claim(
    "barboni.theorem2.reach.lifting",
    place="Theorem 2, section D.1.1",
    source="ours",
    kind="experiment",
    mutants=[IGNORES_DELTA],
)
def lifting() -> Conclusions:
    r"""Descent converges at a smaller lifting dimension $q$ than Eq. 15 asks for.

    The data and the criterion are those of the scale's reach, and the runs try powers of 4. Descent from
    zero stays in a plane, so the runs are exact however large $q$ is.
    """
    return asked_is_enough(
        lambda N, delta: (observed_size(lifted, 4.0, N, delta), asked_size(lifted, N, delta))
    )


@claim(
    "barboni.theorem2.reach.features",
    place="Theorem 2, section D.2",
    source="ours",
    kind="experiment",
    evaluations=1,
    mutants=[
        Mutant(
            "Eq. 15 with the features' λ = 1",
            {"max(math.sqrt(features.least_eigenvalue(problem.starts)) - drift, 0)": "1.0"},
        )
    ],
    seed=Seed(),
)
def features(seed: int) -> Conclusions:
    r"""Descent converges with no more random features than Eq. 15 asks for.

    The data are those of the scale's reach, at 8 times the scale that meets Eq. 15 with the exact kernel.
    Few features give an ill-conditioned problem, so a run goes on for as long as 40 steps halve the loss.
    The condition uses each draw's own $\hat\kappa$, and a bound on $\hat\lambda$ along every flow of norm
    at most $R$. The counts are medians over five draws.

    Proposition 5 asks for more, because it makes the kernel accurate everywhere: at $\epsilon = 1/4$ its
    count is $16N^2(q\log(\|A\|r_0 + R) + \tau)$ times a hidden constant.
    """
    return asked_is_enough(lambda N, delta: feature_counts(N, delta, seed))
