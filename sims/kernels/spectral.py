"""Means under a rotation-invariant density on R^q, by quadrature. It shares no formula with the kernels."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import scipy

from sims.kernels.inputs import as_vector, require_count, require_positive
from sims.kernels.radial import MOST_ORDER
from sims.support.arrays import Floats
from sims.support.errors import InputError

Radial = Callable[[Floats], Floats]

MOST_DIMENSION = 100
_STEP, _CUT_OFF = 0.125, 250
_TERM_ERROR = 1e-13  # relative; it matters where an oscillating integrand cancels


class Integral(NamedTuple):
    value: float
    error: float


def radial_integral(density: Radial, q: int, function: Radial = np.ones_like) -> Integral:
    """The integral over R^q of function(|w|) density(|w|), for a density whose scale is near 1.

    The rule is trapezoidal in t, with |w| = log(1 + e^t). The error adds the change under a doubled step to
    thrice the outer half's share, which bounds the part left out if that falls at least like 1 / sqrt|w|.
    """
    require_count("q", q, 1, MOST_DIMENSION)
    t = np.arange(-40, _CUT_OFF, _STEP)
    radius = np.logaddexp(0, t)
    surface = 2 * math.pi ** (q / 2) / math.gamma(q / 2)
    terms = surface * _STEP * scipy.special.expit(t) * radius ** (q - 1) * density(radius) * function(radius)
    tail = abs(terms[t > _CUT_OFF / 2]).sum()
    cancellation = _TERM_ERROR * abs(terms).sum()
    return Integral(terms.sum(), abs(terms[::2].sum() - terms[1::2].sum()) + 3 * tail + cancellation)


def radial_mean(density: Radial, q: int, function: Radial) -> Integral:
    """`radial_integral` for a density that is known up to a factor."""
    mass, total = radial_integral(density, q), radial_integral(density, q, function)
    mean = total.value / mass.value
    return Integral(mean, (total.error + abs(mean) * mass.error) / mass.value)


def plane_wave(r: float, q: int) -> Radial:
    """The mean of exp(i <z, w>) over the directions of w in R^q, as a function of |w|, for |z| = r."""
    require_positive("r", r, zero=True)
    require_count("q", q, 1, MOST_DIMENSION)
    return lambda radius: scipy.special.hyp0f1(q / 2, -((r * radius) ** 2) / 4)


def student_transform(nu: float, r: float, order: int) -> Integral:
    """E[(i w)^order exp(i r w)] for the density on the line proportional to (1 + w² / 2 nu)^-(nu + 1/2).

    The half-line is turned by π/8, so that the wave decays, and the rule is trapezoidal in log |w|. The
    error adds the change under a doubled step to the outer half's share, which is large as nu nears order/2.
    """
    require_positive("nu", nu)
    require_positive("r", r, zero=True)
    require_count("order", order, 0, MOST_ORDER)
    if nu <= order / 2:
        raise InputError(f"Expected nu > {order / 2:g}, so that the mean exists, got {nu}.")
    log_w = np.arange(-40, 120, 1 / 32) + 1j * math.pi / 8
    w = np.exp(log_w)
    log_weights = log_w - (nu + 0.5) * np.log1p(w**2 / (2 * nu))
    terms = 1j**order * np.exp(log_weights + order * log_w + 1j * r * w) / np.exp(log_weights).sum().real
    tail, cancellation = abs(terms[log_w.real > 60]).sum(), _TERM_ERROR * abs(terms).sum()
    return Integral(terms.sum().real, abs(terms[::2].sum() - terms[1::2].sum()) + tail + cancellation)


def truncated_moments(nu: float, q: int, order: int, log_cut_offs: Floats) -> tuple[Floats, float]:
    """E[|w_1|^order; log |w| <= cut-off] for each cut-off, and the error of the last one once it has settled.

    The density is proportional to (1 + |w|² / 2 nu)^-(nu + q/2). The rule is trapezoidal in
    arsinh log |w| and works in logarithms, so that |w| can go far beyond the range of floats.
    """
    require_positive("nu", nu)
    require_count("q", q, 1, MOST_DIMENSION)
    require_count("order", order, 0, MOST_ORDER)
    log_cut_offs = as_vector("log_cut_offs", log_cut_offs, positive=True)
    t = np.arange(-5, math.asinh(max(log_cut_offs)), 0.01)
    u = np.sinh(t)
    log_weights = np.log(np.cosh(t)) + q * u - (nu + q / 2) * np.logaddexp(0, 2 * u - math.log(2 * nu))
    direction = math.gamma(q / 2) * math.gamma((order + 1) / 2) / math.gamma((q + order) / 2) / math.pi**0.5
    terms = direction * np.exp(log_weights + order * u) / np.exp(log_weights).sum()
    return np.interp(log_cut_offs, u, terms.cumsum()), abs(terms[::2].sum() - terms[1::2].sum())
