"""Lemma B.2: one sample's contribution to the gradient has sub-Gaussian increments."""

import numpy as np

from sims.networks import Network, Target
from sims.networks.sampling import gradient_deviation, subgaussian_norm
from sims.sphere import Rule, quadrature
from sims.support.arrays import Floats
from theory import Choice, Conclusions, Integer, Mutant, Real, Seed, Sweep, at_most, big_o, claim
from theory.welper.network_instances import (
    DEPTHS,
    DISTANCES,
    KINK,
    NOISY,
    SMOOTH,
    SPHERES,
    WIDTHS,
    grid_on,
    over_widths,
    pushed,
    target,
)


def psi_2(rule: Rule, f: Target, network: Network, other: Network | None = None) -> float:
    return subgaussian_norm(gradient_deviation(rule, f, network, other), rule.weights)


@claim(
    "welper.lemmaB2",
    place="Lemma B.2",
    uses=["welper.lemmaD3", "welper.eq37", "welper.lemmaB2.eq36", "welper.eq8"],
    evaluations=6,
    mutants=[
        Mutant("increments free of the width", {"increments, m**0.5": "increments, 1"}, growth=Choice(0)),
        Mutant("size free of the width", {"sizes, m**0.5": "sizes, 1"}, growth=Choice(0.5)),
        Mutant("distance to the power 3/2", {"by_distance, distance": "by_distance, distance**1.5"}),
    ],
    slips=[
        "The proof twice bounds a sup norm by m^(-1/2) where it means m^(1/2).",
        "The proof bounds the ψ2 norm by the sup norm. That needs a factor 1/√(ln 2), which ≲ absorbs.",
    ],
    growth=Choice(0, 0.5),
    activation=SMOOTH,
    d=SPHERES,
    depth=DEPTHS,
    m=WIDTHS,
    distance=Sweep(1e-2, 1e-5, points=7),
    seed=Seed(),
)
def lemma_b2(
    growth: float, activation: str, d: int, depth: int, m: Floats, distance: Floats, seed: int
) -> Conclusions:
    r"""The centred gradient at one sample is sub-Gaussian, and so are its increments in the weights.

    Let $\|f\|_\infty \lesssim m^{1/2}$, let Eqs. 8 and 35 hold, and put
    $X_\theta = \kappa(X) \nabla f_\theta(X) - E[\kappa \nabla f_\theta]$ for a uniform $X$. Then
    $\| |X_\theta - X_\vartheta| \|_{\psi_2} \lesssim m^{1/2} \|\theta - \vartheta\|_*$ and
    $\| |X_\theta| \|_{\psi_2} \lesssim m^{1/2}$. The norms are solved for by quadrature. The residual moves
    with the weights, and the target is of size $m^{\mathrm{growth}}$.
    """
    rng, rule = np.random.default_rng(seed), Rule(grid_on(d).points, grid_on(d).weights)

    def norms(network: Network) -> tuple[float, float]:
        def f(x: Floats) -> Floats:
            return network.width**growth * target(x)

        return psi_2(rule, f, network, pushed(network, 0.01)) / 0.01, psi_2(rule, f, network)

    increments, sizes = over_widths(norms, m, d, depth, activation, rng)
    network = Network.random(d, [32] * depth, activation, rng)
    by_distance = [psi_2(rule, target, network, pushed(network, step)) for step in distance]
    return (
        big_o(increments, m**0.5, along=m, resolution=NOISY, name="increments, width"),
        big_o(by_distance, distance, along=distance, name="increments, distance"),
        big_o(sizes, m**0.5, along=m, resolution=NOISY, name="size, width"),
    )


def lipschitz_increments(activation: str, distance: Floats, seed: int) -> Conclusions:
    rule, network = quadrature(2, 4095), Network.random(2, [8, 8], activation, np.random.default_rng(seed))
    norms = [psi_2(rule, target, network, pushed(network, step)) for step in distance]
    return big_o(norms, distance, along=distance, name="distance")


