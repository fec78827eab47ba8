"""NTK eigenvalues far below the rounding of Funk-Hecke quadrature, where coercivity is decided.

Both routes add up non-negative terms that are squares of quadrature results, so rounding enters squared.
"""

import numpy as np

from sims.networks.activations import ActivationLike, as_activation
from sims.networks.wide_layer import ORDER, panels, series
from sims.sphere import angle_rule, gegenbauer_table, inputs
from sims.support.arrays import Floats
from sims.support.errors import InputError


def series_eigenvalues(activation: ActivationLike, depth: int, d: int, max_degree: int) -> Floats:
    """The eigenvalues for degrees 0..max_degree <= 64 of a smooth activation's NTK, down to about 1e-30.

    The kernel is expanded in powers of the cosine, whose eigenvalues follow from a recurrence.
    """
    sigma, d = as_activation(activation), inputs.dimension(d)
    if inputs.whole("max_degree", max_degree) > ORDER // 4:
        raise InputError(f"max_degree must be at most {ORDER // 4}, got {max_degree}. Use ntk.eigenvalues.")
    variance, covariance = 1.0, np.eye(1, ORDER + 1, 1)[0]
    for _ in range(inputs.whole("depth", depth, 1) - 1):
        layer = series(sigma.value, variance)
        variance, covariance = layer.total, _compose(layer.coefficients, covariance / (variance or 1))
    last = series(sigma.derivative, variance)
    if not (last.converged and series(sigma.derivative, 1).converged):
        raise InputError(
            "Expected a smooth activation, but its series does not converge. Use ntk.eigenvalues."
        )
    kernel = np.convolve(covariance, _compose(last.coefficients, covariance / (variance or 1)))[: ORDER + 1]
    eigenvalues = np.zeros(ORDER + 1)
    for coefficient in kernel[::-1]:
        eigenvalues = _times_cosine(eigenvalues, d)
        eigenvalues[0] += coefficient
    return eigenvalues[: max_degree + 1]


def eigenvalue_lower_bounds(activation: ActivationLike, depth: int, d: int, max_degree: int) -> Floats:
    """Lower bounds on the NTK's eigenvalues for degrees 0..max_degree, at depth 2 or more.

    Every term of every layer's series is a positive semi-definite kernel. Keeping the linear ones leaves
    Σ^1(u) (a + b u) with a, b >= 0, and the eigenvalues of Σ^1 are mean squares of those of σ(|w| u).
    Rounding takes over near 1e-29 on the circle, and lower in higher dimensions.
    """
    sigma, depth = as_activation(activation), inputs.whole("depth", depth, 2)
    first = series(sigma.value, 1)
    variance, share = first.total, 1.0
    for _ in range(depth - 2):
        layer = series(sigma.value, variance)
        variance, share = layer.total, share * layer.coefficients[1] / (variance or 1)
    a, linear = series(sigma.derivative, variance).coefficients[:2]
    b = linear * share * first.coefficients[1] / (variance or 1)

    angle, weights = angle_rule(d, inputs.whole("max_degree", max_degree) + 1)
    radius, mass = panels(np.linspace(0, 12 + d**0.5, 4))
    mass = mass * np.exp((d - 1) * np.log(radius / d**0.5) - (radius**2 - d) / 2)
    ridges = weights[:, None] * sigma.value(np.outer(np.cos(angle), radius))
    first_layer = (gegenbauer_table(max_degree + 1, d, np.cos(angle)) @ ridges) ** 2 @ mass / mass.sum()
    return share * (a * first_layer + b * _times_cosine(first_layer, d))[:-1]


def _compose(outer: Floats, inner: Floats) -> Floats:
    """The power series of outer(inner(u)), by Horner's rule."""
    result = np.zeros(len(inner))
    for coefficient in outer[::-1]:
        result = np.convolve(result, inner)[: len(inner)]
        result[0] += coefficient
    return result


def _times_cosine(eigenvalues: Floats, d: int) -> Floats:
    """The eigenvalues of u K(u) from those of K, taken as 0 beyond the last."""
    l = np.arange(len(eigenvalues))
    down = l / np.maximum(2 * l + d - 2, 1)
    return down * np.append(0, eigenvalues[:-1]) + (1 - down) * np.append(eigenvalues[1:], 0)
