"""Theorem 2.2: gradient descent on the sample loss. docs/networks.md has the argument for large steps."""

import numpy as np

from sims.networks import Loss, Network, RestrictedNetwork, continuous_loss
from sims.networks.sampling import frequencies
from sims.support.arrays import Floats
from theory import (
    Choice,
    Conclusions,
    Integer,
    Mutant,
    Real,
    Seed,
    Sweep,
    at_most,
    big_o,
    claim,
    note,
    untestable,
)
from theory.welper.network_instances import NOISY, SPHERES, drawn_loss, grid_on, stable_rate
from theory.welper.training_runs import gradient_gap, one_step_ratio, stays_smooth


def needed_sizes(s: float, alpha: float, beta: float) -> tuple[float, float, float]:
    """With all constants 1: the floor's power of 1/m, the width that halves it, and N's power for Δ < 1."""
    decay = alpha / (2 * (1 + alpha)) * s / beta
    return decay, 2 ** (1 / decay), 3 - (2 - alpha * s / beta) / (2 * (1 + alpha))


@claim(
    "welper.theorem2_2",
    place="Theorem 2.2",
    uses=[
        "welper.theoremA1",
        "welper.lemmaB4",
        "welper.lemmaB4.iterates",
        "welper.eq26",
        "welper.eq28",
        "welper.eq29",
    ],
    expected="inconclusive",
    kind="rate",
    why="No run of a feasible size is known to meet Eq. 14, whose constant is not given. By an asymptotic "
    "argument (docs/networks.md) the conclusion fails at the largest learning rates allowed, which the part "
    "large_step illustrates. Nothing here speaks against the theorem for γ ≤ 1/‖H‖, once the floor "
    "has h^α (welper.theoremA1.eq31).",
    slips=[
        "The proof bounds a failure probability by e^(cm), for e^(-cm).",
        "The proofs of both theorems take Eqs. 26 and 27 over from the continuous loss, although they "
        "concern the loss that is trained. They also need a gradient gap ≲ ‖κ‖, which Δ ≲ 1 stands for.",
        "Assumption 2.1 admits α = 0 and β = 2s, which Theorem A.1 does not. "
        "At α = 0, Eq. 14 fails for c_a > 1.",
    ],
)
def theorem2_2() -> Conclusions:
    r"""Descent on the sample loss converges exponentially until it reaches a floor.

    Under Assumption 2.1 and $\|f\|_\infty \lesssim m^{1/2}$, with high probability, while
    $\|\kappa^k\|_0^2 \ge c_a (m^{-\alpha/(2(1+\alpha))} + \Delta)^{s/\beta} \|\kappa^0\|_s^2$ for $k < n$:
    $\|\kappa^n\|_0^2 \le C e^{-\gamma (h^\alpha + \Delta) n} \|\kappa^0\|_0^2$ and
    $\|\kappa^n\|_s^2 \le C \|\kappa^0\|_s^2$, where
    $\Delta \sim m^{3/2} N^{-1/2} h^{1 - \alpha s / (2\beta)} / \|\kappa^0\|_s$.

    The sizes are computed on $S^2$ at the most favourable ends of the ranges: $s = \alpha = 1/2$, and
    $\beta = (d + 5)/2$, below which Eq. 8 allows none.
    """
    decay, width, power = needed_sizes(s=0.5, alpha=0.5, beta=4)
    note(floor_exponent=-decay, width=width, samples=width**power)
    return untestable(
        f"the floor falls like m^(-1/{1 / decay:.0f}) at best: with all constants 1, halving it takes width "
        f"{width:.1e}, and Δ < 1 then takes N > m^{power:.2f} = {width**power:.0e} samples"
    )


def many_samples(m: int, rng: np.random.Generator) -> Loss:
    """The sample loss with N = m³ points drawn from the circle's nodes, so that Δ tends to 0."""
    shares = frequencies(grid_on(2), m**3, rng)
    return Loss(grid_on(2).points, lambda residual: shares * residual)


