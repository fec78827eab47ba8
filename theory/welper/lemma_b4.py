"""Lemma B.4: the gradient gap over a ball of weights, and its use for the iterates."""

import numpy as np

from sims.networks import Loss, Network, continuous_loss, sample_loss
from sims.networks.sampling import frequencies
from sims.sphere import uniform
from sims.support.arrays import Floats
from theory import Choice, Conclusions, Mutant, Real, Seed, Sweep, big_o, claim, equal
from theory.welper.network_instances import DEPTHS, NOISY, SMOOTH, SPHERES, grid_on, over_widths, target


def largest_gap(network: Network, S: float, h: float, count: int, rng: np.random.Generator) -> float:
    """The largest |Y_θ| / |κ|_S at the centre of the ball and at two points of its boundary.

    They lie along the direction in which the change of the residual raises Y_θ fastest for this sample.
    """
    grid = grid_on(network.d)
    x, noise = grid.points, frequencies(grid, count, rng) - grid.weights
    kappa = network(x) - target(x)
    u = grid.probe(network, kappa, S) / grid.norm(kappa, S)
    direction = network.gradient(x, noise * network.slope(x, u))
    step = h * direction / network.star_norm(direction)
    ball = network, network.moved(step), network.moved(-step)
    return max(abs(noise @ ((one(x) - target(x)) * one.slope(x, u))) for one in ball)


@claim(
    "welper.lemmaB4",
    place="Lemma B.4",
    uses=["welper.lemmaB3", "welper.lemmaB4.dudley"],
    evaluations=6,
    mutants=[Mutant("1/N", {"N**-0.5": "1 / N"})],
    S=Real(0, 0.99),
    activation=SMOOTH,
    d=SPHERES,
    depth=DEPTHS,
    m=Sweep(12, 160, points=6, integer=True),
    N=Sweep(100, 10**10, points=9, integer=True),
    h=Sweep(1 / 16, 2, points=6),
    seed=Seed(),
)
def lemma_b4(
    S: float, activation: str, d: int, depth: int, m: Floats, N: Floats, h: Floats, seed: int
) -> Conclusions:
    r"""The gradient gap is small on a whole ball of weights.

    Under the hypotheses of Lemma B.3 and for $h \lesssim 1$, with probability $1 - 2 e^{-m^2 h^2}$,
    $\sup_{\|\theta - \theta^0\|_* \le h} |Y_\theta| \lesssim (m/N)^{1/2} m h \|\kappa\|_S$.
    What is measured is the mean of a lower estimate of the supremum, with samples drawn from the nodes, so
    this is weaker evidence than for the other lemmas. The tail probability, which has a hidden constant
    inside its event, is not tested. Along the width $h = m^{-1/3}$, and along $h$ the width is 16.
    """
    rng = np.random.default_rng(seed)
    network = Network.random(d, [16] * depth, activation, rng)
    by_samples = [[largest_gap(network, S, 0.4, n, rng) for _ in range(6)] for n in N]
    by_radius = [
        [largest_gap(network, S, r, 1000, np.random.default_rng([seed, i])) for i in range(3)] for r in h
    ]
    by_width = over_widths(
        lambda one: largest_gap(one, S, one.width ** (-1 / 3), 1000, rng), m, d, depth, activation, rng
    )
    return (
        big_o(by_samples, N**-0.5, along=N, resolution=NOISY, name="samples"),
        big_o(by_width, m**1.5 * m ** (-1 / 3), along=m, resolution=NOISY, name="width"),
        big_o(np.mean(by_radius, axis=1), h, along=h, resolution=NOISY, name="radius"),
    )


def gap_after_one_step(network: Network, loss: Loss, gamma: float, S: float) -> float:
    """Y_θ / |κ|_S at the initial weights, where κ is the residual after one step on the same loss."""
    grid = grid_on(network.d)
    sampled, exact = loss.gradient(network, target), continuous_loss(grid).gradient(network, target)
    kappa = network.moved(-gamma * sampled)(grid.points) - target(grid.points)
    return np.sum(grid.probe(network, kappa, S) * (sampled - exact)) / grid.norm(kappa, S)


@claim(
    "welper.lemmaB4.iterates",
    place="Section B.1 and proof of Theorem 2.2",
    expected="refuted",
    grade="proof step",
    why="Lemmas B.3 and B.4 fix κ before the sample is drawn, but the proof applies them to an iterate, "
    "which depends on it. The summands are then neither centred nor independent. A bound on the norm of the "
    "gradient gap covers every κ at once, with the same rate in N.",
    evaluations=6,
    gamma=Real(0.2, 1),
    S=Real(0, 0.49),
    activation=SMOOTH,
    seed=Seed(),
)
def iterates(gamma: float, S: float, activation: str, seed: int) -> Conclusions:
    r"""$Y_\theta$ has mean zero also when $\kappa$ is an iterate $\kappa^k$, as its use in Eq. 30 requires.

    For $N = 1$ and $k = 1$ on the circle, the mean over the sample is taken by the quadrature that defines
    $\ell_0$, so it would be exactly 0 for a fixed $\kappa$. The residual is scaled to $H^S$ norm 1.
    """
    grid, network = grid_on(2), Network.random(2, [16, 16], activation, np.random.default_rng(seed))
    y = np.array([gap_after_one_step(network, sample_loss([x]), gamma, S) for x in grid.points])
    return equal(grid.weights @ np.maximum(y, 0), grid.weights @ np.maximum(-y, 0), name="gains and losses")


@claim(
    "welper.lemmaB4.iterates.corrected",
    place="Section B.1 and proof of Theorem 2.2",
    uses=["welper.lemmaB1"],
    evaluations=6,
    mutants=[Mutant("1/N", {"N**-0.5": "1 / N"})],
    S=Real(0, 0.49),
    activation=SMOOTH,
    d=Choice(2, 3),
    N=Sweep(4, 4096, points=9, integer=True),
    seed=Seed(),
)
def iterates_corrected(S: float, activation: str, d: int, N: Floats, seed: int) -> Conclusions:
    r"""The gap falls like $N^{-1/2}$ also for the $\kappa$ that is worst for the sample at hand.

    $\sup_\kappa |Y_\theta| / \|\kappa\|_S$ is the $H^S$ norm of
    $\sum_r \partial_r f_{\bar\theta} [\partial_r \ell(\theta) - \partial_r \ell_0(\theta)]$, here for
    uniform samples at fixed weights.
    """
    rng, grid = np.random.default_rng(seed), grid_on(d)
    network = Network.random(d, [8, 8], activation, rng)
    exact = continuous_loss(grid).gradient(network, target)

    def worst(count: int) -> Floats:
        gap = sample_loss(uniform(count, d, rng)).gradient(network, target) - exact
        return grid.norm(network.slope(grid.points, gap), S)

    return big_o(
        [[worst(n) for _ in range(12)] for n in N], N**-0.5, along=N, resolution=NOISY, name="samples"
    )
