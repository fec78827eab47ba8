"""The heat kernel at small times, in a form that does not cancel.

Write k_t(θ) = exp(g(θ) - θ²/(4t)). The prefactor g is smooth, and changes on the scale t near θ = π only. It
is computed at Chebyshev nodes on panels that halve toward π, and interpolated.

On the circle g comes from the method of images. For d > 2 put λ = (d - 2)/2 and T = 1/(4t). Writing each
exp(-(l + λ)² t) as a Gaussian integral, summing the Gegenbauer generating function under it and integrating
by parts turns the series into an inverse Laplace transform, in even and odd dimensions alike:

    k_t(θ) = exp(λ² t) (2/λ) sqrt(π T³) (1/2πi) ∫ exp(pT) (2 cosh √p - 2 cos θ)^(-λ) dp.

The singularities are p = -(θ + 2πj)², and there is one saddle point to their right. Along the parabola that
follows the steepest descent from it the integrand hardly oscillates, and the midpoint rule converges
geometrically.
"""

import functools
import math

import numpy as np

from sims.support.arrays import Floats

NODES = 22
"""Chebyshev nodes in a panel."""

MAX_HALVINGS = 24
"""Where t would ask for more panels than this, the kernel has long underflowed near π."""

CONTOUR = np.arange(96) + 0.5
IMAGES = np.arange(-12, 13)


def _gaps(delta: Floats) -> Floats:
    """(θ + 2πj)² - θ² for each image j, at θ = π - delta; a column of deltas gives a matrix."""
    return 4 * np.pi * IMAGES * (np.pi * (IMAGES + 1) - delta)


def _by_images(delta: Floats, t: float) -> Floats:
    return np.log(math.sqrt(math.pi / t) * np.exp(-_gaps(delta) / (4 * t)).sum(axis=1))


def _by_contour(delta: Floats, t: float, d: int) -> Floats:
    lam, T, theta, gaps = (d - 2) / 2, 1 / (4 * t), np.pi - delta, _gaps(delta)
    # The saddle, as q = p + θ², solves λ Σ 1/(q + gap) = T. Newton's method on the reciprocal rises to it.
    q = np.full_like(delta, lam / T)
    for _ in range(8):
        ratios = q / (q + gaps)
        far_images = np.sqrt(q) / np.pi * np.arctan(np.sqrt(q) / (np.pi * len(IMAGES)))
        first, second = ratios.sum(1, keepdims=True) + far_images, (ratios**2).sum(1, keepdims=True)
        q = q + (lam * first / T - q) * first / second
    bend = (ratios**3).sum(1, keepdims=True) / (3 * second)
    step = np.minimum(0.18, 0.4 / np.sqrt(lam * second))
    y = step * CONTOUR
    path = q * (1 + 1j * y - bend * y**2)
    # 2 cosh √p - 2 cos θ = exp(√p) (1 - exp(iθ - √p)) (1 - exp(-iθ - √p)), with no branch cut crossed.
    root = np.sqrt(path - theta**2)
    near = path / (root + 1j * theta)
    far = near + 2j * np.where(theta < delta, theta, -delta)
    exponent = path * T - lam * (root + np.log(-np.expm1(-near)) + np.log(-np.expm1(-far)))
    peak = exponent[:, :1].real
    integral = (q * step * np.exp(exponent - peak) * (1j - 2 * bend * y)).imag.sum(axis=1) / np.pi
    return lam**2 * t + math.log(2 / lam * math.sqrt(math.pi) * T**1.5) + peak[:, 0] + np.log(integral)


@functools.lru_cache(maxsize=256)
def log_prefactor_table(t: float, d: int) -> Floats:
    """g as a function of 1 - θ/π, in the layout of `loops.dyadic_chebyshev`."""
    halvings = min(math.ceil(math.log2(2 * math.pi / t)), MAX_HALVINGS)
    high = 0.5 ** np.arange(halvings + 1)[:, None]
    low = np.vstack([high[1:], [0]])
    nodes = np.polynomial.chebyshev.chebpts1(NODES)
    delta = np.pi * (low + (high - low) * (nodes + 1) / 2).reshape(-1, 1)
    values = (_by_images(delta, t) if d == 2 else _by_contour(delta, t, d)).reshape(-1, NODES)
    # Fitting about each panel's mean keeps a large constant from leaking into the other coefficients.
    means = values.mean(axis=1)
    table = np.polynomial.chebyshev.chebfit(nodes, values.T - means, NODES - 1).T.copy()
    table[:, 0] += means
    return table
