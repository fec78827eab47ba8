r"""The Matérn function for every smoothness $\nu$, without overflow at large $\nu$ or near $r = 0$."""

import math
from functools import cache, lru_cache

import numpy as np
import scipy
from numpy.typing import ArrayLike

from sims.kernels.inputs import as_distances, require_positive
from sims.support.arrays import Floats

_DEBYE_FROM, _DEBYE_TERMS = 25, 13  # the first term left out is below 1e-16
_GAUSSIAN_FROM = 1e25  # the relative gap to the Gaussian, r^4 / 8 nu, is below rounding until both underflow
_VANISHED = 1000.0  # k underflows before x reaches this for a small nu, and before r does for a large one

_TABLE_FROM = 256  # array size
_TABLE_START, _TABLE_END, _PIECES_PER_UNIT, _DEGREE = -12, 7, 64, 5  # in log r


def matern(r: ArrayLike, nu: float) -> Floats:
    r"""$k(r) = 2^{1-\nu} x^\nu K_\nu(x) / \Gamma(\nu)$ with $x = \sqrt{2\nu}\,r$, elementwise.

    `nu` is any positive number; at infinity $k$ is the Gaussian $e^{-r^2/2}$.
    """
    require_positive("nu", nu, infinite=True)
    return evaluate(as_distances(r), float(nu))[()]


def evaluate(r: Floats, nu: float) -> Floats:
    """`matern` without the checks."""
    if nu >= _GAUSSIAN_FROM:
        return np.exp(-0.5 * np.minimum(r, _VANISHED) ** 2)
    if nu < _DEBYE_FROM and nu % 1 == 0.5:
        return _half_integer(r, nu)
    return np.exp(np.minimum(_log_tabulated(r, nu) if r.size >= _TABLE_FROM else _log_direct(r, nu), 0.0))


def complement(r: Floats, nu: float) -> Floats:
    """1 - k(r), to full relative accuracy also where k rounds to 1."""
    if nu >= _GAUSSIAN_FROM:
        return -np.expm1(-0.5 * np.minimum(r, _VANISHED) ** 2)
    gap = np.array(1 - evaluate(r, nu))
    near = (gap < 0.01) & (r > 0)
    gap[near] = [_mixture_complement(distance, nu) for distance in r[near]]
    return gap


def _half_integer(r: Floats, nu: float) -> Floats:
    """A polynomial times an exponential. Temporaries would cost more than the arithmetic."""
    if nu == 0.5:
        return np.exp(-r)
    rate, leading, *others, constant = _half_integer_constants(nu)
    if r.size and r.item(r.argmax()) > _VANISHED:  # looking takes a fifth of the time of clipping
        r = np.minimum(r, _VANISHED)
    k = leading * r
    for coefficient in others:
        k += coefficient
        k *= r
    k += constant
    exponent = np.asarray(rate * r)
    k *= np.exp(exponent, out=exponent)
    return k


@cache
def _half_integer_constants(nu: float) -> list[Floats]:
    """The exponent's factor, and the coefficients in r from the highest down.

    They are arrays without axes, which NumPy applies sooner than floats.
    """
    p, scale = int(nu), math.sqrt(2 * nu)
    coefficients = [(2 * scale) ** j * math.comb(p, j) / math.perm(2 * p, j) for j in range(p, -1, -1)]
    return [np.array(constant) for constant in (-scale, *coefficients)]


def _log_direct(r: Floats, nu: float) -> Floats:
    if nu >= _DEBYE_FROM:
        return _log_debye(np.minimum(r, _VANISHED), nu)
    x = np.minimum(math.sqrt(2 * nu) * r, _VANISHED)
    with np.errstate(all="ignore"):
        log_k = np.log(2 / math.gamma(nu) * (x / 2) ** nu * scipy.special.kve(nu, x)) - x
    return np.where(np.isfinite(log_k), log_k, 0.0)  # the Bessel function overflows only where k rounds to 1


def _log_debye(r: Floats, nu: float) -> Floats:
    """Debye's expansion of K_nu, uniform in r. Dividing by its value at 0 takes the place of Gamma(nu)."""
    t_squared = 2 * r * r / nu
    w = t_squared / (1 + np.sqrt(1 + t_squared))
    coefficients = (-1 / nu) ** np.arange(_DEBYE_TERMS) @ _debye_polynomials()
    polyval = np.polynomial.polynomial.polyval
    series = polyval(1 / (1 + w), coefficients) / polyval(1.0, coefficients)
    return nu * (np.log1p(w / 2) - w) - np.log1p(w) / 2 + np.log(series)


@cache
def _debye_polynomials() -> Floats:
    """Row j holds the coefficients of U_j(p), from U' = p²(1 - p²) dU/dp / 2 + ∫(1 - 5p²) U dp / 8."""
    degrees = np.arange(3 * _DEBYE_TERMS)
    rows = np.zeros((_DEBYE_TERMS, len(degrees)))
    rows[0, 0] = 1
    for j in range(1, _DEBYE_TERMS):
        rows[j, 1:] += (rows[j - 1] * (degrees / 2 + 1 / (8 * (degrees + 1))))[:-1]
        rows[j, 3:] -= (rows[j - 1] * (degrees / 2 + 5 / (8 * (degrees + 3))))[:-3]
    return rows


def _log_tabulated(r: Floats, nu: float) -> Floats:
    """Piecewise polynomials in log r: as accurate as the Bessel function and several times faster."""
    inside = np.minimum(np.maximum(r, math.exp(_TABLE_START)), math.exp(_TABLE_END))
    position = np.log(inside) * _PIECES_PER_UNIT
    centre = np.rint(position)
    position -= centre
    piece = centre.astype(np.intp) - _TABLE_START * _PIECES_PER_UNIT
    leading, *others = _table(nu)
    log_k = leading.take(piece)
    for coefficients in others:
        log_k *= position
        log_k += coefficients.take(piece)
    outside = inside != r
    if outside.any():
        log_k[outside] = _log_direct(r[outside], nu)
    return log_k


@lru_cache(maxsize=32)
def _table(nu: float) -> Floats:
    """Coefficients of shape (degree + 1, pieces), highest first, that interpolate at Chebyshev points."""
    nodes = np.polynomial.chebyshev.chebpts1(_DEGREE + 1) / 2
    centres = np.arange(_TABLE_START * _PIECES_PER_UNIT, _TABLE_END * _PIECES_PER_UNIT + 1)
    values = _log_direct(np.exp((nodes[:, None] + centres) / _PIECES_PER_UNIT), nu)
    return np.ascontiguousarray(np.linalg.solve(np.vander(nodes), values))


def _mixture_complement(r: float, nu: float) -> float:
    """The trapezoidal rule in log G for 1 - k(r) = E[1 - exp(-r² / 2G)], G Gamma of shape nu and mean 1."""
    depth = (45 - 2 * math.log(r)) / nu  # the weights that are left out are far below r²
    reach = depth + math.sqrt(2 * depth)
    t = np.arange(-reach, math.log1p(reach), min(0.2, 0.5 / math.sqrt(nu)))
    weights = np.exp(nu * (t - np.expm1(t)))
    exponent = np.exp(np.minimum(2 * math.log(r) - t, 10)) / 2
    return float(weights @ -np.expm1(-exponent) / weights.sum())
