"""Lemma B.4: the gradient gap over a ball of weights, and its use for the iterates."""

import numpy as np

from sims.networks import Loss, Network, continuous_loss, sample_loss
from sims.networks.sampling import frequencies
from sims.sphere import uniform
from sims.support.arrays import Floats
from theory import Choice, Conclusions, Mutant, Real, Seed, Sweep, big_o, claim, equal
from theory.welper.network_instances import DEPTHS, NOISY, SMOOTH, SPHERES, grid_on, over_widths, target


def gaps_on_ball(
    network: Network, S: float, h: float, count: int, rng: np.random.Generator, size: float = 1
) -> Floats:
    """Y_θ / |κ|_S at the centre of the ball and two points of its boundary, for 12 samples: shape (3, 12).

    The points lie along the direction in which the change of the residual raises Y_θ fastest for the first
    sample. The target is multiplied by `size`.
    """
    grid = grid_on(network.d)
    x, noise = grid.points, np.array([frequencies(grid, count, rng) for _ in range(12)]) - grid.weights
    wanted = size * target(x)
    kappa = network(x) - wanted
    u = grid.probe(network, kappa, S) / grid.norm(kappa, S)
    direction = network.gradient(x, noise[0] * network.slope(x, u))
    step = h * direction / network.star_norm(direction)
    ball = network, network.moved(step), network.moved(-step)
    return np.array([noise @ ((one(x) - wanted) * one.slope(x, u)) for one in ball])


def largest(gaps: Floats) -> float:
    return np.abs(gaps).max(axis=0).mean()


@claim(
    "welper.lemmaB4",
    place="Lemma B.4",
    uses=["welper.lemmaB3", "welper.lemmaB4.dudley"],
    evaluations=6,
    mutants=[
        Mutant("1/N", {"N**-0.5": "1 / N"}),
        Mutant("no factor m^(1/2)", {"small, m**0.5 * m": "small, m"}),
        Mutant("h^1.1", {"by_radius, h,": "by_radius, h**1.1,"}),
    ],
    S=Real(0, 0.99),
    activation=SMOOTH,
    d=SPHERES,
    depth=DEPTHS,
    m=Sweep(32, 384, points=6, integer=True),
    N=Sweep(100, 10**10, points=9, integer=True),
    h=Sweep(1e-2, 1e-5, points=6),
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
    inside its event, is not tested.

    Along the width the target is of size $m^{1/2}$. The bound is attained at $h = 2/m$, about the least
    radius with a positive probability, and is loose at Theorem 2.2's $h = m^{-1/3}$. As $h \to 0$, it is
    $Y_\theta - Y_{\theta^0}$ that the proof bounds by a multiple of $h$.
    """
    rng = np.random.default_rng(seed)

    def at_two_radii(one: Network) -> list[float]:
        radii = 2 / one.width, one.width ** (-1 / 3)
        return [largest(gaps_on_ball(one, S, r, 1000, rng, one.width**0.5)) for r in radii]

    network = Network.random(d, [16] * depth, activation, rng)
    by_samples = [[largest(gaps_on_ball(network, S, 0.4, n, rng)) for _ in range(2)] for n in N]
    balls = (gaps_on_ball(network, S, r, 1000, np.random.default_rng([seed, 1])) for r in h)
    by_radius = [largest(gaps - gaps[0]) for gaps in balls]
    small, large = over_widths(at_two_radii, m, d, depth, activation, rng, 5)
    return (
        big_o(by_samples, N**-0.5, along=N, name="samples"),
        big_o(small, m**0.5 * m * (2 / m), along=m, resolution=NOISY, name="width, h = 2/m"),
        big_o(large, m**0.5 * m * m ** (-1 / 3), along=m, resolution=NOISY, name="width, h = m^(-1/3)"),
        big_o(by_radius, h, along=h, name="increments, radius"),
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
    why="Lemmas B.3 and B.4 fix κ and θ̄ before the sample is drawn, but the proof applies them to an "
    "iterate, which depends on it. The summands are then neither centred nor independent. By Lemma B.1, a "
    "bound on the norm of the gradient gap covers every κ and θ̄ at once. It has the same rate in N; the "
    "chaining over θ has not been redone for it.",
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
        [[worst(n) for _ in range(24)] for n in N], N**-0.5, along=N, resolution=NOISY, name="samples"
    )
