"""The Laplace-Beltrami spectrum of S^(d-1), and the Sobolev norms that it defines."""

import math

import numpy as np
from numpy.typing import ArrayLike

from sims.sphere import inputs
from sims.support.arrays import Floats
from sims.support.errors import InputError


def harmonic_count(degree: ArrayLike, d: int) -> Floats:
    """ν(l), the dimension of the harmonics of each degree. Exact: Python integers once int64 is too small."""
    l, d = inputs.degrees(degree), inputs.dimension(d)
    counts = [math.comb(k + d - 2, k) + math.comb(k + d - 3, k - 1) if k else 1 for k in l.ravel().tolist()]
    dtype = np.int64 if max(counts, default=0) < 2**63 else object
    return np.array(counts, dtype=dtype).reshape(l.shape)[()]


def laplace_eigenvalues(degree: ArrayLike, d: int) -> Floats:
    """l(l + d - 2), the eigenvalue of minus the Laplace-Beltrami operator on each degree."""
    l = inputs.degrees(degree).astype(float)
    return l * (l + (inputs.dimension(d) - 2))


def sobolev_weights(degree: ArrayLike, d: int) -> Floats:
    """w_l = 1 + sqrt(l(l + d - 2)). The H^s norm multiplies a coefficient of degree l by w_l^s."""
    return 1 + np.sqrt(laplace_eigenvalues(degree, d))


def squared_powers(weights: Floats, s: float) -> Floats:
    """w_l^(2s) for Sobolev weights w_l."""
    if 2 * (s := inputs.real("s", s)) * math.log(weights.max(initial=1)) > 700:
        raise InputError(f"The Sobolev weights at s = {s:g} overflow float64. Take a smaller s or degree.")
    return weights ** (2 * s)


def sobolev_norm(coefficients: ArrayLike, degree: ArrayLike, d: int, s: float) -> Floats:
    """The H^s norm (Welper's Eq. 5), for any real s.

    `coefficients` has shape (size,) or (size, functions), and `degree`, of shape (size,), gives each row's
    degree.
    """
    weights = squared_powers(np.ravel(sobolev_weights(degree, d)), s)
    return np.sqrt(weights @ inputs.rows("Coefficients", coefficients, len(weights)) ** 2)


def surface_area(d: int) -> float:
    """|S^(d-1)|. Divide a density by it to pass from the probability measure to the surface measure."""
    half = inputs.dimension(d) / 2
    return 2 * math.exp(half * math.log(math.pi) - math.lgamma(half))
