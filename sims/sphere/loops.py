"""The package's inner loops, compiled by numba. Reach them through `compiled.loops()`.

Nothing here checks its input. Each loop runs over the points innermost, so that it vectorises.
"""

import math

import numba
import numpy as np

from sims.support.arrays import Floats
from sims.support.compiling import cached_njit

compiled = cached_njit("sphere", fastmath={"contract"}, error_model="numpy")

BLOCK = 512
"""Points taken through a whole recurrence together, so that its state stays in the first-level cache."""


@compiled
def inside(x: Floats, low: float, high: float) -> bool:
    """Whether every entry is in [low, high]; NaN is not."""
    count = 0
    for i in range(len(x)):
        count += (x[i] >= low) & (x[i] <= high)
    return count == len(x)


@numba.njit(inline="always")
def _advance(l: int, d: int, x: Floats, now: Floats, before: Floats) -> None:
    """Overwrite P_(l-1) with P_(l+1). Scaled to 1 at x = 1, this never overflows, and covers d = 2."""
    b = l / (l + d - 2) if l else 0.0
    for i in range(len(x)):
        product = x[i] * now[i]
        before[i] = product + b * (product - before[i])


@compiled
def polynomial(degree: int, d: int, x: Floats) -> Floats:
    """P_degree(x)."""
    out = np.empty(len(x))
    for start in range(0, len(x), BLOCK):
        block = x[start : start + BLOCK]
        now, before = np.ones(len(block)), np.zeros(len(block))
        for l in range(degree):
            _advance(l, d, block, now, before)
            now, before = before, now
        for i in range(len(block)):
            out[start + i] = now[i]
    return out


@compiled
def tabulate(d: int, x: Floats, out: Floats) -> None:
    """Fill row l of `out` with P_l(x)."""
    now, before = np.ones(len(x)), np.zeros(len(x))
    for l in range(len(out)):
        for i in range(len(x)):
            out[l, i] = now[i]
        _advance(l, d, x, now, before)
        now, before = before, now


@compiled
def series(terms: Floats, d: int, x: Floats) -> Floats:
    """The sum over l of terms[l] P_l(x)."""
    out = np.zeros(len(x))
    for start in range(0, len(x), BLOCK):
        block, total = x[start : start + BLOCK], out[start : start + BLOCK]
        now, before = np.ones(len(block)), np.zeros(len(block))
        for l in range(len(terms)):
            term = terms[l]
            for i in range(len(block)):
                total[i] += term * now[i]
            _advance(l, d, block, now, before)
            now, before = before, now
    return out


@cached_njit("sphere", fastmath={"contract", "reassoc"}, error_model="numpy")
def _sum(x: Floats) -> float:
    total = 0.0
    for i in range(len(x)):
        total += x[i]
    return total


@compiled
def moments(max_degree: int, d: int, x: Floats, weights: Floats) -> Floats:
    """The sum over i of weights[i] P_l(x[i]), for each degree l."""
    out = np.zeros(max_degree + 1)
    for start in range(0, len(x), BLOCK):
        block = x[start : start + BLOCK]
        now, before = weights[start : start + BLOCK].copy(), np.zeros(len(block))
        for l in range(max_degree + 1):
            out[l] += _sum(now)
            _advance(l, d, block, now, before)
            now, before = before, now
    return out


@compiled
def circle_harmonics(x: Floats, y: Floats, out: Floats) -> None:
    """Fill the rows of `out` with 1, then √2 times the real and imaginary parts of (x + iy)^l."""
    real, imaginary = np.full(len(x), math.sqrt(2)), np.zeros(len(x))
    out[0] = 1
    for row in range(1, len(out), 2):
        for i in range(len(x)):
            a, b = real[i] * x[i] - imaginary[i] * y[i], real[i] * y[i] + imaginary[i] * x[i]
            real[i], imaginary[i], out[row, i], out[row + 1, i] = a, b, a, b


@compiled
def lift(k: int, lower: Floats, ends: Floats, x: Floats, r2: Floats, out: Floats) -> None:
    """Fill `out` with the solid harmonics in k variables, from those in k - 1.

    `lower[:ends[m]]` has the degrees up to m, `x` is the new coordinate and `r2` the squared length of all k.
    A harmonic of degree l is one of `lower`, of degree m <= l, times the orthonormal Gegenbauer polynomial of
    degree l - m for dimension k + 2m, made homogeneous. So the block of degree l has ends[l] rows, and
    follows from the two blocks before it without a division at the poles.
    """
    out[0] = 1
    scale, older, old, new = 1.0, 0, 0, 1
    previous = np.zeros(len(ends))
    for l in range(1, len(ends)):
        for m in range(l):
            n, dimension = l - m, k + 2 * m
            beta = math.sqrt(n * (n + dimension - 3) / ((2 * n + dimension - 2) * (2 * n + dimension - 4)))
            a, b = 1 / beta, previous[m] / beta
            previous[m] = beta
            for j in range(ends[m - 1] if m else 0, ends[m]):
                target, last, second = out[new + j], out[old + j], out[older + j if n > 1 else 0]
                for i in range(len(x)):
                    target[i] = a * x[i] * last[i] - b * r2[i] * second[i]
        scale *= math.sqrt((k + 2 * l - 2) / (k + 2 * l - 3))
        for j in range(ends[l - 1], ends[l]):
            for i in range(len(x)):
                out[new + j, i] = scale * lower[j, i]
        older, old, new = old, new, new + ends[l]


@compiled
def dyadic_chebyshev(coefficients: Floats, x: Floats) -> Floats:
    """A piecewise Chebyshev series on [0, 1]: row j covers [2^-(j+1), 2^-j], and the last row reaches 0."""
    panels, count = coefficients.shape
    panel, u = np.empty(len(x), np.uint64), np.empty(len(x))
    for i in range(len(x)):
        j, scaled = 0, x[i]
        while scaled < 0.5 and j < panels - 1:
            j, scaled = j + 1, 2 * scaled
        panel[i], u[i] = j, 4 * scaled - 3 if j < panels - 1 else 2 * scaled - 1
    now, before = np.zeros(len(x)), np.zeros(len(x))
    for start in range(0, len(x), BLOCK):
        for n in range(count - 1, -1, -1):
            factor = 2.0 if n else 1.0
            for i in range(np.uint64(start), np.uint64(min(start + BLOCK, len(x)))):
                now[i], before[i] = coefficients[panel[i], n] + factor * u[i] * now[i] - before[i], now[i]
    return now


@compiled
def log_heat_kernel(prefactor: Floats, t: float, angle: Floats) -> tuple[Floats, float]:
    """log k_t at each angle, from the table of `heat_tails`, and the largest value."""
    out, highest = dyadic_chebyshev(prefactor, 1 - angle / math.pi), -math.inf
    for i in range(len(out)):
        out[i] -= angle[i] ** 2 / (4 * t)
        highest = max(highest, out[i])
    return out, highest
