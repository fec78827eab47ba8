"""Eq. 26 and the remark of section 2.5: how far the weights move."""

import itertools

import numpy as np

from sims.networks import Network, continuous_loss, iterates
from sims.support.arrays import Floats
from theory import (
    Choice,
    Conclusions,
    Integer,
    Mutant,
    Real,
    Seed,
    Sweep,
    at_least,
    at_most,
    big_o,
    claim,
    equal,
)
from theory.welper.network_instances import (
    DEPTHS,
    NOISY,
    SMOOTH,
    SPHERES,
    drawn_loss,
    grid_on,
    over_widths,
    stable_rate,
    target,
)


@claim(
    "welper.eq26",
    place="Eq. 26",
    evaluations=6,
    mutants=[
        Mutant("1/m", {"by_width, m ** (-0.5)": "by_width, 1 / m"}),
        Mutant("γ²", {"by_rate, gamma": "by_rate, gamma**2"}),
    ],
    loss_kind=Choice("continuous", "sample", "kernel"),
    activation=SMOOTH,
    d=SPHERES,
    depth=DEPTHS,
    m=Sweep(16, 256, points=7, integer=True),
    gamma=Sweep(1e-2, 1e-5, points=6),
    steps=Sweep(4, 128, points=7, integer=True),
    seed=Seed(),
)
def eq26(
    loss_kind: str, activation: str, d: int, depth: int, m: Floats, gamma: Floats, steps: Floats, seed: int
) -> Conclusions:
    r"""The network meets the hypothesis of Theorem A.1 on the distance of the weights.

    $\|\theta^{n+1} - \theta^0\|_* \lesssim \gamma m^{-1/2} \sum_{k \le n} \|\kappa^k\|_0$, on real training
    runs. The paper takes this from work on the continuous loss; the sample and kernel losses, with 100
    points and a smooth residual, are run too. For them the constant is not uniform over residuals, since a
    sample can meet a narrow peak. The distance over the sum is followed along the width, the rate and the
    steps. The target is close to the initial network, so that the weights stay near their start as Eq. 26
    asks.
    """
    rng, grid = np.random.default_rng(seed), grid_on(d)
    loss = continuous_loss(grid) if loss_kind == "continuous" else drawn_loss(loss_kind, d, 100, rng)

    def ratios(initial: Network, rate: float, counts: Floats | list[int]) -> list[float]:
        def near(x: Floats) -> Floats:
            return initial(x) + target(x) / 100

        wanted = near(grid.points)
        path = [
            network for network, _ in itertools.islice(iterates(initial, near, loss, rate), counts[-1] + 1)
        ]
        features = initial.features(grid.points)
        sums = np.cumsum(grid.norm(np.transpose([network.head(features) - wanted for network in path[:-1]])))
        return [initial.star_norm(path[n].theta - initial.theta) / sums[n - 1] for n in counts]

    network = Network.random(d, [24] * depth, activation, rng)
    by_width = over_widths(lambda f: ratios(f, 0.5, [2])[0], m, d, depth, activation, rng)
    by_rate = [ratios(network, rate, [3])[0] for rate in gamma]
    return (
        big_o(by_width, m**-0.5, along=m, resolution=NOISY, name="width"),
        big_o(by_rate, gamma, along=gamma, name="learning rate"),
        big_o(
            ratios(network, stable_rate(network) / 4, steps), 1, along=steps, resolution=NOISY, name="steps"
        ),
    )


@claim(
    "welper.remark",
    place="Section 2.5, remark",
    expected="refuted",
    grade="misprint",
    why="The last inequality is reversed, apart from equality at α = 0, which Theorem A.1 excludes. The "
    "exponent before it is 1 - 1/(2(1 + α)). The remark's point, that such bounds are small only for more "
    "samples than width, becomes stronger.",
    evaluations=200,
    m=Integer(2, 10**6, log=True),
    alpha=Real(0.01, 0.99),
)
def remark(m: int, alpha: float) -> Conclusions:
    r"""The bound $m h$ on the Frobenius distance of the weights is at most $m^{1/2}$.

    Here $h = m^{-1/(2(1+\alpha))}$, with the $\alpha > 0$ of Theorem A.1, whose proof gives the bound.
    """
    h = m ** (-0.5 / (1 + alpha))
    return at_most(m * h, m**0.5)


@claim(
    "welper.remark.corrected",
    place="Section 2.5, remark",
    evaluations=300,
    mutants=[
        Mutant("the printed exponent", {"1 - 1 / (2 * (1 + alpha))": "1 - 1 / 2 + 1 / (1 + alpha)"}),
        Mutant("at least m^0.51", {"m**0.5": "m**0.51"}),
    ],
    m=Integer(2, 10**6, log=True),
    alpha=Real(0, 0.99),
)
def remark_corrected(m: int, alpha: float) -> Conclusions:
    r"""$m h = m^{1 - 1/(2(1+\alpha))} \ge m^{1/2}$."""
    h = m ** (-0.5 / (1 + alpha))
    return equal(m * h, m ** (1 - 1 / (2 * (1 + alpha))), name="exponent"), at_least(
        m * h, m**0.5, name="size"
    )


@claim(
    "welper.remark.frobenius",
    place="Section 2.5, remark",
    evaluations=30,
    mutants=[Mutant("the spectral norm in its place", {"m * network": "m**0.5 * network"})],
    m=Integer(1, 48, log=True),
    steps=Integer(1, 30),
    activation=SMOOTH,
    d=SPHERES,
    seed=Seed(),
)
def frobenius(m: int, steps: int, activation: str, d: int, seed: int) -> Conclusions:
    r"""Along training, $\|W^{L-1} - W_0^{L-1}\|_F \le m \|\theta - \theta_0\|_*$."""
    rng = np.random.default_rng(seed)
    network = Network.random(d, [m, m], activation, rng)
    trained, _ = next(
        itertools.islice(iterates(network, target, drawn_loss("sample", d, 50, rng), 0.1), steps, None)
    )
    change = trained.theta - network.theta
    return at_most(np.linalg.norm(change), m * network.star_norm(change))
