"""Radial kernels on R^q. Points are rows, and leading axes broadcast."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import ArrayLike

from sims.kernels import profile
from sims.kernels.inputs import (
    as_distances,
    as_point_pair,
    require_count,
    require_instance,
    require_positive,
    require_room,
    table_shape,
)
from sims.support.arrays import Floats
from sims.support.errors import InputError

_BLOCK_ENTRIES = 2**16  # the temporaries of one block of a Gram matrix stay in cache
MOST_ORDER = 32
"""Of a derivative or a moment."""


class Bounds(NamedTuple):
    """Bounds on sup |v|, sup |Dv| and sup |D²v| over the vector fields v of RKHS norm 1."""

    value: float
    first: float
    second: float

    @property
    def kappa(self) -> float:
        """The admissibility constant of Barboni's Assumption 1: the sum of the three."""
        return self.value + self.first + self.second


@dataclass(frozen=True)
class Kernel:
    """k(r) = matern(sigma r, nu), so that k(0) = 1. `sigma` is a frequency: the inverse of a length scale."""

    nu: float
    sigma: float = 1.0

    def __post_init__(self) -> None:
        require_positive("nu", self.nu, infinite=True)
        require_positive("sigma", self.sigma)
        if not 1e-100 <= self.sigma <= 1e100:
            raise InputError(f"Expected sigma in [1e-100, 1e100], got {self.sigma}. Rescale the points.")

    def __call__(self, r: ArrayLike) -> Floats:
        """k(r), elementwise."""
        return self._value(as_distances(r))[()]

    def complement(self, r: ArrayLike) -> Floats:
        """1 - k(r), without cancellation near r = 0."""
        return profile.complement(self.sigma * as_distances(r), self.nu)[()]

    def derivative(self, r: ArrayLike, order: int) -> Floats:
        """The derivative of k of that order, elementwise. At r = 0 it needs nu > order / 2."""
        require_count("order", order, 1, MOST_ORDER)
        r = as_distances(r)
        self._require_derivative(order, r)
        apart = np.where(r > 0, np.minimum(r, 1e6 / self.sigma), 1.0)
        total = sum(
            math.perm(order, 2 * j)
            / (2**j * math.factorial(j))
            * apart ** (order - 2 * j)
            * self._reduced_derivative(apart, order - j)
            for j in range(order // 2 + 1)
        )
        return np.where(r > 0, total, (-1) ** (order // 2) * self.moment(order))[()]

    def value_and_slope(self, squared_distances: Floats) -> tuple[Floats, Floats]:
        """k(r) and k'(r) / r from r², for the right-hand side of an ODE: nothing is checked.

        The gradient of k(|z - y|) in z is the slope times z - y. At r = 0 the slope is finite if nu > 1.
        """
        if self.nu == math.inf:
            k = np.exp(-0.5 * self.sigma**2 * squared_distances)
            return k, -(self.sigma**2) * k
        r = np.sqrt(squared_distances)
        return self._value(r), self._reduced_derivative(r, 1)

    def gram(self, z: ArrayLike, y: ArrayLike | None = None) -> Floats:
        """k(|z_i - y_j|), of shape (..., n, m), for z (..., n, q) and y (..., m, q), by default z.

        Distances come from differences, so equal points give exactly 1.
        """
        z, y = as_point_pair(z, y)
        if z.ndim > 2 or y.ndim > 2:
            return self._value(_offsets(z, y)[1])
        if len(z) * len(y) <= _BLOCK_ENTRIES:
            return self._value(scipy.spatial.distance.cdist(z, y))
        gram = np.empty((len(z), len(y)))
        rows = max(16, _BLOCK_ENTRIES // len(y))
        for start in range(0, len(z), rows):
            block, columns = slice(start, start + rows), slice(start if y is z else 0, None)
            gram[block, columns] = values = self._value(scipy.spatial.distance.cdist(z[block], y[columns]))
            if y is z:
                gram[columns, block] = values.T
        return gram

    def gradient(self, z: ArrayLike, y: ArrayLike | None = None) -> Floats:
        """The gradient of k(|z_i - y_j|) in z_i, of shape (..., n, m, q)."""
        offsets, r = _offsets(*as_point_pair(z, y))
        self._require_derivative(1, r)
        return self._reduced_derivative(np.where(r > 0, r, 1.0), 1)[..., None] * offsets

    def hessian(self, z: ArrayLike, y: ArrayLike | None = None) -> Floats:
        """The Hessian of k(|z_i - y_j|) in z_i, of shape (..., n, m, q, q)."""
        offsets, r = _offsets(*as_point_pair(z, y))
        self._require_derivative(2, r)
        q = offsets.shape[-1]
        require_room("Hessians", *offsets.shape, q)
        along = self._reduced_derivative(np.where(r > 0, r, 1.0), 2)[..., None] * offsets
        across = self._reduced_derivative(r, 1)[..., None, None] * np.eye(q)
        return across + along[..., :, None] * offsets[..., None, :]

    def spectrum(self, z: ArrayLike) -> Floats:
        """The eigenvalues of the Gram matrix, ascending, of shape (..., n)."""
        return np.linalg.eigvalsh(self.gram(z))

    def moment(self, order: int) -> float:
        """E[w^order] for one coordinate w of a frequency; infinite unless nu > order / 2.

        The derivative of that order of k at 0 is i^order times this.
        """
        require_count("order", order, 0, MOST_ORDER)
        if self.nu <= order / 2:
            return math.inf
        if order % 2:
            return 0.0
        return math.prod((2 * j - 1) * self.sigma**2 / (1 - j / self.nu) for j in range(1, order // 2 + 1))

    @property
    def bounds(self) -> Bounds:
        """The roots of k(0), -k''(0) and k''''(0). One that does not exist is infinite."""
        return Bounds(1.0, math.sqrt(self.moment(2)), math.sqrt(self.moment(4)))

    @property
    def kappa(self) -> float:
        """The constant of Barboni's Property 4; infinite unless nu > 2."""
        return self.bounds.kappa

    def beta(self, N: int) -> float:
        """The least distance beyond which k <= 1 / 2N (Barboni's Assumption 3)."""
        require_count("N", N)
        log_r = scipy.optimize.brentq(
            lambda u: profile.evaluate(np.exp(u), self.nu) - 1 / (2 * N), -800, 700, xtol=1e-15
        )
        return math.exp(log_r) / self.sigma

    def eigenvalue_floor(self, N: int, separation: float) -> float:
        """Gershgorin's lower bound on the Gram spectrum of N points that far apart; exact for N <= 2."""
        require_count("N", N)
        require_positive("separation", separation, zero=True, infinite=True)
        if N == 2:
            return float(self.complement(separation))
        return max(0.0, 1 - (N - 1) * float(self(separation)))

    def frequencies(self, r: int, q: int, rng: np.random.Generator) -> Floats:
        """r draws, of shape (r, q), from the measure whose Fourier transform is k(|z|).

        It is multivariate Student with 2 nu degrees of freedom: the coordinates share one random scale.
        """
        require_count("r", r)
        require_count("q", q)
        require_room("frequencies", r, q)
        require_instance("rng", rng, np.random.Generator)
        normal = self.sigma * rng.standard_normal((r, q))
        if self.nu == math.inf:
            return normal
        chi_square = np.maximum(rng.chisquare(2 * self.nu, (r, 1)), 1e-300)  # it underflows for a tiny nu
        return normal * np.sqrt(2 * self.nu / chi_square)

    def _value(self, r: Floats) -> Floats:
        return profile.evaluate(r if self.sigma == 1 else self.sigma * r, self.nu)

    def _reduced_derivative(self, r: Floats, j: int) -> Floats:
        """(d / r dr)^j k, which for nu > j is a multiple of the Matérn function of smoothness nu - j."""
        nu, sigma = self.nu, self.sigma
        if nu > j:
            factor = math.prod(-(sigma**2) / (1 - i / nu) for i in range(1, j + 1))
            return factor * profile.evaluate(sigma / math.sqrt(1 - j / nu) * r, nu - j)
        x = math.sqrt(2 * nu) * sigma * r
        factor = (-2 * nu * sigma**2) ** j * 2 ** (1 - nu) / math.gamma(nu)
        return factor * x ** (nu - j) * scipy.special.kv(nu - j, x)

    def _require_derivative(self, order: int, r: Floats) -> None:
        if self.nu <= order / 2 and not r.all():
            raise InputError(
                f"Expected nu > {order / 2:g} for a derivative of order {order} at equal points, "
                f"got nu = {self.nu}. Use a smoother kernel or distinct points."
            )


def gaussian(sigma: float = 1.0) -> Kernel:
    """k(r) = exp(-sigma² r² / 2)."""
    return Kernel(math.inf, sigma)


def _offsets(z: Floats, y: Floats) -> tuple[Floats, Floats]:
    """The differences z_i - y_j, of shape (..., n, m, q), and their lengths."""
    require_room("differences", *table_shape(z, y), z.shape[-1])
    offsets = z[..., :, None, :] - y[..., None, :, :]
    return offsets, np.sqrt(np.einsum("...k,...k->...", offsets, offsets))
