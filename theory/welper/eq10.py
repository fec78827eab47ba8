"""Eqs. 10, 28, 29 and 37: the empirical NTK, its limit, and its change with the weights."""

import numpy as np

from sims import ntk
from sims.networks import Network, as_activation
from sims.sphere import angle_between, uniform
from sims.support.arrays import Floats
from theory import Choice, Conclusions, Integer, Mutant, Real, Seed, Sweep, big_o, claim, equal
from theory.welper.network_instances import (
    DEPTHS,
    NOISY,
    SMOOTH,
    SPHERES,
    WIDTHS,
    grid_on,
    over_widths,
    pushed,
)


@claim(
    "welper.eq10",
    place="Eq. 10",
    uses=["welper.eq37"],
    evaluations=12,
    mutants=[
        Mutant(
            "the NTK with the last layer trained too",
            {"limit = ": "limit = ntk.covariance(activation, depth, angle) + "},
        ),
        Mutant("error 1/m", {"m**-0.5": "1 / m"}),
    ],
    activation=Choice("relu", "tanh", "erf", "gelu", "silu"),
    d=Choice(2, 3, 10),
    depth=Choice(1, 2, 3),
    m=Sweep(24, 384, points=8, integer=True),
    seed=Seed(),
)
def eq10(activation: str, d: int, depth: int, m: Floats, seed: int) -> Conclusions:
    r"""The empirical NTK of the trained layer has a limit, $\Gamma = \Sigma^{L-1} \dot\Sigma^L$.

    The paper gives only the limit; the formula and the rate $m^{-1/2}$ are ours. The error is the root mean
    square over all pairs of 12 random points.
    """
    rng = np.random.default_rng(seed)
    x = uniform(12, d, rng)
    angle = angle_between(x[:, None], x)
    limit = ntk.kernel(activation, depth, angle)
    errors = over_widths(
        lambda f: np.linalg.norm(f.tangent_kernel(x) - limit) / 12, m, d, depth, activation, rng, 8
    )
    return big_o(errors, m**-0.5, along=m, resolution=NOISY, name="width")


def norm_bound(matrix: Floats, d: int, S: float) -> float:
    """The Hilbert-Schmidt norm from L2 to H^S of an operator in the harmonics, which bounds its norm."""
    return float(np.linalg.norm(grid_on(d).sobolev[:, None] ** S * matrix))


@claim(
    "welper.eq29",
    place="Eq. 29",
    uses=["welper.eq10"],
    evaluations=6,
    mutants=[
        Mutant("error 1/m", {"h**alpha": "1 / m"}),
        Mutant("a limit twice as large", {"H - grid": "2 * H - grid"}),
    ],
    s=Real(0.01, 0.49),
    activation=SMOOTH,
    d=SPHERES,
    depth=DEPTHS,
    m=WIDTHS,
    seed=Seed(),
)
def eq29(s: float, activation: str, d: int, depth: int, m: Floats, seed: int) -> Conclusions:
    r"""The network meets the concentration hypothesis of Theorem A.1.

    $\|H - H_{\theta^0, \theta^0}\|_{s,0} \lesssim h^\alpha$ with $h = m^{-1/(2(1+\alpha))}$, at the end
    $\alpha = 1 - s$ of its range. The Hilbert-Schmidt norm from $L_2$ to $H^s$ is measured. It bounds this
    norm and the one for $S = 0$.
    """
    rng, grid, alpha = np.random.default_rng(seed), grid_on(d), 1 - s
    H = np.diag(ntk.eigenvalues(activation, depth, d, grid.basis.max_degree)[grid.basis.degrees])
    errors = over_widths(
        lambda f: norm_bound(H - grid.tangent_operator(f), d, s), m, d, depth, activation, rng
    )
    h = m ** (-0.5 / (1 + alpha))
    return big_o(errors, h**alpha, along=m, name="width")


