"""How far Theorem 2 reaches: the sizes that Eq. 15 asks for, beside those at which descent converges."""

import math
from collections.abc import Callable

import numpy as np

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
DRAWS = 5

Matrices = tuple[Floats, Floats]


def zigzag(matrices: Matrices, N: int, delta: float) -> Problem:
    """N inputs delta apart on a line, with targets that alternate between 1 and -1."""
    index = np.arange(N)[:, None]
    return Problem(*matrices, delta * index, (-1.0) ** index)


def natural_step(problem: Problem, start: Control) -> float:
    """The inverse of the largest curvature of the loss, linearised at the zero control."""
    space = start.features if isinstance(start, FeatureControl) else KERNEL
    return problem.N / (problem.gains.b_max**2 * space.spectrum(problem.starts)[-1])


def converges(problem: Problem, start: Control) -> bool:
    """Whether a short run ends at a control whose true loss is below the target."""
    target = REDUCTION * problem.loss(problem.starts)
    try:
        run = descend(problem, start, natural_step(problem, start), STEPS, stop_below=target)
        return run.losses[-1] < target and solve(problem, run.end, 1e-3).loss < target
    except UnresolvedFlowError:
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


def least_rung(is_enough: Callable[[float], bool], first: float, ratio: float) -> float:
    """The least of first, first * ratio, first * ratio², ... that is enough."""
    return first * ratio ** (least_size(lambda k: is_enough(first * ratio ** (k - 1)), limit=128) - 1)


def sizes(matrices: Callable[[float], Matrices], first: float, ratio: float, N: int, delta: float) -> Floats:
    """The least size at which descent converges with the exact kernel, and the least that meets Eq. 15."""
    zero = KernelControl.zero(KERNEL, 2, GRID)
    observed = least_rung(lambda size: converges(zigzag(matrices(size), N, delta), zero), first, ratio)
    asked = least_rung(lambda size: meets_eq15(zigzag(matrices(size), N, delta)), first, ratio)
    return np.array([observed, asked])


def scaled(alpha: float) -> Matrices:
    return scaling_matrices(alpha, 1, 1)


def lifted(q: float) -> Matrices:
    return reduced_lifting_matrices(round(q), 1, 1)


def feature_counts(N: int, delta: float, seed: int) -> Floats:
    """Like `sizes` for the number of random features, as medians over draws."""
    alpha = 8 * least_rung(lambda alpha: meets_eq15(zigzag(scaled(alpha), N, delta)), 1, 2)
    problem = zigzag(scaled(alpha), N, delta)

    def counts(draw: int) -> tuple[float, float]:
        frequencies = KERNEL.frequencies(2**12, 2, generator(seed, "reach", draw))

        def first(r: float) -> RandomFeatures:
            return RandomFeatures(frequencies[: round(r)])

        return (
            least_rung(lambda r: converges(problem, FeatureControl.zero(first(r), GRID)), 1, 2),
            least_rung(lambda r: meets_eq15(problem, first(r)), 1, 2),
        )

    return np.median([counts(draw) for draw in range(DRAWS)], axis=0)


def asked_is_enough(measure: Callable[[int, float], Floats]) -> Conclusions:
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
    by 1000. A longer run may need less. Sizes are powers of 2, found by bisection, and $R = 1/3\kappa$.
    """
    return asked_is_enough(lambda N, delta: sizes(scaled, 0.25, 2, N, delta))


@claim(
    "barboni.theorem2.reach.lifting",
    place="Theorem 2, section D.1.1",
    source="ours",
    kind="experiment",
    mutants=[IGNORES_DELTA],
)
def lifting() -> Conclusions:
    r"""Descent converges at a smaller lifting dimension $q$ than Eq. 15 asks for.

    The data and the criterion are those of the scale's reach, and the sizes are powers of 4. Descent from
    zero stays in a plane, so the runs are exact however large $q$ is.
    """
    return asked_is_enough(lambda N, delta: sizes(lifted, 1, 4, N, delta))


@claim(
    "barboni.theorem2.reach.features",
    place="Theorem 2, section D.2",
    source="ours",
    kind="experiment",
    evaluations=1,
    mutants=[IGNORES_DELTA],
    seed=Seed(),
)
def features(seed: int) -> Conclusions:
    r"""Descent converges with no more random features than Eq. 15 asks for.

    The data and the criterion are those of the scale's reach, at 8 times the scale that meets Eq. 15 with
    the exact kernel. The condition uses each draw's own $\hat\kappa$, and a bound on $\hat\lambda$ along
    every flow of norm at most $R$. Counts are powers of 2, and medians over five draws.
    """
    return asked_is_enough(lambda N, delta: feature_counts(N, delta, seed))
