"""Functions of the angle alone: Gegenbauer polynomials, Funk-Hecke eigenvalues and their series."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import ArrayLike

from sims.sphere import inputs
from sims.sphere.measure import angle_rule
from sims.sphere.spectrum import harmonic_count
from sims.support.arrays import Floats


def _recurrence(max_degree: int, d: int, x: Floats) -> Iterator[Floats]:
    before, now = x, np.ones_like(x)
    yield now
    for l in range(max_degree):
        b = l / (l + d - 2) if l else 0
        before, now = now, (1 + b) * x * now - b * before
        yield now


def gegenbauer(degree: ArrayLike, d: int, x: ArrayLike) -> Floats:
    """P_l(x), scaled to 1 at x = 1. `degree` and `x` broadcast."""
    l, x = np.broadcast_arrays(inputs.degrees(degree), inputs.within("x", x, -1, 1))
    out = np.empty(x.shape)
    for k, values in enumerate(_recurrence(l.max(), inputs.dimension(d), x)):
        np.copyto(out, values, where=l == k)
    return out[()]


def gegenbauer_table(max_degree: int, d: int, x: ArrayLike) -> Floats:
    """P_0(x), ..., P_max_degree(x), of shape (max_degree + 1, *x.shape)."""
    return np.array(list(_recurrence(max_degree, d, inputs.within("x", x, -1, 1))))


def zonal_kernel(eigenvalues: ArrayLike, d: int, angle: ArrayLike) -> Floats:
    """The kernel with the given eigenvalues for degrees 0, 1, ..."""
    values = inputs.finite("Eigenvalues", eigenvalues)
    terms = values * harmonic_count(np.arange(len(values)), d).astype(float)
    return np.tensordot(terms, gegenbauer_table(len(values) - 1, d, np.cos(angle)), 1)


def funk_hecke(profile: Callable[[Floats], Floats], d: int, max_degree: int, width: float = 1.0) -> Floats:
    """Eigenvalues for degrees 0..max_degree."""
    angle, weights = angle_rule(d, max_degree, width)
    return gegenbauer_table(max_degree, d, np.cos(angle)) @ (weights * profile(angle))