@claim(
    "welper.lemmaB2.as_listed",
    place="Lemma B.2",
    expected="refuted",
    grade="unstated condition",
    why=KINK + "With ReLU a small move still switches a neuron on a small set, which the ψ2 norm sees. "
    "Lemmas B.3 and B.4 rest on this one.",
    evaluations=8,
    activation=Choice("relu"),
    distance=DISTANCES,
    seed=Seed(),
)
def as_listed(activation: str, distance: Floats, seed: int) -> Conclusions:
    r"""Lemma B.2 with only the hypotheses that it lists, which admit ReLU.

    The increments must vanish like $\|\theta - \vartheta\|_*$. On the circle, 4096 nodes resolve the arcs on
    which a neuron switches.
    """
    return lipschitz_increments(activation, distance, seed)


@claim(
    "welper.lemmaB2.as_listed.corrected",
    place="Lemma B.2",
    evaluations=6,
    mutants=[Mutant("ReLU", activation=Choice("relu"))],
    activation=SMOOTH,
    distance=DISTANCES,
    seed=Seed(),
)
def as_listed_corrected(activation: str, distance: Floats, seed: int) -> Conclusions:
    r"""With a Lipschitz $\dot\sigma$, the increments of Lemma B.2 vanish like the distance."""
    return lipschitz_increments(activation, distance, seed)


def split_increment(activation: str, d: int, m: int, distance: float, seed: int) -> tuple[float, ...]:
    """The sup norms of Z_θ - Z_ϑ, of κ_θ and κ_ϑ, ∇f_θ - ∇f_ϑ, f_θ - f_ϑ and ∇f_ϑ, over the grid."""
    x, network = grid_on(d).points, Network.random(d, [m, m], activation, np.random.default_rng(seed))
    v = network.features(x)
    (f_0, u_0), (f_1, u_1) = network.linearise(v), pushed(network, distance).linearise(v)
    kappa_0, kappa_1 = f_0 - target(x), f_1 - target(x)

    def sup(u: Floats) -> float:
        return np.max(np.linalg.norm(u, axis=1) * np.linalg.norm(v, axis=1))

    increment = sup(kappa_0[:, None] * u_0 - kappa_1[:, None] * u_1)
    return increment, np.abs([kappa_0, kappa_1]).max(), sup(u_0 - u_1), np.abs(f_0 - f_1).max(), sup(u_1)


@claim(
    "welper.lemmaB2.eq36",
    place="Proofs of Lemmas B.2 and B.3, Eq. 36",
    expected="refuted",
    grade="proof step",
    why="Eq. 36 is true for one fixed κ, but Lemma B.3 applies it to the gradient of the loss, whose "
    "residual moves with the weights. The increment then has a second term, (f_θ - f_ϑ) ∇f. It is of the "
    "order m^(1/2) that Lemma B.2 claims, so both lemmas survive.",
    evaluations=40,
    activation=SMOOTH,
    d=SPHERES,
    m=Integer(2, 256, log=True),
    distance=Real(1e-3, 1, log=True),
    seed=Seed(),
)
def eq36(activation: str, d: int, m: int, distance: float, seed: int) -> Conclusions:
    r"""The residual factors out of the increment of $Z_\theta = \kappa \nabla f_\theta$.

    $\|Z_\theta - Z_\vartheta\|_\infty \le \|\kappa\|_\infty \|\nabla f_\theta - \nabla f_\vartheta\|_\infty$,
    with the larger of the two residuals for $\kappa$. Lemma B.3 needs $Z_\theta$ to be the gradient of the
    loss at $\theta$, so its residual is $f_\theta - f$.
    """
    increment, kappa, gradient_change, _, _ = split_increment(activation, d, m, distance, seed)
    return at_most(increment, kappa * gradient_change)


@claim(
    "welper.lemmaB2.eq36.corrected",
    place="Proofs of Lemmas B.2 and B.3, Eq. 36",
    evaluations=80,
    mutants=[
        Mutant("a quarter of the new term", {"output_change * gradient": "output_change * gradient / 4"})
    ],
    activation=SMOOTH,
    d=SPHERES,
    m=Integer(2, 256, log=True),
    distance=Real(1e-3, 1, log=True),
    seed=Seed(),
)
def eq36_corrected(activation: str, d: int, m: int, distance: float, seed: int) -> Conclusions:
    r"""Eq. 36 holds once $\|f_\theta - f_\vartheta\|_\infty \|\nabla f_\vartheta\|_\infty$ is added."""
    increment, kappa, gradient_change, output_change, gradient = split_increment(
        activation, d, m, distance, seed
    )
    return at_most(increment, kappa * gradient_change + output_change * gradient)
