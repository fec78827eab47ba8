"""The networks, targets and sweeps that the claims about Welper's network share."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from sims.networks import Grid, Loss, Network, kernel_loss, sample_loss
from sims.networks.grid import circle_jacobian
from sims.networks.sampling import frequencies
from sims.sphere import heat_eigenvalues, sobolev_weights, uniform
from sims.support.arrays import Floats
from theory import Choice, Sweep

SMOOTH = Choice("tanh", "erf", "gelu", "silu")
"""The usual activations that meet Eq. 8."""

SPHERES, DEPTHS = Choice(2, 3), Choice(2, 3)
WIDTHS = Sweep(24, 384, points=7, integer=True)
DEGREES = Sweep(64, 8192, points=8, integer=True)
DISTANCES = Sweep(0.05, 0.002, points=8)
"""Moves of the weights for which 4096 nodes on the circle resolve the arcs where a ReLU switches."""

NOISY = 0.25
"""The resolution of a sweep that draws networks or samples: half of a missing square root."""

KINK = (
    "The lemma lists only conditions among Eqs. 32 to 34, which ReLU meets, but its proof needs a Lipschitz "
    "derivative. The standing assumption Eq. 8 supplies one and excludes ReLU, so read with it the lemma "
    "holds and the theorems are not affected. "
)


@functools.cache
def grid_on(d: int) -> Grid:
    """Harmonics up to degree 16 on the circle and 8 on the sphere."""
    return Grid(d, 16 if d == 2 else 8)


@functools.cache
def fine_grid_on(d: int) -> Grid:
    """Harmonics up to degree 64 on the circle and 14 on the sphere, for narrow kernels."""
    return Grid(d, 64 if d == 2 else 14)


def target(x: Floats) -> Floats:
    """A smooth function with an odd and an even part, larger than a random network's output."""
    return 3 * np.exp(x[:, 0]) + 3 * x[:, 1]


def over_widths(
    measure: Callable[[Network], Any],
    m: Floats,
    d: int,
    depth: int,
    activation: str,
    rng: np.random.Generator,
    replicates: int = 3,
) -> Floats:
    """`measure` of fresh random networks, which meet Eq. 35, of shape (*values, widths, replicates).

    Narrow networks vary more, so each replicate is a mean over at least 192 neurons' worth of them. A trace
    or Hilbert-Schmidt norm has less bias at small widths than the top eigenvalue that it bounds.
    """

    def replicate(width: int) -> Floats:
        networks = (
            Network.random(d, [width] * depth, activation, rng) for _ in range(math.ceil(192 / width))
        )
        return np.mean([measure(network) for network in networks], axis=0)

    rows = [[replicate(width) for _ in range(replicates)] for width in m]
    return np.moveaxis(np.array(rows), (0, 1), (-2, -1))


def pushed(network: Network, distance: float) -> Network:
    """The network `distance` away in the paper's norm, along its gradient at one point."""
    direction = network.gradient(np.eye(1, network.d), [1])  # of rank one: its two matrix norms agree
    return network.moved(distance * math.sqrt(network.width) / (np.linalg.norm(direction) or 1) * direction)


def stable_rate(network: Network) -> float:
    """1/|H| for the empirical NTK."""
    return 1 / np.linalg.eigvalsh(grid_on(network.d).tangent_operator(network))[-1]


def heat_spectrum(d: int, time: float) -> Floats:
    """The heat kernel's eigenvalues, for the degrees of the grid."""
    return heat_eigenvalues(np.arange(grid_on(d).basis.max_degree + 1), time, d)


def drawn_loss(kind: str, d: int, count: int, rng: np.random.Generator) -> Loss:
    """The "sample" loss, or the "kernel" loss with the heat kernel at time 0.05, at uniform points."""
    points = uniform(count, d, rng)
    return (
        sample_loss(points) if kind == "sample" else kernel_loss(points, heat_spectrum(d, 0.05), grid_on(d))
    )


def moment_gap(grid: Grid, time: float, count: int, rng: np.random.Generator) -> Floats:
    """M - M̄ of Lemma C.4 in the harmonics, for the heat kernel and `count` centres drawn from the nodes."""
    sections = grid.harmonics * heat_eigenvalues(grid.basis.degrees, time, grid.basis.d)
    return (sections.T * (frequencies(grid, count, rng) - grid.weights)) @ sections


def sobolev_jacobian(activation: str, s: float, max_degree: int, rng: np.random.Generator) -> Floats:
    """w_l^s times the coefficients of every ∂_r f, for a random network of width 4 on the circle."""
    weights = sobolev_weights(np.arange(1, 2 * max_degree + 2) // 2, 2)
    return weights[:, None] ** s * circle_jacobian(Network.random(2, [4, 4], activation, rng), max_degree)


def constants_by_degree(activation: str, s: float, degrees: Floats, rng: np.random.Generator) -> list[float]:
    """The norm of κ -> Σ_r ∂_r f ⟨∂_r f, κ⟩_s on H^s, restricted to the degrees up to each of `degrees`."""
    jacobian = sobolev_jacobian(activation, s, degrees[-1], rng)
    return [np.linalg.eigvalsh((part := jacobian[: 2 * top + 1]).T @ part)[-1] for top in degrees]