@claim(
    "welper.theorem2_2.large_step",
    place="Theorem 2.2",
    source="ours",
    uses=["welper.eq11.quintic"],
    expected="refuted",
    why="The learning rates γ ≲ h√m grow with the width while |H| does not, so one step multiplies the "
    "squared error by a factor of order γ². These runs leave out Eq. 14, so they illustrate the argument "
    "against the theorem and are not a counterexample to it. Add γ <= 1/|H|.",
    evaluations=1,
    alpha=Choice(0.9),
    m=Sweep(128, 8192, points=7, integer=True),
    seed=Seed(),
)
def large_step(alpha: float, m: Floats, seed: int) -> Conclusions:
    r"""The conclusion of Theorem 2.2 for one step at $\gamma = h \sqrt m$, without the condition of Eq. 14.

    $\|\kappa^1\|_0^2 \le C \|\kappa^0\|_0^2$ for all widths. The network has depth 2 on the circle and the
    activation $3 x_+^5 / (1 + x^2)^2$, which meets Eqs. 8, 11 and 12. The target and $c_h$ are both
    4, and $N = m^3$ samples are drawn from the nodes.
    """
    rng, gamma = np.random.default_rng(seed), 4 * m ** (-0.5 / (1 + alpha)) * m**0.5

    def ratio(width: int, rate: float) -> float:
        network = RestrictedNetwork(grid_on(2).points, width, "quintic", rng)
        return one_step_ratio(network, many_samples(width, rng), rate)

    ratios = np.array([[ratio(*case) for _ in range(6)] for case in zip(m, gamma, strict=True)])
    note(width=m, gamma=gamma, ratio=ratios.mean(axis=1))
    return big_o(ratios, 1, along=m, resolution=NOISY, name="width")


@claim(
    "welper.theorem2_2.large_step.corrected",
    place="Theorem 2.2",
    source="ours",
    evaluations=24,
    mutants=[Mutant("γ up to 2.5/|H|", {"share * stable_rate": "2.5 * share * stable_rate"})],
    share=Real(0.01, 1),
    m=Integer(128, 8192, log=True),
    seed=Seed(),
)
def large_step_corrected(share: float, m: int, seed: int) -> Conclusions:
    r"""On the same network, one step with $\gamma \le 1/\|H\|$ does not raise the error.

    $H$ is the empirical NTK at the initial weights.
    """
    rng = np.random.default_rng(seed)
    network = RestrictedNetwork(grid_on(2).points, m, "quintic", rng)
    return at_most(one_step_ratio(network, many_samples(m, rng), share * stable_rate(network)), 1)


@claim(
    "welper.theorem2_2.smoothness",
    place="Theorem 2.2",
    source="ours",
    evaluations=6,
    mutants=[
        Mutant("γ = 8/|H|", {"speed=0.25": "speed=8"}),
        Mutant(
            "γ = 3/|H|",
            {"speed=0.25": "speed=3"},
            survives="At this rate the constant varies too much between networks to fit an exponent.",
        ),
    ],
    s=Real(0.01, 0.49),
    activation=Choice("quintic", "gelu", "tanh"),
    d=SPHERES,
    m=Sweep(24, 192, points=7, integer=True),
    seed=Seed(),
)
def smoothness(s: float, activation: str, d: int, m: Floats, seed: int) -> Conclusions:
    r"""On real runs with the sample loss, the $H^s$ error stays bounded.

    At $\gamma = 1/(4\|H\|)$ and for an initial residual of degree 6, the least $C$ with
    $\|\kappa^n\|_s^2 \le C \|\kappa^0\|_s^2$ over 16 steps with 100 samples does not grow with the width.
    For a smooth target, over 128 steps with 400 samples, it is 1, as section 2.3 has it.
    """
    return stays_smooth("sample", 100, s, activation, d, m, seed, speed=0.25)


@claim(
    "welper.theorem2_2.gradient_gap",
    place="Theorem 2.2",
    source="ours",
    evaluations=6,
    mutants=[Mutant("1/N", {"N**-0.5": "1 / N"})],
    activation=Choice("quintic", "gelu", "tanh"),
    d=SPHERES,
    N=Sweep(16, 2048, points=8, integer=True),
    seed=Seed(),
)
def sample_gap(activation: str, d: int, N: Floats, seed: int) -> Conclusions:
    r"""On real runs, the gradient of the sample loss approaches the continuous one like $N^{-1/2}$.

    This is the dependence of $\Delta$ on $N$. The gap is the largest at three iterates of a run of 12 steps
    on the same uniform samples, relative to the $L_2$ error.
    """
    rng, mean = np.random.default_rng(seed), continuous_loss(grid_on(d))
    network = Network.random(d, [16, 16], activation, rng)
    gaps = [[gradient_gap(network, drawn_loss("sample", d, n, rng), mean) for _ in range(8)] for n in N]
    note(samples=N, gap=np.mean(gaps, axis=1))
    return big_o(gaps, N**-0.5, along=N, resolution=NOISY, name="samples")
