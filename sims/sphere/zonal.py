"""Functions of the angle alone: Gegenbauer polynomials, Funk-Hecke eigenvalues, and the way back."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from sims.sphere import compiled, inputs
from sims.sphere.measure import angle_rule
from sims.sphere.spectrum import harmonic_count
from sims.support.arrays import Floats
from sims.support.errors import InputError

MAX_DEGREE = 10**6
"""A recurrence takes one step a degree, and near x = ±1 loses up to degree² rounding errors."""


def _reachable(name: str, degree: int) -> int:
    if (degree := inputs.whole(name, degree)) > MAX_DEGREE:
        raise InputError(f"{name} must be at most {MAX_DEGREE:,}, got {degree:,}.")
    return degree


def gegenbauer(degree: ArrayLike, d: int, x: ArrayLike) -> Floats:
    """P_l(x), the Gegenbauer polynomial of S^(d-1) scaled to 1 at x = 1. `degree` and `x` broadcast.

    It is Chebyshev's polynomial for d = 2 and Legendre's for d = 3; x is a cosine, in [-1, 1].
    """
    x = inputs.within("x (a cosine)", x, -1.0, 1.0)
    if isinstance(degree, (int, np.integer)):
        values = compiled.loops().polynomial(
            _reachable("degree", int(degree)), inputs.dimension(d), x.ravel()
        )
        return values.reshape(x.shape)[()]
    l = inputs.degrees(degree)
    shape = inputs.common_shape(l.shape, x.shape, "For every degree at every x, use gegenbauer_table.")
    inputs.affordable(f"A result of shape {shape}", np.prod(shape, dtype=float), "Pass x in batches.")
    return gegenbauer_table(l.max(initial=0), d, x.ravel())[l, np.arange(x.size).reshape(x.shape)]


def gegenbauer_table(max_degree: int, d: int, x: ArrayLike) -> Floats:
    """P_0(x), ..., P_max_degree(x), of shape (max_degree + 1, *x.shape)."""
    count, x = _reachable("max_degree", max_degree) + 1, inputs.within("x (a cosine)", x, -1.0, 1.0)
    inputs.affordable("The table of polynomials", count * x.size, "Pass x in batches.")
    table = np.empty((count, x.size))
    compiled.loops().tabulate(inputs.dimension(d), x.ravel(), table)
    return table.reshape(count, *x.shape)


def zonal_kernel(eigenvalues: ArrayLike, d: int, angle: ArrayLike) -> Floats:
    """Σ λ_l ν(l) P_l(cos angle): the kernel with these eigenvalues on degrees 0, 1, ..., and 0 after."""
    values, angle = inputs.finite("Eigenvalues", eigenvalues), inputs.angles(angle)
    if values.ndim != 1:
        raise InputError(f"Expected one eigenvalue a degree, in one dimension, got shape {values.shape}.")
    return series_values(values * series_counts(len(values), d), d, angle)


def series_counts(terms: int, d: int) -> Floats:
    """ν(l) as floats, for the first `terms` degrees."""
    top = _reachable("The last degree of a series", max(terms - 1, 0))
    if harmonic_count(top, d) > 1e300:
        raise InputError(f"In dimension {d}, the harmonic counts overflow float64 before degree {top}.")
    return harmonic_count(np.arange(terms), d).astype(float)


def series_values(terms: Floats, d: int, angle: Floats) -> Floats:
    """Σ terms[l] P_l(cos angle), for arguments that have been checked."""
    return compiled.loops().series(terms, int(d), np.cos(angle).ravel()).reshape(angle.shape)[()]


def funk_hecke(profile: Callable[[Floats], Floats], d: int, max_degree: int, width: float = 1.0) -> Floats:
    """λ_l = E[k(x, y) P_l(x·y)] for degrees 0..max_degree: the eigenvalues of a zonal kernel's operator.

    `profile` is called once, with an array of angles, and returns the kernel's values there. It must be
    smooth inside (0, π); for a kernel that is narrower than about 0.1, give its `width`. The error is
    absolute, about (10 + max_degree) 1e-16 E|k|, so an eigenvalue below that is noise.
    """
    max_degree = _reachable("max_degree", max_degree)
    if not callable(profile):
        raise InputError(f"profile must be a function of the angle, got {type(profile).__name__}.")
    angle, weights = angle_rule(d, max_degree, width)
    values = inputs.finite("The kernel's values", profile(angle))
    if values.shape != angle.shape:
        raise InputError(f"The kernel must return one value an angle, {angle.shape}, got {values.shape}.")
    return compiled.loops().moments(max_degree, int(d), np.cos(angle), weights * values)
