"""The heat kernel of S^(d-1) as a density for the uniform probability measure (Welper's Eq. 19)."""

import functools
import math

import numpy as np
import scipy
from numpy.typing import ArrayLike

from sims.sphere import compiled, inputs
from sims.sphere.heat_tails import log_prefactor_table
from sims.sphere.spectrum import laplace_eigenvalues, sobolev_weights
from sims.sphere.zonal import series_counts, series_values
from sims.support.arrays import Floats
from sims.support.errors import InputError

TAIL = 2.0**-60
"""What a truncated series may leave out, relative to its largest term."""

MAX_LOGARITHM = 700
"""Of a value that is returned."""


def heat_eigenvalues(degree: ArrayLike, t: float, d: int) -> Floats:
    """exp(-l(l + d - 2) t) for each degree l."""
    return np.exp(-inputs.real("t", t, 0) * laplace_eigenvalues(degree, d))


def _log_terms(t: float, d: int, s: float) -> Floats:
    """The logarithms of ν(l) w_l^(2s) exp(-l(l + d - 2) t), as far as a bound on the tail requires.

    From l = 1 on, ν(l+1)/ν(l), w_(l+1)/w_l and the ratio of the exponentials all fall. So once a ratio q of
    successive terms is below 1, the tail is below the geometric series in q. For s < 0 the weights only help.
    """
    t = min(t, 1e100)  # only degree 0 is left by then, and t l² must not overflow
    count = 16 + math.ceil(8 / math.sqrt(t))
    while True:
        inputs.affordable(f"The series at t = {t:g}", 8 * count, "Take a larger t.")
        l = np.arange(count)
        growth = (2 * l[1:-1] + d) / (2 * l[1:-1] + d - 2) * (l[1:-1] + d - 2) / (l[1:-1] + 1)
        plain = np.cumsum(np.log(np.concatenate([[1, d], growth]))) - t * laplace_eigenvalues(l, d)
        log_weights = 2 * np.log(sobolev_weights(l, d))
        terms = plain + s * log_weights
        log_q = np.diff(plain + max(s, 0) * log_weights)[1:]
        rest = np.exp(np.minimum(terms[2:] - terms.max(), 0))
        (enough,) = np.nonzero(rest < -TAIL * np.expm1(np.minimum(log_q, 0)))
        if enough.size:
            return terms[: enough[0] + 2]
        count *= 2


def _overflow(t: float, d: int) -> InputError:
    return InputError(f"The heat kernel at t = {t:g}, d = {d} overflows float64. Take a larger t.")


def heat_cutoff(t: float, d: int) -> int:
    """The degree beyond which the series of k_t adds less than 2^-60 k_t(0), at every angle."""
    return len(_log_terms(inputs.real("t", t, 0), inputs.dimension(d), 0)) - 1


def heat_norm(t: float, d: int, s: float) -> float:
    """The H^s norm of k_t(., y), which is the same for every y. It is the least C_k of Welper's Eq. 17."""
    terms = _log_terms(2 * inputs.real("t", t, 0), inputs.dimension(d), inputs.real("s", s))
    peak = terms.max()
    if peak / 2 > MAX_LOGARITHM:
        raise _overflow(t, d)
    return math.exp(peak / 2) * math.sqrt(np.exp(terms - peak).sum())


@functools.lru_cache(maxsize=16)
def series_terms(t: float, d: int) -> Floats:
    """ν(l) exp(-l(l + d - 2) t) up to `heat_cutoff`."""
    counts = series_counts(heat_cutoff(t, d) + 1, d)
    return counts * heat_eigenvalues(np.arange(len(counts)), t, d)


def heat_series(angle: ArrayLike, t: float, d: int) -> Floats:
    """Eq. 19 as written, up to `heat_cutoff`. Its error is relative to k_t(0), so far tails are noise."""
    return series_values(series_terms(inputs.real("t", t, 0), inputs.dimension(d)), d, inputs.angles(angle))


def heat_kernel(angle: ArrayLike, t: float, d: int) -> Floats:
    """k_t at each angle: never negative, and accurate in relative terms until it underflows.

    Once t >= log(2d) / (d - 1) the constant term dominates and the series is summed. Before that it cancels,
    and the value comes from `heat_tails`.
    """
    angle, t, d = inputs.angles(angle), inputs.width("t", t), inputs.dimension(d)
    if t >= math.log(2 * d) / (d - 1):
        return series_values(series_terms(t, d), d, angle)
    logarithm, highest = compiled.loops().log_heat_kernel(log_prefactor_table(t, d), t, angle.ravel())
    if highest > MAX_LOGARITHM:
        raise _overflow(t, d)
    return np.exp(logarithm.reshape(angle.shape))


def heat_norm_constant(d: int, s: float) -> float:
    """The limit of t^p heat_norm(t, d, s)² as t → 0, for the sharp exponent p = s + (d - 1)/2 > 0."""
    d = inputs.dimension(d)
    p = inputs.real("s", s, (1 - d) / 2) + (d - 1) / 2
    logarithm = scipy.special.gammaln(p) - math.lgamma(d - 1) - p * math.log(2)
    if logarithm > MAX_LOGARITHM:
        raise InputError(f"The limit at s = {s:g}, d = {d} overflows float64. Take a smaller s.")
    return math.exp(logarithm)
