"""Finitely many random Fourier features, and the constants of the RKHS that they span."""

import math
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from sims.kernels import Bounds, Kernel
from sims.kernels.inputs import (
    as_matrix,
    as_point_pair,
    as_points,
    require_count,
    require_instance,
    require_room,
)
from sims.support.arrays import Floats

_RELAXED_UP_TO = 16  # the dimension: the relaxation diagonalises matrices of side q²


class RandomFeatures:
    """phi(z) = (cos <w_j, z>, sin <w_j, z>) / sqrt(r), for frequencies w of shape (r, q).

    This is the real form of the complex features exp(i <w_j, z>) / sqrt(r). Its kernel is the mean of
    cos <w_j, z - y>, and a vector field W phi has at most the Frobenius norm of W. Points are rows.
    """

    def __init__(self, frequencies: ArrayLike) -> None:
        self.frequencies = as_matrix("frequencies", frequencies)
        self.r, self.q = self.frequencies.shape

    @classmethod
    def sample(cls, kernel: Kernel, r: int, q: int, rng: np.random.Generator) -> Self:
        """r features on R^q whose kernel tends to `kernel` as r grows."""
        require_instance("kernel", kernel, Kernel)
        return cls(kernel.frequencies(r, q, rng))

    def __call__(self, z: ArrayLike) -> Floats:
        """phi(z), of shape (..., n, 2r), for z (..., n, q)."""
        return self._value(self._checked(z, 1))

    def jacobian(self, z: ArrayLike) -> Floats:
        """D phi(z), of shape (..., n, 2r, q)."""
        return self.value_and_rate(self._checked(z, self.q))[1][..., None] * self.paired_frequencies

    def value_and_rate(self, z: Floats) -> tuple[Floats, Floats]:
        """phi(z) and each feature's derivative in its phase, for an ODE solver: nothing is checked.

        The Jacobian is `rate[..., None] * paired_frequencies`.
        """
        phi = self._value(z)
        return phi, np.concatenate([-phi[..., self.r :], phi[..., : self.r]], axis=-1)

    @cached_property
    def paired_frequencies(self) -> Floats:
        """The frequency of each feature, of shape (2r, q)."""
        return np.concatenate([self.frequencies, self.frequencies])

    def gram(self, z: ArrayLike, y: ArrayLike | None = None) -> Floats:
        """<phi(z_i), phi(y_j)>, of shape (..., n, m); y is z by default."""
        z, y = as_point_pair(z, y, self.q)
        phi = self(z)
        return phi @ (phi if y is z else self(y)).mT

    def spectrum(self, z: ArrayLike) -> Floats:
        """The eigenvalues of the Gram matrix, ascending, of shape (..., n). At most 2r are not zero."""
        return np.maximum(np.linalg.eigvalsh(self.gram(z)), 0.0)

    def least_eigenvalue(self, z: ArrayLike) -> float:
        """Lambda-hat: the least Gram eigenvalue over all the sets of points in z, such as a flow's times."""
        return float(self.spectrum(z).min())

    @cached_property
    def bounds(self) -> Bounds:
        """The constants of Assumption 1 for these features; see `derivative_bounds`."""
        first, second = derivative_bounds(self.frequencies)
        return Bounds(1.0, float(first), float(second))

    @property
    def kappa(self) -> float:
        """Kappa-hat: a constant with which the span of these features satisfies Assumption 1."""
        return self.bounds.kappa

    def _value(self, z: Floats) -> Floats:
        # One tangent of the half angle gives both. NumPy vectorises float64 tan, and not cos or sin.
        tangent, scale = np.tan(z @ (self.frequencies.T / 2)), 1 / math.sqrt(self.r)
        factor = 2 * scale / (1 + tangent * tangent)
        return np.concatenate([factor - scale, factor * tangent], axis=-1)

    def _checked(self, z: ArrayLike, entries_per_feature: int) -> Floats:
        z = as_points("z", z, self.q)
        require_room("features", *z.shape[:-1], 2 * self.r, entries_per_feature)
        return z


def derivative_bounds(frequencies: ArrayLike, bisections: int = 20) -> tuple[Floats, Floats]:
    """Bounds on |D phi| and |D² phi|, each of shape (...), for many sets of frequencies (..., r, q) at once.

    Their squares bound the means of <w, u>² and <w, u>⁴ over unit vectors u. The first is exact. The
    second is never too small: it is exact for q <= 2, tends to the exact kernel's constant as r grows
    for q <= 16, and beyond that is the bound from Cauchy-Schwarz, about sqrt(q / 3) times larger. Fewer
    `bisections` are quicker and give a larger second bound.
    """
    require_count("bisections", bisections, 0, 64)
    w = as_points("frequencies", frequencies)
    q = w.shape[-1]
    require_room("second moments", *w.shape[:-2], q, q)
    if q > _RELAXED_UP_TO:
        quartic = _largest_mean_square(w * np.linalg.norm(w, axis=-1, keepdims=True))
    else:
        require_room("fourth moments", *w.shape[:-2], max(w.shape[-2], q * q), q * q)
        quartic = _quartic_bound(w, bisections)
    return np.sqrt(_largest_mean_square(w)), np.sqrt(quartic)


def _largest_mean_square(w: Floats) -> Floats:
    return np.linalg.eigvalsh(w.mT @ w / w.shape[-2])[..., -1]


def _quartic_bound(w: Floats, bisections: int) -> Floats:
    """The sum-of-squares bound on the mean of <w, u>⁴ over |u| = 1.

    That mean is a quadratic form T in the matrix u uᵀ, whose trace and norm are 1. So for every c it is at
    most c plus the largest eigenvalue of T - c trace². This is convex in c, and bisection finds the least.
    """
    i, j = np.triu_indices(w.shape[-1])
    squares = w[..., i] * w[..., j] * np.where(i == j, 1.0, math.sqrt(2))
    form = squares.mT @ squares / w.shape[-2]
    trace = (i == j).astype(float)
    best = np.linalg.eigvalsh(form)[..., -1]
    c, step = best / 2, best / 4
    for _ in range(bisections if len(i) > 1 else 0):
        values, vectors = np.linalg.eigh(form - c[..., None, None] * np.outer(trace, trace))
        best = np.minimum(best, c + values[..., -1])
        c, step = c + step * np.sign((vectors[..., -1] @ trace) ** 2 - 1), step / 2
    return best
