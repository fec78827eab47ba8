"""The continuous, sample and kernel losses, each a quadratic form in the residual at fixed points."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from sims.networks.grid import Grid
from sims.networks.network import Network
from sims.sphere import angle_rule, inputs
from sims.support.arrays import Floats
from sims.support.errors import InputError

Target: TypeAlias = Callable[[Floats], Floats]
"""A function on the sphere, from points of shape (n, d) to values of shape (n,)."""


def labels(target: Target, points: Floats, name: str = "The target", of: str = "point") -> Floats:
    """The target's values, checked."""
    if not callable(target):
        raise InputError(f"{name} must be a function of the {of}s, got {type(target).__name__}.")
    values = inputs.finite(f"{name}'s values", target(points))
    if values.shape != (len(points),):
        raise InputError(f"{name} must give one value per {of}, shape ({len(points)},), got {values.shape}.")
    return values


@dataclass(frozen=True)
class Loss:
    """κ·Qκ / 2, where κ is the residual at `points`, of shape (n, d), and `weigh` applies the symmetric Q."""

    points: Floats
    weigh: Callable[[Floats], Floats]

    def residual(self, network: Network, target: Target) -> Floats:
        """κ, of shape (n,)."""
        return network(self.points) - labels(target, self.points)

    def value(self, network: Network, target: Target) -> float:
        """The loss."""
        residual = self.residual(network, target)
        return float(residual @ self.weigh(residual)) / 2

    def gradient(self, network: Network, target: Target) -> Floats:
        """Its gradient in the trained weights, of their shape."""
        return network.gradient(self.points, self.weigh(self.residual(network, target)))


def continuous_loss(grid: Grid) -> Loss:
    """Half the squared L2 error, by quadrature."""
    return Loss(grid.points, lambda residual: grid.weights * residual)


def sample_loss(samples: ArrayLike) -> Loss:
    """Half the mean squared error at `samples`, of shape (N, d) (Eq. 13)."""
    return Loss(_sample(samples), lambda residual: residual / len(residual))


def spectral_loss(eigenvalues: ArrayLike, grid: Grid) -> Loss:
    """Σ λ_l² κ_lj² / 2: the mean of the kernel loss over its centres, from λ for degrees 0, 1, ..."""
    squares = _per_harmonic(eigenvalues, grid) ** 2
    return Loss(grid.points, lambda residual: (squares * (grid.analysis @ residual)) @ grid.analysis)


def kernel_loss(centres: ArrayLike, eigenvalues: ArrayLike, grid: Grid) -> Loss:
    """Half the mean of ⟨k(x_i, ·), κ⟩² over `centres`, of shape (N, d) (Eq. 15), through harmonics.

    The zonal kernel k is given by its eigenvalues for degrees 0, 1, ..., at least as far as the grid's.
    """
    sections = grid.basis(_sample(centres)) * _per_harmonic(eigenvalues, grid)
    moments = sections.T @ sections / len(sections)
    return Loss(grid.points, lambda residual: (moments @ (grid.analysis @ residual)) @ grid.analysis)


def monte_carlo_kernel_loss(
    centres: ArrayLike,
    kernel: Callable[[Floats], Floats],
    draws: int,
    rng: np.random.Generator,
    width: float = 0.01,
) -> Loss:
    """The kernel loss with each inner product replaced by a mean over `draws` points, drawn once.

    `kernel` maps angles to values, and changes on no scale below `width`. A point's angle from its centre
    is drawn from quadrature nodes in proportion to |k|, and its direction is uniform. Each mean is unbiased,
    so its square is too large on average by a term in 1 / draws.
    """
    x, draws = _sample(centres)[:, None], inputs.whole("draws", draws, 1)
    count, _, d = x.shape
    inputs.affordable(f"{draws} draws for {count} centres", count * draws * d, "Take fewer of either.")
    angles, weights = angle_rule(d, 64, width)
    density = weights * labels(kernel, angles, "The kernel", "angle")
    mass = np.abs(density).sum()
    if mass == 0:
        raise InputError(f"The kernel is 0 at every angle. If it is narrower than {width:g}, lower `width`.")
    picks = rng.choice(len(angles), (count, draws), p=np.abs(density) / mass)
    tangent = rng.standard_normal((count, draws, d))
    tangent -= x * np.sum(tangent * x, axis=-1, keepdims=True)
    tangent /= np.linalg.norm(tangent, axis=-1, keepdims=True)
    points = np.cos(angles)[picks, None] * x + np.sin(angles)[picks, None] * tangent
    shares = np.sign(density)[picks] * mass / draws

    def weigh(residual: Floats) -> Floats:
        means = np.sum(shares * residual.reshape(count, draws), axis=1, keepdims=True)
        return (shares * means).ravel() / count

    return Loss(points.reshape(-1, d), weigh)


def _sample(points: ArrayLike) -> Floats:
    array = inputs.unit_vectors(points)
    if array.ndim != 2 or len(array) == 0:
        raise InputError(f"Expected at least one point, in an array of shape (N, d), got {array.shape}.")
    return array


def _per_harmonic(eigenvalues: ArrayLike, grid: Grid) -> Floats:
    values, top = inputs.finite("Eigenvalues", eigenvalues), grid.basis.max_degree
    if values.ndim != 1 or len(values) <= top:
        raise InputError(
            f"Expected one eigenvalue for each degree from 0 to {top}, got shape {values.shape}."
        )
    return values[grid.basis.degrees]