@claim(
    "welper.eq28",
    place="Eq. 28",
    uses=["welper.eq8"],
    evaluations=6,
    mutants=[Mutant("h²", {"h**alpha": "h**2"}), Mutant("α = 1.1", {"h**alpha": "h**1.1"})],
    s=Real(0.01, 0.49),
    activation=SMOOTH,
    d=SPHERES,
    depth=DEPTHS,
    m=WIDTHS,
    h=Sweep(1e-2, 1e-5, points=7),
    seed=Seed(),
)
def eq28(s: float, activation: str, d: int, depth: int, m: Floats, h: Floats, seed: int) -> Conclusions:
    r"""The network meets the Hölder hypothesis of Theorem A.1, with a constant free of the width.

    If $\bar\theta$ and $\tilde\theta$ lie within $h$ of $\theta^0$, then
    $\|H_{\bar\theta, \theta^0} - H_{\tilde\theta, \bar\theta}\|_{s,0} \lesssim h^\alpha$, and likewise for
    $H_{\theta^0, \tilde\theta} - H_{\bar\theta, \bar\theta}$. The exponent is $\alpha = 1 - s$, the end of
    its range, and the two perturbations point in opposite directions. Along the width $h = 1/2$. The
    Hilbert-Schmidt norm is measured, which is no smaller.
    """
    rng, H, alpha = np.random.default_rng(seed), grid_on(d).tangent_operator, 1 - s

    def change(initial: Network, radius: float) -> float:
        bar, tilde = pushed(initial, radius), pushed(initial, -radius)
        differences = H(bar, initial) - H(tilde, bar), H(initial, tilde) - H(bar, bar)
        return max(norm_bound(difference, d, s) for difference in differences)

    network = Network.random(d, [32] * depth, activation, rng)
    by_width = over_widths(lambda f: change(f, 0.5), m, d, depth, activation, rng, 5)
    return (
        big_o([change(network, radius) for radius in h], h**alpha, along=h, name="radius"),
        big_o(by_width, 1, along=m, resolution=NOISY, name="width"),
    )


@claim(
    "welper.eq37",
    place="Eq. 37",
    evaluations=100,
    mutants=[
        Mutant("transposed", {"np.outer(w * u, v)": "np.outer(v, w * u).reshape(m_L, m)"}),
        Mutant("one width factor dropped", {"(m_L * m) ** 0.5": "m_L ** 0.5"}),
    ],
    m=Integer(1, 5),
    m_L=Integer(1, 5),
    depth=Integer(2, 4),
    d=Integer(2, 5),
    activation=SMOOTH,
    seed=Seed(),
)
def eq37(m: int, m_L: int, depth: int, d: int, activation: str, seed: int) -> Conclusions:
    r"""The derivative in a trained weight is a product of three factors.

    For $L \ge 2$, $\partial f_\theta / \partial W^{L-1}_{ij} = W^L_i (m_L m_{L-1})^{-1/2} \dot\sigma(f^L_i)
    \sigma(f^{L-1}_j)$. The other side is a central difference, whose error is bounded by doubling its step.
    """
    rng, sigma = np.random.default_rng(seed), as_activation(activation)
    network, x = Network.random(d, [3] * (depth - 2) + [m, m_L], activation, rng), uniform(1, d, rng)
    *_, before, last, _ = network.layers(x)
    w, u, v = network.weights[-1][0] / (m_L * m) ** 0.5, sigma.derivative(last[0]), sigma.value(before[0])

    features, steps = network.features(x), (-2e-4, -1e-4, 1e-4, 2e-4)
    units = np.eye(m_L * m).reshape(-1, m_L, m)
    f = np.reshape(
        [[network.moved(step * unit).head(features) for unit in units] for step in steps], (4, m_L, m)
    )
    fine, coarse = (f[2] - f[1]) / 2e-4, (f[3] - f[0]) / 4e-4
    rounding = np.finfo(float).eps * (1 + np.abs(last).sum()) / 1e-4
    return equal(np.outer(w * u, v), fine, error=np.abs(fine - coarse).max() + rounding)
