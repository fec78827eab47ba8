"""One layer of infinite width: moments of σ(u) and σ(v) for centred normal u, v of equal variance.

A pair is described by its variance and by the angle whose cosine is its correlation. Passing angles from
layer to layer keeps every digit at a cusp, where the arccosine of a correlation would lose half of them.
"""

import functools
import math
import warnings
from typing import NamedTuple

import numpy as np
from numpy.polynomial.polynomial import polyval

from sims.networks.activations import ACTIVATIONS, Activation, Elementwise, normal_density
from sims.sphere import inputs
from sims.support.arrays import Floats
from sims.support.errors import InputError

ORDER = 256
"""The last power of the correlation in a series."""

MAX_DEPTH = 1000
"""ReLU halves the variance in each layer, and 2^-1000 is near the least float."""


def checked_depth(name: str, value: int, least: int) -> int:
    """A number of layers, as an int from `least` to MAX_DEPTH."""
    if (value := inputs.whole(name, value, least)) > MAX_DEPTH:
        raise InputError(f"{name} must be at most {MAX_DEPTH}, got {value}.")
    return value


class Moments(NamedTuple):
    """E σ(u)², the angle between σ(u) and σ(v), and E σ'(u) σ'(v)."""

    variance: float
    angle: Floats
    derivative: Floats

    @property
    def covariance(self) -> Floats:
        """E σ(u) σ(v)."""
        return self.variance * np.cos(self.angle)


class Series(NamedTuple):
    """E g(u) g(v) as a power series in the correlation, and E g(u)², which the whole series sums to."""

    coefficients: Floats
    total: float

    @property
    def converged(self) -> bool:
        """Whether the terms beyond ORDER add up to no more than rounding."""
        return bool(abs(self.total - self.coefficients.sum()) <= 1e-14 * self.total)


def panels(edges: Floats, nodes: int = 32) -> tuple[Floats, Floats]:
    """Gauss-Legendre nodes and weights between successive `edges`, along the last axis."""
    points, weights = _legendre(nodes)
    half, shape = np.diff(edges)[..., None] / 2, (*edges.shape[:-1], -1)
    return (edges[..., :-1, None] + half * (points + 1)).reshape(shape), (half * weights).reshape(shape)


_legendre = functools.cache(np.polynomial.legendre.leggauss)


@functools.cache
def _hermite_rule() -> tuple[Floats, Floats, Floats]:
    z, weights = panels(np.linspace(-16, 16, 17))
    table = [np.ones_like(z), z]
    for k in range(1, ORDER):
        table.append((z * table[k] - math.sqrt(k) * table[k - 1]) / math.sqrt(k + 1))
    return z, weights * normal_density(z), np.array(table)


def series(function: Elementwise, variance: float) -> Series:
    """Mehler's formula: the coefficients are the squares of the function's Hermite coefficients."""
    z, weights, hermite = _hermite_rule()
    with np.errstate(over="ignore", invalid="ignore"):
        values = function(math.sqrt(variance) * z)
        squares = inputs.finite(f"The activation's squares at variance {variance:.3g}", values**2)
    return Series((hermite @ (weights * values)) ** 2, float(weights @ squares))


def moments(sigma: Activation, variance: float, angle: Floats) -> Moments:
    """In closed form for ReLU, by series for a smooth activation, and by quadrature for any other."""
    if sigma is ACTIVATIONS["relu"]:
        apart = np.sin(angle / 2) ** 2 - (np.sin(angle) - angle * np.cos(angle)) / (2 * np.pi)
        return Moments(variance / 2, 2 * np.arcsin(np.sqrt(apart)), (1 - angle / np.pi) / 2)
    value, derivative = series(sigma.value, variance), series(sigma.derivative, variance)
    if value.converged and derivative.converged:
        covariance, products = polyval(
            np.cos(angle), np.column_stack([value.coefficients, derivative.coefficients])
        )
        return Moments(value.total, np.arccos(np.clip(covariance / (value.total or 1), -1, 1)), products)
    _warn_if_unresolved(sigma, variance)
    apart, together, products = np.vectorize(lambda one: _polar(sigma, variance, one), "ddd")(angle)
    return Moments(value.total, 2 * np.arctan2(np.sqrt(apart), np.sqrt(together)), products)


def _polar(sigma: Activation, variance: float, angle: float, nodes: int = 32) -> tuple[float, float, float]:
    """E (σ(u) - σ(v))², E (σ(u) + σ(v))² and E σ'(u) σ'(v), in polar coordinates split where u or v is 0."""
    r, radial = panels(np.array([0, 3, 10]), nodes)
    phase, angular = panels(np.array([0, np.pi - angle, np.pi + angle, 2 * np.pi]) / 2, nodes)
    u, v = math.sqrt(variance) * np.cos([phase + angle / 2, phase - angle / 2])[..., None] * r
    left, right = sigma.value(u), sigma.value(v)
    integrands = np.array(
        [(left - right) ** 2, (left + right) ** 2, sigma.derivative(u) * sigma.derivative(v)]
    )
    return tuple(integrands @ (radial * r * np.exp(-r * r / 2)) @ angular / np.pi)


def _warn_if_unresolved(sigma: Activation, variance: float) -> None:
    coarse, fine = (np.array(_polar(sigma, variance, 1.0, nodes)) for nodes in (32, 45))
    error = np.max(np.abs(coarse - fine) / np.where(fine == 0, 1, np.abs(fine)))
    if error > 1e-8:
        warnings.warn(
            f"At variance {variance:.3g} this activation's Gaussian moments have a relative error near "
            f"{error:.0e}. The quadrature resolves a kink only at 0, and no fast oscillation.",
            RuntimeWarning,
            stacklevel=2,
        )
