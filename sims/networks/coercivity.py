"""NTK eigenvalues far below the rounding of Funk-Hecke quadrature, where coercivity is decided.

Both routes add up non-negative terms that are squares of quadrature results, so rounding enters squared.
"""

import functools

import numpy as np

from sims.networks.activations import Activation, ActivationLike, as_activation
from sims.networks.wide_layer import ORDER, checked_depth, panels, series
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
    for _ in range(checked_depth("depth", depth, 1) - 1):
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
    Rounding takes over near 1e-32 on the circle, lower in higher dimensions, and higher if σ' is numerical.
    """
    sigma, depth = as_activation(activation), checked_depth("depth", depth, 2)
    first_layer = _first_layer(sigma, inputs.dimension(d), inputs.whole("max_degree", max_degree) + 1)
    first = series(sigma.value, 1)
    variance, share = first.total, 1.0
    for _ in range(depth - 2):
        layer = series(sigma.value, variance)
        variance, share = layer.total, share * layer.coefficients[1] / (variance or 1)
    a, linear = series(sigma.derivative, variance).coefficients[:2]
    b = linear * share * first.coefficients[1] / (variance or 1)
    return share * (a * first_layer + b * _times_cosine(first_layer, d))[:-1]


@functools.lru_cache(maxsize=16)
def _first_layer(sigma: Activation, d: int, max_degree: int) -> Floats:
    """The eigenvalues of Σ^1.

    By Rodrigues' formula, degree l of g in dimension d is degree l - 1 of g'/d in dimension d + 2. The
    derivative's coefficients are l times as large, so less of each integral cancels.
    """
    angle, weights = angle_rule(d + 2, max_degree)
    table = gegenbauer_table(max_degree - 1, d + 2, np.cos(angle))
    radius, mass = panels(np.linspace(0, 12 + d**0.5, 4))
    mass = mass * np.exp((d - 1) * np.log(radius / d**0.5) - (radius**2 - d) / 2)
    higher = table @ (weights[:, None] * sigma.derivative(np.outer(np.cos(angle), radius))) * radius / d
    angle, weights = angle_rule(d, 64)
    constant = weights @ sigma.value(np.outer(np.cos(angle), radius))
    return np.vstack([constant, higher]) ** 2 @ mass / mass.sum()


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
